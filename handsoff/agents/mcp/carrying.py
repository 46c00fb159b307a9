"""Tools that open work, save it, finish it and let it go."""

from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from handsoff.agents.mcp.tool import BatonText, Ref, own_seat, run, seat_for, started_a_leg, tool
from handsoff.baton import Parts
from handsoff.client.operations import carrying, finishing, passing, waiting
from handsoff.errors import HandsoffError, UsageError
from handsoff.views import events, receipts


@tool("Open work")
async def open_(
    ref: Ref,
    title: Annotated[str, Field(description="What the work is, in a line.")],
    baton: BatonText = None,
    to: Annotated[str | None, Field(description="Offer it straight to this handle.")] = None,
    ready: Annotated[bool, Field(description="Put it in the pool, for anyone.")] = False,
    github: Annotated[str | None, Field(description="pr/N, project/N or a GitHub URL.")] = None,
) -> str:
    """Open a new piece of work and carry it. Do this for any task that may outlast your session."""
    seat = own_seat()
    opening = carrying.open(seat, ref, title=title, baton=baton, to=to, ready=ready, github=github)
    brief = await run(opening)
    started_a_leg(seat)
    return receipts.opened(brief)


@tool("Save the baton")
async def save(
    ref: Ref,
    baton: BatonText = None,
    true_now: Annotated[str | None, Field(description="Replaces True now: facts.")] = None,
    next_action: Annotated[str | None, Field(description="Replaces Next action.")] = None,
    done_when: Annotated[str | None, Field(description="Replaces Done when.")] = None,
    add_traps: Annotated[tuple[str, ...], Field(description="Lines to add to Traps.")] = (),
    add_evidence: Annotated[tuple[str, ...], Field(description="Lines to add to Evidence.")] = (),
    add_refs: Annotated[
        tuple[str, ...], Field(description="References to add: `artifact: PATH -- note`.")
    ] = (),
    if_rev: Annotated[
        int | None, Field(description="Only if it is still at this revision.")
    ] = None,
) -> str:
    """Save the baton of work that you carry: give either the whole `baton`, or just the parts
    that changed. Save after each real step; a rough baton beats none. It is stored once the answer
    says `accepted`."""
    parts = Parts(
        true_now=true_now,
        next_action=next_action,
        done_when=done_when,
        add_traps=add_traps,
        add_evidence=add_evidence,
        add_refs=add_refs,
    )
    if (baton is None) == (not parts.model_dump(exclude_defaults=True)):
        raise UsageError(
            "A save is a whole baton or some parts.",
            "it was given " + ("neither" if baton is None else "both"),
            "give `baton`, or else any of the parts",
        )
    seat = await seat_for(ref)
    saved = await run(carrying.save(seat, ref, parts if baton is None else baton, if_rev=if_rev))
    lines = [receipts.saved(saved), *(f"Warning: {warning}" for warning in saved.warnings)]
    if saved.has_notices:
        with suppress(HandsoffError):
            notices = [n for n in await run(waiting.notices(seat)) if n.event.act == "late_save"]
            lines += [events.notice(notice.event, seat.store.flags) for notice in notices]
            await run(waiting.acknowledge(seat, notices))
    return "\n".join(lines)


@tool("Finish work")
async def done(
    ref: Ref,
    evidence: Annotated[
        str | None, Field(description="How you know, if the baton's Evidence does not say.")
    ] = None,
) -> str:
    """Close work that you carry as done, once its `Done when` is met. Needs evidence."""
    return receipts.closed(await run(finishing.done(await seat_for(ref), ref, evidence)))


@tool("Let go of work or of an offer")
async def let_go(
    ref: Ref,
    how: Annotated[
        Literal["end", "release", "withdraw", "decline"],
        Field(
            description="end: stop carrying it, so that it drops unless it is offered. release: "
            "put it in the pool. withdraw: take back your offer. decline: turn down an offer."
        ),
    ],
    reason: Annotated[str | None, Field(description="Why. Needed to decline.")] = None,
) -> str:
    """Give up work without finishing it, take back your offer, or turn one down. Save first."""
    seat = await seat_for(ref)
    if how == "end":
        return receipts.ended(await run(carrying.end(seat, ref, reason or "clean")))
    if how == "release":
        return f"Released {(await run(passing.release(seat, ref, reason))).ref} to the pool"
    if how == "withdraw":
        return receipts.returned("Withdrew", await run(passing.withdraw(seat, ref)))
    return receipts.returned("Declined", await run(passing.decline(seat, ref, reason or "")))
