"""Finds the server's workspaces, and keeps each one's duties running."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from redis.exceptions import RedisError

from handsoff.errors import HandsoffError
from handsoff.store import keys
from handsoff.store.steps import Command
from handsoff_workers.registry import Duty
from handsoff_workers.server import Server

log = logging.getLogger(__name__)

_QUIET_SECONDS = 30


class Workspaces:
    def __init__(self, server: Server, duties: Sequence[Duty]) -> None:
        self._server = server
        self._duties = duties
        self._tasks: dict[tuple[str, Duty], asyncio.Task[None]] = {}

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
        await self._server.run(self._server.store(workspace).register())

    async def serve_listed(self) -> None:
        listed = await self._server.run(
            self._server.link.send(Command(("SMEMBERS", keys.WORKSPACES)))
        )
        for name in listed:
            await self.serve(name.decode())

    async def follow(self) -> None:
        """Runs until cancelled. A workspace with a deadline and no worker calls for one."""
        trouble = False
        try:
            while True:
                try:
                    await self._listen()
                except (RedisError, OSError, HandsoffError) as error:
                    if not trouble:
                        log.warning("Lost %s (%s)", self._server.link.where, type(error).__name__)
                    trouble = True
                    await asyncio.sleep(0.2)
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _listen(self) -> None:
        client = self._server.connect(_QUIET_SECONDS * 2)
        async with client, client.pubsub() as calls:
            await calls.psubscribe(keys.WORKER_CALLS)
            await self.serve_listed()
            # A workspace's user may not list it, and its call may have come while no worker ran.
            await self._serve_unlisted(client)
            while True:
                call = await calls.get_message(timeout=_QUIET_SECONDS)
                if call is None:
                    await calls.ping()  # A dead link is silent until something is sent on it.
                elif call["type"] == "pmessage":
                    await self.serve(keys.workspace_of(call["channel"]))

    async def _serve_unlisted(self, client: Any) -> None:
        cursor = b"0"
        while True:
            pattern = keys.key("*", "meta")
            cursor, found = await client.scan(cursor, match=pattern, count=2000, _type="hash")
            for workspace in {keys.workspace_of(key) for key in found} - set(self.names):
                await self.serve(workspace)
            if cursor == b"0":
                return
