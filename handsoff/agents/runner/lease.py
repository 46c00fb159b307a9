"""Keeps a supervised leg: renews it, and tells a leg that was taken from one that was given up."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress

from handsoff.agents.runner.command import Running
from handsoff.agents.session import seating
from handsoff.client.arguments.durations import DEFAULT_LEASE_MS, renewal_seconds
from handsoff.client.relay import AsyncRelay
from handsoff.client.who import seats
from handsoff.errors import HandsoffError, NotFound, StateRefused
from handsoff.store.records import Event, Reply, Work
from handsoff.views import events

_CATCHES = ("catch", "claim")
_ENDINGS = (*_CATCHES, "flip", "release", "done", "close")
_WORTH_A_LOOK = (*_ENDINGS, "drop", "undo", "withdraw", "decline", "expire", "purge")
_RETRY_SECONDS = 0.5


class Lease:
    """The relay's session is the command's alone, so whatever leg it has on the work is meant."""

    def __init__(self, relay: AsyncRelay, work: Work) -> None:
        self._relay, self._ref, self._length_ms = relay, work.ref, work.lease_ms
        self._look = asyncio.Event()
        # A renewal that landed after the end would take the work up again.
        self._writing = asyncio.Lock()
        self._is_over = False
        self.lost: str | None = None
        """What happened, if the work was taken from the command."""
        self.trouble: str | None = None
        """Why the last renewal failed, if it did."""

    async def keep(self, command: Running, on_lost: Callable[[], None]) -> None:
        """Lets the command run for as long as nobody else can have the work."""
        watching = asyncio.create_task(self._watch())
        try:
            while not self.lost:
                self._look.clear()
                async with self._writing:
                    if self._is_over:
                        return
                    pause = await self._renew(command)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._look.wait(), 0 if self.lost else pause)
            on_lost()
        finally:
            watching.cancel()

    async def end(self, reason: str, how: seating.How) -> Work | None:
        """Returns the work as it is left, if it still exists."""
        await self.let_go()
        reply = await self._ask("end", ref=self._ref, reason=reason, how=how)
        if reply.outcome.refused and not self.lost:
            self.lost = await self._how_it_was_lost()
        # The session is gone, and so is the carrier of any other work that it picked up.
        await self._relay.perform(seating.end_legs, how, reason=reason)
        seats.forget(self._relay.session)
        return reply.work

    async def let_go(self) -> None:
        async with self._writing:
            self._is_over = True

    async def _ask(self, script: str, **args: object) -> Reply:
        """As a background call, whose refusal is no event."""
        return await self._relay.perform(
            lambda context: context.ask(script, b"", auto=True, **args)
        )

    async def _renew(self, command: Running) -> float:
        """Returns the seconds until the next time."""
        seconds, sent_at = self._length_ms / 1000, time.monotonic()
        try:
            reply = await self._ask("renew", ref=self._ref, lease_ms=self._length_ms)
            self.trouble = None
            if reply.outcome.refused:
                self.lost = await self._how_it_was_lost()
            elif reply.the_work.state == "held":
                command.allow_until(sent_at + 0.9 * seconds)
                return renewal_seconds(self._length_ms)
            else:
                await self._wait_for_the_answer(reply.the_work)
        except HandsoffError as error:
            self.trouble = error.detail
            return min(renewal_seconds(self._length_ms), _RETRY_SECONDS)
        if not self.lost:
            command.allow_until(math.inf)  # it has handed on, and is only winding up
        return renewal_seconds(DEFAULT_LEASE_MS)

    async def _wait_for_the_answer(self, offered: Work) -> None:
        """Nothing renews a giver's leg, and ours is too short to see a declined offer come back."""
        if offered.lease_ms < DEFAULT_LEASE_MS:
            with suppress(StateRefused):
                await self._relay.renew(self._ref, lease=DEFAULT_LEASE_MS / 1000)

    async def _watch(self) -> None:
        # The timer notices a loss too, only later; so this may fail, as for a user with few rights.
        with suppress(HandsoffError):
            async for _ in self._relay.watch(
                refs=[self._ref], acts=_WORTH_A_LOOK, on_news=lambda _: self._look.set()
            ):
                self._look.set()

    async def _how_it_was_lost(self) -> str | None:
        """None if the command ended the leg itself, or its offer was caught."""
        history = []
        with suppress(NotFound):
            history = await self._relay.log(self._ref)
        if not any(event.session == self._relay.session for event in history):
            return f"the relay no longer has this leg of {self._ref}"
        ending = self._ending(history)
        if ending is None:
            return None
        if ending.act in _CATCHES:
            is_its_own = ending.via == "offer"
        else:
            # Under the same handle, only the notice tells an override from the command's own act.
            told = any(notice.event.id == ending.id for notice in await self._relay.notices())
            is_its_own = ending.by == self._relay.handle and bool(ending.ended) and not told
        return None if is_its_own else events.line(ending, with_ref=True)

    def _ending(self, history: list[Event]) -> Event | None:
        """The act that put the work out of this session's reach, unless that was its own `end`."""
        ending, is_ours, is_offered = None, False, False
        for event in history:
            is_undone = event.act == "undo" and ending and ending.act in _CATCHES
            if event.session == self._relay.session or is_undone:
                ending, is_ours = None, True
            elif is_ours and event.act in _ENDINGS:
                # Whoever has the work in their court may move it on without a catch.
                by_the_receiver = is_offered and event.act not in _CATCHES
                ending, is_ours = None if by_the_receiver else event, False
            elif event.act == "end" and not event.due:
                is_ours = False
            is_offered = event.state == "offered"
        return ending
