"""Finds the server's workspaces, and keeps each one's duties running."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from redis.exceptions import RedisError

from handsoff.errors import HandsoffError, Unreachable
from handsoff.store import keys
from handsoff.store.steps import Command, Node
from handsoff_workers.registry import Duty
from handsoff_workers.server import Server

log = logging.getLogger(__name__)

_QUIET_SECONDS = 10


class Workspaces:
    def __init__(self, server: Server, duties: Sequence[Duty]) -> None:
        self._server = server
        self._duties = duties
        self._tasks: dict[tuple[str, Duty], asyncio.Task[None]] = {}
        self._may_have_missed = asyncio.Event()
        self._is_lost = False

    @property
    def names(self) -> list[str]:
        return sorted({workspace for workspace, _ in self._tasks})

    async def serve(self, workspace: str) -> None:
        """Starts whichever of its duties is not running, so it also revives one that failed."""
        for duty in self._duties:
            task = self._tasks.get((workspace, duty))
            if task and task.done() and (error := task.exception()):
                log.error("%s failed in %s: %s", duty.__name__, workspace, type(error).__name__)
            if task is None or task.done():
                self._tasks[workspace, duty] = asyncio.create_task(duty(self._server, workspace))
        # On a Cluster the list may be on a shard that is down. The next search adds the name.
        with suppress(Unreachable):
            await self._server.run(self._server.store(workspace).register())

    async def serve_listed(self) -> None:
        for name in await self._send(Command(("SMEMBERS", keys.WORKSPACES))):
            await self.serve(name.decode())

    async def follow(self) -> None:
        """Runs until cancelled. A workspace with a deadline and no worker calls for one."""
        self._may_have_missed.set()
        try:
            async with asyncio.TaskGroup() as both:
                both.create_task(self._keep_at(self._listen))
                both.create_task(self._keep_at(self._search))
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _keep_at(self, part: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await part()
            except (RedisError, OSError, HandsoffError) as error:
                if not self._is_lost:
                    why = error.detail if isinstance(error, HandsoffError) else type(error).__name__
                    log.warning("Lost %s (%s)", self._server.link.where, why)
                self._is_lost = True
                await asyncio.sleep(0.2)

    async def _listen(self) -> None:
        # A Cluster passes every call on to all of its nodes, so any one will do.
        node = random.choice(await self._server.run(self._server.link.primaries()))
        await self._send(Command(("PING",), node=node))  # Its errors say what is wrong.
        client = self._server.connect(_QUIET_SECONDS, node=node)
        async with client, client.pubsub() as calls:
            await calls.psubscribe(keys.WORKER_CALLS)
            pinged = False
            while True:
                call = await calls.get_message(timeout=_QUIET_SECONDS)
                if call is None and pinged:
                    raise TimeoutError
                if pinged := call is None:
                    await calls.ping()  # A dead link is silent until something is sent on it.
                elif call["type"] == "psubscribe":
                    self._may_have_missed.set()
                elif call["type"] == "pmessage":
                    await self.serve(keys.workspace_of(call["channel"]))

    async def _search(self) -> None:
        """A workspace's user may not list it, and its call may have come while nobody listened."""
        # A Cluster loses calls between nodes that are parted, and its listener never knows.
        with suppress(TimeoutError):
            async with asyncio.timeout(60 if self._server.link.kind == "cluster" else None):
                await self._may_have_missed.wait()
        self._may_have_missed.clear()
        try:
            shards = await self._server.run(self._server.link.primaries())
            # One shard that is down must not hide the others' workspaces.
            searches = [self.serve_listed(), *map(self._serve_unlisted, shards)]
            for outcome in await asyncio.gather(*searches, return_exceptions=True):
                if outcome:
                    raise outcome
        except BaseException:
            self._may_have_missed.set()
            raise
        self._is_lost = False

    async def _serve_unlisted(self, node: Node | None) -> None:
        cursor = b"0"
        while True:
            wanted = ("MATCH", keys.key("*", "meta"), "COUNT", 2000, "TYPE", "hash")
            cursor, found = await self._send(Command(("SCAN", cursor, *wanted), node=node))
            for workspace in {keys.workspace_of(key) for key in found}:
                await self.serve(workspace)
            if cursor == b"0":
                return

    async def _send(self, command: Command) -> Any:
        return await self._server.run(self._server.link.send(command))
