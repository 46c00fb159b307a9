"""One reader of a workspace's stream, and the browsers that it serves."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

from handsoff.client.operations.watching import Watch
from handsoff.client.relay import AsyncRelay
from handsoff.errors import HandsoffError
from handsoff.web import wire
from handsoff.web.pages import board
from handsoff.web.pages.activity import Activity

BACKLOG_BYTES = 256 * 1024
"""A browser that falls this far behind is sent the board afresh instead of what it missed."""

_GATHER = 0.05
# Renewals, waiters and GitHub change with no event, as does a lapse when no worker runs.
_REFRESH = 2.0
_RETRY = 0.5


class _Subscriber:
    def __init__(self) -> None:
        self.backlog: list[bytes] = []
        self.size = 0
        self.in_step = False
        self.wake = asyncio.Event()

    def put(self, data: bytes) -> None:
        if self.size > BACKLOG_BYTES:
            self.backlog, self.size, self.in_step = [], 0, False
        if self.in_step:
            self.backlog.append(data)
            self.size += len(data)
        self.wake.set()

    def take(self) -> bytes:
        data, self.backlog, self.size = b"".join(self.backlog), [], 0
        return data


class Feed:
    """Reads only while someone subscribes. Each frame is encoded once, and never waited on.

    A subscriber gets `board` (all of it) first, then `event`, `change` and `outage` frames.
    """

    def __init__(self, relay: AsyncRelay) -> None:
        self._relay = relay
        self._subscribers: set[_Subscriber] = set()
        self._task: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._activity = Activity()
        self._board: board.Reading | None = None
        self._outage: bytes | None = None
        self._closed = False

    async def frames(self) -> AsyncGenerator[bytes, None]:
        subscriber = _Subscriber()
        self._subscribers.add(subscriber)
        self._task = self._task or asyncio.create_task(self._run())
        try:
            while not self._closed and not self._task.done():
                subscriber.wake.clear()
                if subscriber.in_step:
                    data = subscriber.take()
                else:
                    subscriber.in_step = self._board is not None
                    data = self._all_of_it()
                if data:
                    yield data
                await subscriber.wake.wait()
        finally:
            self._subscribers.discard(subscriber)
            if not self._subscribers:
                self._task.cancel()
                self._task = self._board = self._outage = None

    def close(self) -> None:
        self._closed = True
        self._publish(b"")

    def _all_of_it(self) -> bytes:
        if self._board is None:
            return self._outage or b""
        whole = self._board.whole() | {"activity": self._activity.recent()}
        return wire.frame("board", whole) + (self._outage or b"")

    def _publish(self, data: bytes) -> None:
        for subscriber in self._subscribers:
            subscriber.put(data)

    async def _run(self) -> None:
        try:
            while True:
                try:
                    await self._follow()
                except* HandsoffError as failures:
                    error = failures.exceptions[0]
                    assert isinstance(error, HandsoffError)
                    self._outage = wire.frame("outage", self._problem(error))
                    self._publish(self._outage)
                await asyncio.sleep(_RETRY)
        finally:
            self._publish(b"")

    def _problem(self, error: HandsoffError) -> dict[str, str]:
        if error.code != "unreachable":
            return wire.problem(error)
        # The usual words are for a writer: that its act is in doubt, and to try again.
        return wire.problem(error) | {
            "detail": f"{self._relay.server} does not answer",
            "fix": error.fix.removesuffix(", then try again"),
        }

    async def _follow(self) -> None:
        """Until the relay fails. Everyone starts again from a whole board, so nothing is missed."""
        reading = await board.read(self._relay)
        self._activity = await self._relay.perform(Activity.up_to, reading.cursor)
        self._board, self._outage = reading, None
        for subscriber in self._subscribers:
            subscriber.take()
            subscriber.in_step = False
        self._publish(b"")
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._forward_events(reading.cursor))
            tasks.create_task(self._keep_board(reading))

    async def _forward_events(self, cursor: str) -> None:
        watch = Watch(since=cursor, on_news=lambda news: self._changed.set())
        while True:
            events = await self._relay.perform(watch.next_events)
            self._publish(b"".join(wire.frame("event", self._activity.add(e)) for e in events))
            self._changed.set()

    async def _keep_board(self, before: board.Reading) -> None:
        cost = 0.0
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_REFRESH):
                    await self._changed.wait()
            # A large board is read less often, so that events have most of the time.
            await asyncio.sleep(max(_GATHER, 4 * cost))
            self._changed.clear()
            started = time.process_time()
            self._board = await board.read(self._relay)
            self._publish(wire.frame("change", self._board.since(before)))
            before, cost = self._board, min(time.process_time() - started, 0.25)
