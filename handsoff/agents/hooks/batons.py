"""Gives an agent that has just started, or lost its context, the work that it holds."""

from contextlib import suppress
from pathlib import Path

from handsoff.agents import conversations
from handsoff.agents.desks import Desk
from handsoff.agents.hooks.visit import Visit
from handsoff.client.operations import passing, reading
from handsoff.client.repository import drift
from handsoff.errors import HandsoffError
from handsoff.store.records import Work
from handsoff.views import brief as brief_view
from handsoff.views import drift as drift_view
from handsoff.views import recap
from handsoff.views.times import ago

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


def left_behind(visit: Visit, desk: Desk) -> list[str]:
    """A new session hears of what an earlier one dropped under the name that it was given."""
    who = desk.context.identity
    if who.source == "generated" or conversations.assigned(visit.agent):
        return []
    works: list[Work] = []
    with suppress(HandsoffError):
        works = visit.run(reading.mine(desk.context))
    dropped = [work for work in works if work.state == "dropped" and not work.flagged]
    if not dropped:
        return []
    last, more = max(dropped, key=lambda work: work.since), len(dropped) - 1
    return [
        f"An earlier session of {who.handle} dropped {last.ref} {ago(last.since, desk.found.now)}: "
        f"{recap.fit(last.title, 80)}. To carry on with it, run `handsoff continue {last.ref}`."
        + f" `handsoff mine` lists {more} more."
        * bool(more)
    ]


def _touched(work: Work) -> float:
    return max(work.saved_at or work.since, work.since).timestamp()
