"""At a stop: whether the repository has moved on from the baton."""

from pathlib import Path
from typing import NamedTuple

from handsoff.agents.hooks.relay import HookRelay
from handsoff.agents.session.seating import SeatReport
from handsoff.client.operations import reading
from handsoff.client.repository import snapshot
from handsoff.client.who.agent_records import digest
from handsoff.store.place import Place

_WORKS_LOOKED_AT = 5


class Reminder(NamedTuple):
    text: str
    mark: str
    """The same for as long as nothing more changes."""


def _has_moved(saved: Place | None, here: Place) -> bool:
    if saved and (saved.host, saved.path) == (here.host, here.path):
        return not saved.same_as(here)
    # It was never saved from here, so the baton knows of nothing that is only here.
    return bool(here.dirty_count) or bool(saved and saved.head != here.head)


def due(
    relay: HookRelay, reports: list[SeatReport], folder: str, last_mark: str
) -> Reminder | None:
    held = [(report, work) for report in reports for work in report.held]
    here = snapshot.take(Path(folder)) if held else None
    if here is None:
        return None
    mark = digest(repr((here.path, here.branch, here.head, here.digest)))[:16]
    if mark == last_mark:
        return None
    held.sort(key=lambda one: one[1].saved_at or one[1].since, reverse=True)
    held = held[:_WORKS_LOOKED_AT]
    for report, work in held:
        revision = relay.run(reading.revision(report.context, work.ref))
        # An agent with several works has changed the repository for the one that it has saved.
        if not _has_moved(revision.body.place if revision else None, here):
            return None
    report, work = held[0]
    refs = ", ".join(f"{work.ref} (r{work.rev})" for _, work in held)
    return Reminder(
        f"The repository has changed since the last save of {refs}. If the baton no longer says "
        f"where things stand, save it: `handsoff save {work.ref}{report.flags} --true-now '…' "
        "--next '…'`, or the MCP tool `save`. You are reminded once.",
        mark,
    )
