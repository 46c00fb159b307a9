"""The board: what needs a person first, then the rest, the longest waiting first."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Literal, get_args

from handsoff.store.records import Presence, Work
from handsoff.views.phrases import ago, span
from handsoff.views.tables import clip, table

Need = Literal["flagged", "dropped", "yours", "overdue", "stuck"]
_RANK: dict[Need | None, int] = {need: n for n, need in enumerate((*get_args(Need), None))}

_FLAGS = {
    "drops": "keeps dropping",
    "bouncing": "bouncing",
    "stalled": "stalled",
    "unwanted": "keeps being released",
}

# This many leases that lapsed over one sleep are one piece of news, not so many alarms.
_BURST = 3


def need(work: Work, me: Collection[str]) -> Need | None:
    """Why the person, who goes by the handles `me`, should look at the work."""
    if work.flagged:
        return "flagged"
    if work.state == "dropped":
        return "dropped"
    if work.offered_to in me:
        return "yours"
    if work.overdue:
        return "overdue"
    return "stuck" if work.cancelled_after and work.state == "ready" else None


def ordered(works: Iterable[Work], me: Collection[str]) -> list[Work]:
    return sorted(works, key=lambda w: (_RANK[need(w, me)], w.state == "closed", w.since, w.number))


def whose_move(work: Work) -> str:
    if work.state == "offered":
        return f"{work.offered_by} > {work.offered_to}"
    return work.carrier or (work.last_carrier if work.state == "dropped" else "")


def remark(work: Work, me: Collection[str], now: datetime) -> str:
    match need(work, me):
        case "flagged":
            return f"flagged: {_FLAGS[work.flagged or '']}"
        case "dropped":
            return work.drop_reason or ""
        case "yours":
            return f"your move: {work.offer_reason}" if work.offer_reason else "your move"
        case "overdue":
            return "overdue" if work.offered_to else f"overdue: silent {span(now - work.heard_at)}"
        case "stuck":
            return f"{work.cancelled_after[0]} was cancelled"
    if work.state == "ready" and work.blocked_by:
        return f"after {', '.join(work.blocked_by)}"
    if work.state == "ready":
        return " ".join([*([f"priority {work.priority}"] * bool(work.priority)), *work.labels])
    return work.status or work.phase or ""


def _row(work: Work, me: Collection[str], now: datetime, github: Mapping[str, str]) -> list[str]:
    anchored = f" [{github[work.github]}]" if work.github and work.github in github else ""
    return [
        ("! " if need(work, me) else "  ") + work.ref,
        work.state,
        whose_move(work),
        span(now - work.since),
        f"r{work.rev}",
        clip(remark(work, me, now), 32),
        work.title + anchored,
    ]


def slept(works: Iterable[Work]) -> list[Work]:
    """The lapses over a sleep or a restart, if there are enough of them to sum up."""
    lapsed = [work for work in works if work.lapsed_in_gap and not work.flagged]
    return lapsed if len(lapsed) >= _BURST else []


def slept_summary(refs: Sequence[str]) -> str:
    named = ", ".join(refs[:5]) + (", …" if len(refs) > 5 else "")
    return (
        f"{len(refs)} leases lapsed over a sleep or a restart ({named}); "
        "carriers that are alive carry on by themselves."
    )


def text(
    workspace: str,
    works: Sequence[Work],
    me: Collection[str],
    now: datetime,
    *,
    width: int | None = None,
    limit: int | None = None,
    fold: bool = True,
    github: Mapping[str, str] | None = None,
) -> str:
    """`fold` sums up a burst of lapses in a line. `github` maps anchors to their status."""
    if not works:
        return f"Workspace {workspace}: nothing to show."
    counts = Counter(work.state for work in works)
    needing = sum(need(work, me) is not None for work in works)
    head = f"Workspace {workspace}: " + ", ".join(
        f"{n} {state}" for state, n in counts.most_common()
    )
    lines = [head + (f"; {needing} for a person to look at (!)" if needing else "")]

    listed = ordered(works, me)
    if fold and (burst := slept(listed)):
        lines.append(f"! {slept_summary([work.ref for work in burst])}")
        listed = [work for work in listed if work.flagged or not work.lapsed_in_gap]
    rows = [_row(work, me, now, github or {}) for work in listed[:limit]]
    if rows:
        lines += table([["  WORK", "STATE", "WHO", "FOR", "REV", "NOTE", "TITLE"], *rows], width)
    if more := len(listed) - len(rows):
        lines.append(f"  and {more} more; --limit 0 shows all")
    return "\n".join(lines)


def carried(works: Iterable[Work]) -> dict[str, list[str]]:
    refs: dict[str, list[str]] = {}
    for work in works:
        if work.state == "held":
            refs.setdefault(work.last_carrier, []).append(work.ref)
    return refs


def handles(everyone: Sequence[Presence], works: Sequence[Work], now: datetime) -> str:
    if not everyone:
        return "No handle has been seen here yet."
    carrying, court = carried(works), Counter(work.offered_to for work in works)
    rows = [
        [
            one.handle,
            "waiting" if one.waiting else "",
            ago(one.last_seen, now),
            str(court[one.handle] or ""),
            clip(", ".join(carrying.get(one.handle, ())), 60),
        ]
        for one in everyone
    ]
    return "\n".join(table([["HANDLE", "NOW", "LAST SEEN", "OFFERS", "CARRYING"], *rows]))
