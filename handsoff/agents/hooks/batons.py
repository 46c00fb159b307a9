"""Gives an agent that has just started, or lost its context, the work that it holds."""

from pathlib import Path

from handsoff.agents import conversations
from handsoff.agents.desks import Desk
from handsoff.agents.hooks.visit import Visit
from handsoff.client import drift
from handsoff.client.operations import passing, reading
from handsoff.store.records import Work
from handsoff.views import brief as brief_view
from handsoff.views import drift as drift_view
from handsoff.views import recap

_OTHERS_NAMED = 4


def recall(visit: Visit, desks: list[Desk], room: int) -> list[str]:
    """One baton in full: that of the work it was started for, else of the last that it touched."""
    assigned = conversations.assigned(visit.agent)
    held = [(desk, work) for desk in desks for work in desk.held]
    held.sort(key=lambda one: (one[1].ref.lower() == assigned, _touched(one[1])), reverse=True)
    (desk, work), *others = held

    lines = [
        recap.also_held(one, visit.run(reading.revision(at.context, one.ref)), at.flags)
        for at, one in others[:_OTHERS_NAMED]
    ]
    if unnamed := others[_OTHERS_NAMED:]:
        lines.append(f"And {len(unnamed)} more; `handsoff mine{unnamed[0][0].flags}` lists them.")
    room -= sum(map(recap.size, lines)) + 2

    attention = []
    if work.ref.lower() == assigned:
        # Catching what one holds changes nothing, and gives the brief again.
        brief = visit.run(passing.catch(desk.context, work.ref))
        revision = brief.revision
        handover = f"Caught from {work.previous} via {work.via}"
        attention = [
            handover + (f": {work.handover}" if work.handover else "."),
            *drift_view.lines(drift.since(revision, Path(visit.agent.cwd or "."))),
            *brief_view.attention(brief, desk.flags),
        ]
    else:
        revision = visit.run(reading.revision(desk.context, work.ref))
    return [recap.held(work, revision, desk.found.now, desk.flags, room, attention) + "\n", *lines]


def _touched(work: Work) -> float:
    return max(work.saved_at or work.since, work.since).timestamp()
