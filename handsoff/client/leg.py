"""A leg: one carrier's turn on one work."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from types import TracebackType
from typing import Any, Literal, Self

from handsoff.baton import Baton, Parts
from handsoff.client import revisions
from handsoff.client.arguments.durations import Duration, renewal_seconds
from handsoff.client.binding import operation
from handsoff.client.context import Context
from handsoff.client.operations import carrying, finishing, passing, reading
from handsoff.client.results import Brief, Closed, Passed, Saved
from handsoff.errors import HandsoffError, SavePending, StateRefused
from handsoff.store.connection.drivers import AsyncDriver, Driver
from handsoff.store.records import Phase, Work
from handsoff.store.steps import Steps
from handsoff.store.store import request_id


class _Leg:
    """Fenced by its own token: once another catch supersedes it, it can never write again."""

    def __init__(self, driver: Any, context: Context, brief: Brief) -> None:
        self.driver = driver
        self._context = context.fenced(brief.token, writer=request_id())
        self.brief = brief
        self.work = brief.work
        """The work as of this leg's last call."""
        self.ref = brief.work.ref
        self.number = brief.leg
        """Rises when the leg resumes after a lapse."""
        self.rev = brief.rev
        self.lost: StateRefused | None = None
        """Set when a background renewal finds that the work is no longer this leg's."""
        self._baton: Baton | None = None
        self._retry_soon = False

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.number} of {self.ref} at r{self.rev}>"

    @property
    def baton(self) -> Baton:
        """The baton at `rev`, with whatever this leg has saved since."""
        return self.brief.baton if self._baton is None else self._baton

    def _run(self, steps: Callable[..., Steps[Any]], /, *args: Any, **kwargs: Any) -> Any:
        return self.driver.run(steps(self, *args, **kwargs))

    def _follow(self, work: Work) -> Work:
        self.work, self.number = work, work.leg
        return work

    def _parsed(self, act: str, baton: Baton | str | bytes) -> Steps[Baton]:
        return self._context.checked(act, self.ref, lambda: revisions.as_baton(baton))

    def _take_in(self, change: Baton | Parts) -> None:
        """A leg never conflicts with its own saves, so `baton` must have every one of them."""
        self._baton = change.apply(self.baton) if isinstance(change, Parts) else change

    @operation
    def save(self, baton: Baton | Parts | str | bytes) -> Steps[Saved]:
        """Stores the next revision. Raises `Conflict` over one that this leg has not seen."""
        change = baton if isinstance(baton, Parts) else (yield from self._parsed("save", baton))
        if_rev = None if isinstance(change, Parts) else self.rev
        try:
            saved = yield from carrying.save(self._context, self.ref, change, if_rev=if_rev)
        except SavePending:
            self._take_in(change)
            raise
        self._take_in(change)
        # Parts go on top of whatever is current. This leg has seen that only if it was its own.
        if if_rev is not None or saved.rev == self.rev + 1:
            self.rev = saved.rev
        self._follow(saved.work)
        return saved

    @operation
    def refresh(self) -> Steps[Baton]:
        """Reads the current baton, and starts from it. The way on after a `Conflict`."""
        if revision := (yield from reading.revision(self._context, self.ref)):
            self.rev, self._baton = revision.rev, revision.baton
        return self.baton

    @operation
    def renew(self, lease: Duration | None = None) -> Steps[Work]:
        """Renews the lease, for its own length or for a new one."""
        return self._follow((yield from carrying.renew(self._context, self.ref, lease=lease)))

    @operation
    def offer(
        self, to: str, *, baton: Baton | str | bytes | None = None, expires: Duration | None = None
    ) -> Steps[Passed]:
        """Offers the work to a handle, saving `baton` in the same step if one is given."""
        whole = None if baton is None else (yield from self._parsed("offer", baton))
        passed = yield from passing.offer(
            self._context, self.ref, to=to, baton=whole, expires=expires, if_rev=self.rev
        )
        if whole is not None:
            self.rev, self._baton = passed.rev, whole
        self._follow(passed.work)
        return passed

    @operation
    def withdraw(self) -> Steps[Work]:
        """Takes back this leg's offer."""
        return self._follow((yield from passing.withdraw(self._context, self.ref)))

    @operation
    def flip(self, to: str, reason: str, *, phase: Phase | None = None) -> Steps[Passed]:
        """Puts the work in a handle's court and ends this leg."""
        passed = yield from passing.flip(self._context, self.ref, to, reason, phase=phase)
        self._follow(passed.work)
        return passed

    @operation
    def release(self, reason: str | None = None) -> Steps[Work]:
        """Gives the work back to the pool."""
        return self._follow((yield from passing.release(self._context, self.ref, reason)))

    @operation
    def done(self, evidence: str | None = None) -> Steps[Closed]:
        """Closes the work as done. Needs evidence, in the baton or here."""
        closed = yield from finishing.done(self._context, self.ref, evidence)
        self._follow(closed.work)
        return closed

    @operation
    def end(
        self, reason: str = "clean", *, how: Literal["exit", "crash", "stall"] | None = None
    ) -> Steps[Work]:
        """Ends this leg. An open offer stays open; without one, the work drops."""
        return self._follow((yield from carrying.end(self._context, self.ref, reason, how=how)))

    @operation
    def keep(self) -> Steps[bool]:
        """One background renewal: no event, and none once offered. False when the leg is over."""
        try:
            reply = yield from self._context.call("renew", ref=self.ref, auto=True)
        except StateRefused as refusal:
            self.lost = refusal if self.work.carrier else None
            return False
        except HandsoffError:
            self._retry_soon = True
            return True
        self._retry_soon = False
        self._follow(reply.the_work)
        return True

    @property
    def _interval(self) -> float:
        usual = renewal_seconds(self.work.lease_ms)
        return min(usual, 1) if self._retry_soon else usual

    def _leave(self, error: BaseException | None) -> Steps[None]:
        """Ends the leg if it is still this one's, without recording a refusal if it is not."""
        crashed = isinstance(error, Exception) or bool(isinstance(error, SystemExit) and error.code)
        reason = f"stopped by {type(error).__name__}" if error else "clean"
        try:
            how = "crash" if crashed else None
            reply = yield from self._context.ask(
                "end", ref=self.ref, reason=reason, how=how, auto=True
            )
        except HandsoffError:
            if error is None:
                raise
        else:
            self.work = reply.work or self.work


class Leg(_Leg):
    """As a context manager it renews in the background, and leaving it ends the leg."""

    driver: Driver

    def __enter__(self) -> Self:
        self._left = threading.Event()
        self._renewer = threading.Thread(target=self._renew_until_left, daemon=True)
        self._renewer.start()
        return self

    def _renew_until_left(self) -> None:
        while not self._left.wait(self._interval) and self.keep():
            pass

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._left.set()
        self._renewer.join()
        self.driver.run(self._leave(error))


class AsyncLeg(_Leg):
    """`Leg`, awaited."""

    driver: AsyncDriver

    async def __aenter__(self) -> Self:
        self._left = asyncio.Event()
        self._renewer = asyncio.create_task(self._renew_until_left())
        return self

    async def _renew_until_left(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._left.wait(), self._interval)
            if self._left.is_set() or not await self.keep():
                return

    async def __aexit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._left.set()
        await self._renewer
        await self.driver.run(self._leave(error))
