"""One work's page: how it stands, its history, a revision, and two revisions compared."""

from datetime import datetime

from handsoff.client.operations import github
from handsoff.client.relay import AsyncRelay
from handsoff.views.events import FLAGS
from handsoff.web.pages import board, history, markdown
from handsoff.web.pages.activity import told

MOST_EVENTS = 200


async def page(relay: AsyncRelay, ref: str) -> dict[str, object]:
    work, events = await relay.show(ref), await relay.log(ref)
    statuses = await relay.perform(github.statuses, [work])
    me = board.me(relay)
    row = board.row(work, me, datetime.now().astimezone(), statuses)
    if work.offered_to in me and work.offered_by not in me:
        row["asked_by"] = work.offered_by
    saves = [e for e in events if e.act in ("open", "save") and e.rev]
    return {
        "work": work.model_dump(exclude_none=True) | row,
        "standing": work.standing(),
        "flag": FLAGS.get(work.flagged or ""),
        "revisions": [{"rev": e.rev, "at": e.at, "by": e.by} for e in saves],
        "legs": history.legs(events),
        "stretches": history.stretches(events),
        "notes": [event for event in events if event.act == "note"],
        "late_saves": [event for event in events if event.act == "late_save"],
        "events": [told(event) for event in events[-MOST_EVENTS:]],
        "earlier_events": len(events[:-MOST_EVENTS]),
    }


async def revision(
    relay: AsyncRelay, ref: str, rev: int | None, late: int | None
) -> dict[str, object] | None:
    found = await relay.revision(ref, rev, late=late)
    if found is None:
        return None
    baton = found.baton
    parts = ("true_now", "next_action", "done_when", "traps", "evidence")
    return {
        "rev": found.rev,
        "at": found.at,
        "by": found.by,
        **found.body.model_dump(exclude_none=True),
        **{part: markdown.tree(getattr(baton, part)) for part in parts},
        "references": [
            dict(reference) | {"href": markdown.web_address(reference.target)}
            for reference in baton.references
        ],
    }


async def changes(
    relay: AsyncRelay, ref: str, old: int | None, new: int | None
) -> dict[str, object]:
    old, new, sections = await relay.diff(ref, old, new)
    return {"old": old, "new": new, "sections": sections}
