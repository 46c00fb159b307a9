"""When the embedded relay ends. Its worker keeps the watch, as there is no supervisor."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from redis.asyncio import Redis
from redis.exceptions import RedisError

from handsoff.local import daemon, server, startup
from handsoff.local.layout import Layout, layout

WORKER_NAME = "handsoff-worker"
"""The client name of the worker's connections, which do not keep the relay running."""

_TICK = 0.5


async def watch(home: Path, has_live_leg: Callable[[], Awaitable[bool]]) -> None:
    """Return when the worker should exit: its server is gone, or has just been stopped."""
    files = layout(home)
    try:
        inherited = os.environ.get(server.SERVER_LOCK_VARIABLE)
        lock = os.dup(int(inherited)) if inherited else os.open(files.server_lock, os.O_RDONLY)
    except FileNotFoundError:
        return
    redis = Redis.from_url(server.url(home), client_name=WORKER_NAME, socket_timeout=5)
    try:
        await _watch(files, lock, _Use(redis, has_live_leg))
    finally:
        os.close(lock)
        await redis.aclose()


async def _watch(files: Layout, lock: int, use: "_Use") -> None:
    limit = daemon.idle_seconds()
    pid = daemon.holder_of(lock)
    last_look = last_use = time.monotonic()
    while pid is not None and daemon.holder_of(lock) == pid:
        if not daemon.is_at(lock, files.server_lock):
            daemon.end(lock, grace=1)
            if not files.folder.exists():
                startup.unlink_shortcut(files)
            return
        if time.monotonic() - last_look >= min(limit / 4, 60):
            last_look = time.monotonic()
            if await use.seen():
                last_use = last_look
            elif last_look - last_use >= limit:
                if await _stop_unless_used(files, use):
                    return
                last_use = last_look
        await asyncio.sleep(min(_TICK, limit / 4))


async def _stop_unless_used(files: Layout, use: "_Use") -> bool:
    with ExitStack() as held:
        try:
            held.enter_context(daemon.turn(files.start_lock, patience=0))
        except TimeoutError:
            return False
        # Callers connect before they read this mark: each is either seen below, or waits for us.
        startup.mark_loaded(files, False)
        if await use.seen():
            startup.mark_loaded(files, True)
            return False
        startup.stop_server(files)
        return True


class _Use:
    """Tells whether anyone but the worker has used the server since the last look."""

    def __init__(self, redis: Redis, has_live_leg: Callable[[], Awaitable[bool]]) -> None:
        self._redis = redis
        self._has_live_leg = has_live_leg
        self._connections = 0
        self._own: set[str] = set()

    async def seen(self) -> bool:
        with suppress(RedisError, OSError):
            return await self._had_client() or await self._has_live_leg()
        return True  # In doubt, keep running.

    async def _had_client(self) -> bool:
        async with self._redis.pipeline() as both:
            both.client_list()
            both.info("stats")
            clients, stats = await both.execute()
        own = {client["id"] for client in clients if client["name"] == WORKER_NAME}
        # A command that came and went between two looks shows only in the count.
        connections: int = stats["total_connections_received"]
        visited = connections - self._connections > len(own - self._own)
        self._connections, self._own = connections, own
        return visited or len(clients) > len(own)
