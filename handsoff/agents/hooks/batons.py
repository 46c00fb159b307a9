"""Gives an agent that has just started, or lost its context, the work that it holds."""

from contextlib import suppress
from pathlib import Path

from handsoff.agents.hooks.relay import HookRelay
from handsoff.agents.session import conversations
from handsoff.agents.session.seating import SeatReport
from handsoff.client.operations import passing, reading
from handsoff.client.repository import drift
from handsoff.errors import HandsoffError
from handsoff.store.records import Work
from handsoff.views import brief as brief_view
from handsoff.views import drift as drift_view
from handsoff.views import recap
from handsoff.views.phrases import ago

_OTHERS_NAMED = 4


def recall(relay: HookRelay, reports: list[SeatReport], room: int) -> list[str]:
    """One baton in full: that of the work it was started for, else of the last that it touched."""
    assigned = conversations.assigned(relay.agent)
    held = [(report, work) for report in reports for work in report.held]
    held.sort(key=lambda one: (one[1].ref.lower() == assigned, _touched(one[1])), reverse=True)
    (report, work), *others = held

    lines = [
        recap.also_held(one, relay.run(reading.revision(at.context, one.ref)), at.flags)
        for at, one in others[:_OTHERS_NAMED]
    ]
    if unnamed := others[_OTHERS_NAMED:]:
        lines.append(f"And {len(unnamed)} more; `handsoff mine{unnamed[0][0].flags}` lists them.")
    room -= sum(map(recap.size, lines)) + 2

    attention = []
    if work.ref.lower() == assigned:
        # Catching what one holds changes nothing, and gives the brief again.
        brief = relay.run(passing.catch(report.context, work.ref))
        revision = brief.revision
        attention = [
            f"Caught from {work.previous} via {work.via}.",
            *brief_view.handover(brief),
            *drift_view.lines(drift.since(revision, Path(relay.agent.cwd or "."))),
            *brief_view.attention(brief, report.flags),
        ]
    else:
        revision = relay.run(reading.revision(report.context, work.ref))
    return [
        recap.held(work, revision, report.found.now, report.flags, room, attention) + "\n",
        *lines,
    ]


def left_behind(relay: HookRelay, report: SeatReport) -> list[str]:
    """A new session hears of what an earlier one dropped under the name that it was given."""
    who = report.context.identity
    if who.source == "generated" or conversations.assigned(relay.agent):
        return []
    works: list[Work] = []
    with suppress(HandsoffError):
        works = relay.run(reading.mine(report.context))
    dropped = [work for work in works if work.state == "dropped" and not work.flagged]
    if not dropped:
        return []
    last, more = max(dropped, key=lambda work: work.since), len(dropped) - 1
    when = ago(last.since, report.found.now)
    return [
        f"An earlier session of {who.handle} dropped {last.ref} {when}: "
        f"{recap.fit(last.title, 80)}. To carry on with it, run `handsoff continue {last.ref}`."
        + (f" `handsoff mine` lists {more} more." if more else "")
    ]


def _touched(work: Work) -> float:
    return max(work.saved_at or work.since, work.since).timestamp()
