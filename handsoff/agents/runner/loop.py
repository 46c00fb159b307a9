"""`loop`: wait for work, and run the command on each."""

import asyncio
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from handsoff.agents.runner import environment, terminal
from handsoff.agents.runner.command import Command
from handsoff.agents.runner.supervision import Ending, Supervision, Tell
from handsoff.client.operations.watching import StreamNews
from handsoff.client.relay import AsyncRelay
from handsoff.client.results import Brief
from handsoff.errors import HandsoffError, Unreachable

_LONGEST_BACKOFF = 300.0


@dataclass
class Backoff:
    """Doubles with each command in a row that does not move its work on."""

    first: float
    seconds: float = 0
    until: float = 0

    def after(self, *, progress: bool, took: float) -> float:
        # A command that worked for long before it failed is no hot loop.
        doubled = 0 if took > _LONGEST_BACKOFF else min(self.seconds * 2, _LONGEST_BACKOFF)
        self.seconds = 0 if progress else max(self.first, doubled)
        self.until = time.monotonic() + self.seconds
        return self.seconds


def _is_progress(ending: Ending, session: str) -> bool:
    """A release is none: the same loop would claim the work again at once."""
    work = ending.work
    return work is not None and (work.state in ("closed", "offered") or work.session != session)


@dataclass
class Loop:
    connect: Callable[[str], AsyncRelay]
    """Makes the loop's handle a carrier in the given session."""
    command: Command
    tell: Tell
    report: Callable[[Ending], None]
    drops: bool
    ready: bool
    label: str | None
    lease: str
    concurrency: int
    limit: int | None
    backoff: Backoff

    _legs: dict[asyncio.Task[None], Supervision] = field(default_factory=dict)
    _changed: asyncio.Event = field(default_factory=asyncio.Event)
    _failure: BaseException | None = None
    _is_stopping: bool = False
    _has_connected: bool = False
    _started: int = 0

    async def run(self) -> None:
        terminal.on_stop(self._stop)
        outages = asyncio.create_task(self._tell_of_outages())
        try:
            while not (self._is_stopping or self._failure or self._started == self.limit):
                self._changed.clear()
                if len(self._legs) >= self.concurrency:
                    await self._changed.wait()
                elif (pause := self.backoff.until - time.monotonic()) > 0:
                    await self._unless_changed(asyncio.create_task(asyncio.sleep(pause)))
                else:
                    await self._take_one()
        finally:
            outages.cancel()
            if self._legs:
                await asyncio.wait(list(self._legs))
        if self._failure:
            raise self._failure

    def _stop(self, number: signal.Signals) -> None:
        is_ctrl_c = number == signal.SIGINT
        legs = [leg for leg in self._legs.values() if not (is_ctrl_c and leg.handles_ctrl_c)]
        # An interactive command that is paused will not finish, so it is not waited for.
        if not is_ctrl_c or self._is_stopping or self.command.keeps_terminal:
            for leg in legs:
                leg.stop()
        elif legs:
            self.tell("Taking no more work. Press Ctrl-C again to stop what is running.")
        self._is_stopping = True
        self._changed.set()

    async def _tell_of_outages(self) -> None:
        """A wait outlasts them without a word, and the loop would look merely idle."""

        def tell(news: StreamNews) -> None:
            if news.kind == "lost":
                self.tell(f"The relay is out of reach ({news.detail}); trying again.")
            elif news.kind == "regained":
                self.tell("The relay is back.")

        with suppress(HandsoffError):
            async with self.connect(environment.fresh_session("loop")) as relay:
                async for _ in relay.watch(on_news=tell):
                    pass

    async def _unless_changed(self, task: asyncio.Task[object]) -> None:
        """Sees the task out, or cancels it if the loop has to think again."""
        changed = asyncio.create_task(self._changed.wait())
        await asyncio.wait([task, changed], return_when=asyncio.FIRST_COMPLETED)
        changed.cancel()
        task.cancel()
        await asyncio.wait([task])

    async def _take_one(self) -> None:
        relay = self.connect(environment.fresh_session("loop"))
        # A wait that is cancelled undoes any catch that it had under way.
        waiting = asyncio.create_task(self._catch(relay))
        await self._unless_changed(waiting)
        if waiting.cancelled() or waiting.exception():
            await relay.disconnect()
            self._failure = self._failure if waiting.cancelled() else waiting.exception()
        elif self._is_stopping:
            async with relay:
                await relay.undo_catch(waiting.result())
        else:
            supervision = Supervision(relay, waiting.result(), self.command, self.tell)
            task = asyncio.create_task(self._carry(relay, supervision))
            task.add_done_callback(self._finished)
            self._legs[task] = supervision
            self._started += 1

    async def _catch(self, relay: AsyncRelay) -> Brief:
        while True:
            try:
                if not self._has_connected:
                    await relay.notices()
                    self._has_connected = True
                    self.tell(f"Waiting for work as {relay.handle} in workspace {relay.workspace}.")
                leg = await relay.catch_next(
                    drops=self.drops, ready=self.ready, label=self.label, lease=self.lease
                )
                assert leg, "a wait with no timeout ends only with work"
                return leg.brief
            except Unreachable as error:
                # A relay that was never reached is a mistake to report; one that left may return.
                if not (self._has_connected and error.is_temporary):
                    raise
                await asyncio.sleep(0.5)

    async def _carry(self, relay: AsyncRelay, supervision: Supervision) -> None:
        began = time.monotonic()
        async with relay:
            ending = await supervision.carry(looping=True)
            progress = _is_progress(ending, relay.session)
            pause = self.backoff.after(progress=progress, took=time.monotonic() - began)
            if pause:
                self._changed.set()
            self.report(ending)
            if pause and not self._is_stopping and self._started != self.limit:
                self.tell(f"Backing off for {pause:g}s.")

    def _finished(self, task: asyncio.Task[None]) -> None:
        was_full = len(self._legs) >= self.concurrency
        del self._legs[task]
        self._failure = task.exception() or self._failure
        if was_full or self._failure:
            self._changed.set()
