"""One work in full, what changed between two of its revisions, and search hits."""

from collections.abc import Sequence
from datetime import datetime

from handsoff.baton.compare import SectionChange
from handsoff.store.records import Hit, Work
from handsoff.views.events import FLAGS, one_line
from handsoff.views.phrases import ago, stamp
from handsoff.views.tables import clip, table


def _when(time: datetime | None, now: datetime) -> str:
    return f"{ago(time, now)} ({stamp(time)})" if time else ""


def _prerequisite(work: Work, ref: str) -> str:
    if ref in work.cancelled_after:
        return f"{ref} (cancelled)"
    return f"{ref} (not finished)" if ref in work.blocked_by else f"{ref} (finished)"


def text(work: Work, now: datetime, flags: str = "", github: str | None = None) -> str:
    leg = f"{work.leg}, {work.last_carrier} in session {work.session}, via {work.via}"
    late = f"handsoff baton {work.ref} --late {work.late_saves}{flags}"
    facts = {
        "State": f"{work.standing()}, since {_when(work.since, now)}",
        "Flagged": work.flagged and FLAGS[work.flagged],
        "Overdue": work.overdue and ("not caught" if work.offered_to else "its carrier is silent"),
        "Reason": work.offer_reason or (work.state == "dropped" and work.drop_reason),
        "Offer ends": work.offer_expires_at and stamp(work.offer_expires_at),
        "Leg": leg + (f"; ended: {work.end_reason}" if work.end_reason else ""),
        "Lease": work.lease_expires_at and f"expires {stamp(work.lease_expires_at)}",
        "Baton": f"r{work.rev} by {work.saved_by}, {_when(work.saved_at, now)}"
        if work.rev
        else "none yet",
        "Late saves": work.late_saves and f"{work.late_saves}; read the last with `{late}`",
        "Evidence": work.evidence and one_line(work.evidence),
        "Phase": work.phase,
        "Participants": ", ".join(work.participants),
        "Priority": work.priority,
        "Labels": ", ".join(work.labels),
        "After": ", ".join(_prerequisite(work, ref) for ref in work.after),
        "GitHub": work.github and work.github + (f" [{github}]" if github else ""),
        "Opened": f"by {work.opened_by}, {_when(work.opened_at, now)}",
    }
    rows = [(f"{name}:", str(fact)) for name, fact in facts.items() if fact]
    return "\n".join([f"{work.ref} (work {work.number}): {work.title}", *table(rows)])


def changes(ref: str, old: int, new: int, sections: Sequence[SectionChange]) -> str:
    head = f"{ref} r{old} -> r{new}" + ("" if sections else ": no change")
    return "\n\n".join([head, *("\n".join([f"## {s.section}", *s.lines]) for s in sections)])


def excerpt(hit: Hit, words: str) -> str:
    """The part of the baton's first line that has one of the words."""
    wanted = words.lower().split()
    for line in hit.revision.body.text.splitlines() if hit.revision else ():
        found = [at for word in wanted if (at := line.lower().find(word)) >= 0]
        if found and not line.startswith("## "):
            start = max(0, min(found) - 30)
            return "…" * bool(start) + clip(line[start:].strip(), 100)
    return ""


def hits(found: Sequence[Hit], words: str) -> str:
    heads = table([(h.work.ref, h.work.status or h.work.state, h.work.title) for h in found])
    lines = [
        head + (f"\n    {line}" if (line := excerpt(hit, words)) else "")
        for head, hit in zip(heads, found, strict=True)
    ]
    return "\n".join(lines) or "No work has those words."
