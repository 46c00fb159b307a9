"""Alerts in words: one by itself, or a burst as one summary."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from handsoff.baton import for_terminal
from handsoff.views.board import slept_summary
from handsoff.views.events import FLAGS, one_line
from handsoff.views.tables import clip
from handsoff_workers.alerts.news import Alert

_URGENCY = ("flagged", "offered", "dropped", "overdue")


class Message(NamedTuple):
    title: str
    lines: list[str]


def _plain(text: str, most: int) -> str:
    return clip(for_terminal(one_line(text[: most * 4])), most)


def headline(alert: Alert) -> str:
    event = alert.event
    said = {
        "offer": f"was offered to {event.to} by {event.by}",
        "flip": f"was passed to {event.to} by {event.by}",
        "drop": f"was dropped by {event.by}",
        "flag": "is flagged",
        "overdue": "is overdue",
    }[event.act]
    return _plain(f"{event.ref} {said}", 260)


def _why(alert: Alert) -> str:
    event = alert.event
    if alert.kind == "overdue":
        return f"{event.to} has not caught it" if event.to else f"{event.by} has gone silent"
    if event.grace:
        return "its lease lapsed over a sleep or a restart"
    return FLAGS.get(event.reason or "", "") if alert.kind == "flagged" else event.reason or ""


def line(alert: Alert) -> str:
    why = _plain(_why(alert), 200)
    return f"{headline(alert)}{f': {why}' * bool(why)} ({_plain(alert.work.title, 100)})"


def _rank(alert: Alert) -> int:
    return _URGENCY.index(alert.kind)


def _one_per_work(alerts: Iterable[Alert]) -> list[Alert]:
    """Of a work's alerts: one that still stands, the most urgent, the latest."""
    least_first = sorted(alerts, key=lambda alert: (alert.stands, -_rank(alert)))
    chosen = {(alert.workspace, alert.event.ref): alert for alert in least_first}
    return sorted(chosen.values(), key=lambda alert: (not alert.stands, _rank(alert)))


def _slept(alerts: list[Alert]) -> str:
    return slept_summary([_plain(alert.event.ref, 100) for alert in alerts])


def message(alerts: Iterable[Alert], most_lines: int) -> Message:
    chosen = _one_per_work(alerts)
    workspaces = sorted({alert.workspace for alert in chosen})
    if len(chosen) == 1:
        alert = chosen[0]
        look = f"handsoff show {alert.event.ref} -w {alert.workspace}"
        lines = [alert.work.title, _why(alert), look if alert.stands else "It has moved on since."]
        return Message(headline(alert), [_plain(text, 300) for text in lines if text])

    slept = [alert for alert in chosen if alert.event.grace]
    listed = [alert for alert in chosen if not alert.event.grace] if len(slept) > 1 else chosen
    lines = [
        f"{alert.workspace}: " * (len(workspaces) > 1)
        + line(alert)
        + "; moved on since" * (not alert.stands)
        for alert in listed[:most_lines]
    ]
    if more := len(listed[most_lines:]):
        lines.append(f"and {more} more")
    if len(slept) > 1:
        lines.append(_slept(slept))
    lines.append("handsoff status " + ("--all" if workspaces[1:] else f"-w {workspaces[0]}"))
    counts = Counter(alert.kind for alert in chosen)
    tally = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    return Message(f"{len(chosen)} works: {tally}", lines)
