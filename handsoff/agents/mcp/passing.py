"""Tools that pass work on, catch it and wait for it."""

import asyncio
import math
import time
from typing import Annotated, Any

from mcp.server.mcpserver import Context as Request
from pydantic import Field

from handsoff.agents.mcp.tool import (
    CARRIER,
    BatonText,
    Handle,
    Ref,
    own_seat,
    run,
    seat_for,
    started_a_leg,
    tool,
)
from handsoff.agents.session import conversations, seating
from handsoff.client.arguments.durations import timeout_seconds
from handsoff.client.context import Context
from handsoff.client.operations import passing, planning, reading, waiting
from handsoff.client.results import Brief, Wake
from handsoff.errors import Unreachable, UsageError
from handsoff.store.records import Phase
from handsoff.views import brief as brief_view
from handsoff.views import events, receipts

# Claude Code gives up on a call that shows no progress.
_SECONDS_BETWEEN_PROGRESS = 30
_SECONDS_BETWEEN_LOOKS = 0.5


@tool("Offer work")
async def offer(
    ref: Ref,
    to: Handle,
    baton: BatonText = None,
    expires: Annotated[
        str | None, Field(description="Take it back if it is not caught in this time, as in 30m.")
    ] = None,
) -> str:
    """Offer work that you carry to a handle, and wake it; with `baton`, save that first. True now
    and Next action must be filled in. Afterwards, stop working on it."""
    seat = await seat_for(ref)
    passed = await run(passing.offer(seat, ref, to=to, baton=baton, expires=expires))
    return receipts.passed("Offered", passed)


@tool("Pass the turn")
async def flip(
    ref: Ref,
    to: Handle,
    reason: Annotated[str, Field(description="Your message to them.")],
    phase: Phase | None = None,
) -> str:
    """Make it another handle's turn, as in a review, and end your leg. Needs no baton."""
    seat = await seat_for(ref)
    return receipts.passed("Flipped", await run(passing.flip(seat, ref, to, reason, phase=phase)))


@tool("Send a note")
async def note(
    ref: Ref,
    text: str,
    to: Annotated[str | None, Field(description="By default, whoever has the work.")] = None,
) -> str:
    """Send a short note about a piece of work, without moving it."""
    return receipts.noted(await run(planning.note(await seat_for(ref), ref, text, to=to)))


async def _deliver(seat: Context, brief: Brief) -> str:
    """If the call is cancelled before the brief is ready, the catch is undone."""
    try:
        started_a_leg(seat)
        # In a thread, since it asks git what has changed since the save.
        return await asyncio.to_thread(brief_view.text, brief, seat.store.flags, seat.folder)
    except BaseException:
        await asyncio.shield(run(passing.undo_catch(seat, brief)))
        raise


async def _seat_with_an_offer() -> Context:
    if len(seating.everywhere(own_seat())) == 1:
        return own_seat()
    found = await run(seating.check_in(own_seat()))
    return next((report.context for report in found if report.found.court), own_seat())


@tool("Catch work")
async def catch(
    ref: Annotated[
        str | None, Field(description="By default your oldest offer, else the only dropped work.")
    ] = None,
    from_pool: Annotated[bool, Field(description="Claim the next work in the pool.")] = False,
    take: Annotated[
        bool, Field(description="Even from its carrier, who is told. Only if the user asks.")
    ] = False,
    reason: Annotated[str | None, Field(description="Why you take it.")] = None,
) -> str:
    """Become the carrier of work that is offered to you, dropped or in the pool, and get its
    brief. For work that you hold already, gives the brief again."""
    if take and ref is None:
        raise UsageError("Name the work to take.", "`take` needs `ref`", "see the tool `status`")
    agent = CARRIER.get().conversation
    if not (ref or from_pool or conversations.takes_offers(agent)):
        ref = conversations.supervised(agent)
    seat = await (seat_for(ref) if ref else _seat_with_an_offer())
    if from_pool:
        return await _deliver(seat, await run(passing.claim(seat, ref)))
    lease = None
    if ref and ref.lower() == conversations.supervised(agent):
        lease = (await run(reading.show(seat, ref))).lease_ms / 1000
    caught = await run(passing.catch(seat, ref, take=take, reason=reason, lease=lease))
    return await _deliver(seat, caught)


async def _first_notice(seats: list[Context], seconds: float) -> tuple[Context, Wake | None]:
    """It polls, since a real wait returns at once for as long as the handle has an offer."""
    stop_at = time.monotonic() + seconds
    while True:
        left = stop_at - time.monotonic()
        try:
            for seat in seats:
                if notices := await run(waiting.notices(seat)):
                    return seat, Wake(work=None, brief=None, notices=notices)
        except Unreachable as error:
            if left <= 0 or not error.is_temporary:
                raise
        if left <= 0:
            return seats[0], None
        await asyncio.sleep(min(left, _SECONDS_BETWEEN_LOOKS))


async def _first_wake(seconds: float, catch: bool, **wanted: Any) -> tuple[Context, Wake | None]:
    seats = seating.everywhere(own_seat())
    if not conversations.takes_offers(CARRIER.get().conversation):
        return await _first_notice(seats, seconds)
    how = {"consume": False, **wanted}
    if len(seats) == 1:
        return seats[0], await run(waiting.wait(seats[0], timeout=seconds, catch=catch, **how))
    # Only the first to wake may catch, or one call could start several legs.
    waits = {asyncio.create_task(run(waiting.wait(s, timeout=seconds, **how))): s for s in seats}
    try:
        for next_done in asyncio.as_completed(waits):
            if await next_done:
                break
    finally:
        for task in waits:
            task.cancel()
    for task, seat in waits.items():
        if task.done() and not task.cancelled() and task.result():
            return seat, await run(waiting.wait(seat, timeout=0, catch=catch, **how))
    return seats[0], None


@tool("Wait for work")
async def wait(
    request: Request[Any, Any],
    timeout: Annotated[str | float, Field(description="Such as 90s or 10m.")] = "4m",
    catch: Annotated[bool, Field(description="Catch it, and get its brief.")] = False,
    drops: Annotated[bool, Field(description="Also wait for any dropped work.")] = False,
    ready: Annotated[bool, Field(description="Also wait for work in the pool.")] = False,
) -> str:
    """Wait, at no cost in tokens, until work is offered to you or a note or a returned offer
    comes. Returns at once if something is there already. Safe to cancel."""
    total = timeout_seconds(timeout) or 0
    stop_at = time.monotonic() + total
    while True:
        seconds = max(0, min(_SECONDS_BETWEEN_PROGRESS, stop_at - time.monotonic()))
        seat, wake = await _first_wake(seconds, catch, drops=drops, ready=ready)
        if wake:
            break
        if (left := stop_at - time.monotonic()) <= 0.001:
            return f"Nothing came for {seat.identity.handle} in time. Wait again if you are idle."
        await request.report_progress(math.floor(total - left), total)
    lines = [events.notice(notice.event, seat.store.flags) for notice in wake.notices]
    if wake.brief:
        lines.append(await _deliver(seat, wake.brief))
    elif wake.work:
        lines.insert(0, receipts.available(wake.work, seat.store.flags))
    await run(waiting.acknowledge(seat, wake.notices))
    return "\n".join(lines)
