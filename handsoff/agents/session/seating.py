"""Renews and ends a session's legs at each of its seats.

A seat is a workspace and a handle. An agent has one of its own, and takes another whenever it acts
with `--as` or `-w`.
"""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypeVar

from handsoff.agents.session import told
from handsoff.client.context import Context
from handsoff.client.operations import carrying
from handsoff.client.relay import AsyncRelay, Relay
from handsoff.client.results import CheckIn
from handsoff.client.settings import Settings
from handsoff.client.who import seats
from handsoff.client.who.identity import Identity
from handsoff.client.who.seats import Seat
from handsoff.errors import Unreachable, UsageError
from handsoff.local import paths, server
from handsoff.store.records import Work
from handsoff.store.steps import Steps

How = Literal["exit", "crash", "stall"]
"""How a leg ends; `end.lua` says what each does."""
ENDINGS = {"exit": "its session ended", "crash": "its agent's process died"}
LAPSED = "lease lapsed"

R = TypeVar("R", Relay, AsyncRelay)


class SeatReport(NamedTuple):
    """What one seat found when it checked in."""

    context: Context
    found: CheckIn

    @property
    def flags(self) -> str:
        return self.context.store.flags

    @property
    def legs(self) -> list[Work]:
        return [w for w in self.found.legs if w.last_carrier == self.context.identity.handle]

    @property
    def held(self) -> list[Work]:
        return [work for work in self.legs if work.state == "held"]


def connect(kind: type[R], workspace: str | None, who: Identity, **options: Any) -> R:
    """If its folder no longer tells the workspace, as a removed worktree, its first seat does."""
    try:
        return kind(workspace, who=who, on_sent=told.leave_receipt, **options)
    except UsageError:
        if workspace or not (taken := seats.of(who.session)):
            raise
        return connect(kind, taken[-1].workspace, who, **options)


def relay_is_off(settings: Settings, context: Context) -> bool:
    """The background starts no embedded relay, unless it has a sandbox's save to store."""
    return not (settings.url or context.has_pending or server.is_running(paths.home()))


def seat_of(context: Context) -> Seat:
    return Seat(context.store.workspace, context.identity.handle)


def seated(context: Context, seat: Seat) -> Context:
    """The same session and connection, under another name or in another workspace."""
    own = seat_of(context)
    if seat == own:
        return context
    flags = f" --as {seat.handle}" * (seat.handle != own.handle)
    flags += f" -w {seat.workspace}" * (seat.workspace != own.workspace)
    caller = {**context.store.caller, "handle": seat.handle}
    store = replace(context.store, workspace=seat.workspace, caller=caller, flags=flags)
    return replace(context, store=store, identity=context.identity._replace(handle=seat.handle))


def everywhere(context: Context) -> list[Context]:
    """The session's own seat comes first."""
    taken = dict.fromkeys([seat_of(context), *seats.of(context.identity.session)])
    return [seated(context, seat) for seat in taken]


def check_in(
    context: Context, *, resume: bool = False, heard: bool = True, offers: bool = True
) -> Steps[list[SeatReport]]:
    """Renews every leg of the session. One round trip a seat, and most sessions have one."""
    session, reports = context.identity.session, []
    taken = seats.of(session)
    visits = list(dict.fromkeys([seat_of(context), *taken]))
    for seat in visits:
        there = seated(context, seat)
        try:
            found = yield from carrying.check_in(there, resume=resume, heard=heard)
        except Unreachable as error:
            if error.code != "forbidden" or there is context:
                raise
            continue
        if not offers:
            found = found.model_copy(update={"court": ()})
        reports.append(SeatReport(there, found))
        # Someone may have started a leg for this session, as `run` does.
        for carried in {Seat(seat.workspace, work.last_carrier) for work in found.legs} - {*taken}:
            seats.take(session, carried)
            if carried not in visits:
                visits.append(carried)
    return reports


def renew_legs(context: Context) -> Steps[list[Work]]:
    """A timer's renewal. It picks up what lapsed over a sleep, and never what was ended."""
    kept = []
    for report in (yield from check_in(context, heard=False)):
        for work in report.legs:
            if work.state == "dropped" and work.drop_reason == LAPSED:
                reply = yield from report.context.ask("renew", ref=work.ref, auto=True)
                work = reply.work or work
            if work.state == "held":
                kept.append(work)
    return kept


def end_legs(
    context: Context, how: How, *, reason: str | None = None, spare: str | None = None
) -> Steps[None]:
    """Sends the pending writes, then ends every leg but the one on the work `spare`."""
    for report in (yield from check_in(context, heard=False)):
        for work in report.legs:
            if work.carrier and work.ref.lower() != spare:
                ending = {"reason": reason or ENDINGS[how], "how": how}
                yield from report.context.ask("end", ref=work.ref, auto=True, **ending)


def concerned_with(context: Context, ref: str) -> Steps[Context]:
    """The seat that carries the work or has it in its court; else the first that can see it."""
    candidates = everywhere(context)
    if len(candidates) == 1:
        return context
    works: dict[str, Work | None] = {}
    for there in candidates:
        workspace = there.store.workspace
        try:
            if workspace not in works:
                works[workspace] = (yield from there.ask("read/work", ref=ref)).work
        except Unreachable as error:
            # A save is kept as a pending write, under the name that the session took last.
            if error.code != "forbidden":
                return seated(context, seats.of(context.identity.session)[0])
            works[workspace] = None
    seeing = [(there, work) for there in candidates if (work := works[there.store.workspace])]
    for there, work in seeing:
        handle, session = there.identity.handle, there.identity.session
        if (work.last_carrier, work.session) == (handle, session) and work.carrier:
            return there
    for there, work in seeing:
        if there.identity.handle == (work.offered_to or work.last_carrier):
            return there
    return seeing[0][0] if seeing else context
