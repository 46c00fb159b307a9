"""What GitHub last said of the works' anchors. The worker asks it; a reader never waits."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from handsoff.client.arguments.durations import span
from handsoff.client.context import Context
from handsoff.errors import Unreachable
from handsoff.store import github
from handsoff.store.github import Entry, Facts, Project, PullRequest
from handsoff.store.records import Record, Work
from handsoff.store.steps import Steps

_STATUSES_NAMED = 6


class GithubStatus(Record):
    anchor: str
    summary: str
    """Such as `OPEN · review:APPROVED · checks:3/3`, with its age unless it is fresh."""
    facts: Facts | None
    """None until gh has answered once."""
    fetched_at: datetime | None
    stale: bool
    error: str | None
    """Why the last refresh failed, if it did."""


def _pull_request(pr: PullRequest) -> list[str]:
    if pr.state != "OPEN":
        return [pr.state]
    checks = pr.checks
    counted = checks.passed + checks.failed + checks.pending + checks.cancelled
    parts = {
        "OPEN": True,
        "draft": pr.draft,
        f"review:{pr.review}": pr.review,
        f"checks:{checks.passed}/{counted}": counted,
        f"{checks.failed} failed": checks.failed,
        f"{checks.cancelled} cancelled": checks.cancelled,
        "conflicts": pr.conflicts,
    }
    return [text for text, applies in parts.items() if applies]


def _project(project: Project) -> list[str]:
    named = list(project.tally.items())[:_STATUSES_NAMED]
    rest = project.total - sum(count for _, count in named)
    parts = [f"{count} {status}" for status, count in named] + [f"{rest} more"] * (rest > 0)
    return parts or ["no items"]


def _status(anchor: str, entry: Entry, now: datetime) -> GithubStatus:
    found, error = entry.found, entry.failed.why if entry.failed else None
    stale = bool(error) or entry.is_due(now)
    summary = error or "not checked yet"
    if found:
        facts = found.facts
        parts = _project(facts) if isinstance(facts, Project) else _pull_request(facts)
        age = "; ".join(filter(None, (f"{span(now - found.at)} ago", error)))
        summary = " · ".join(parts) + f" ({age})" * stale
    return GithubStatus(
        anchor=anchor,
        summary=summary,
        facts=found.facts if found else None,
        fetched_at=found.at if found else None,
        stale=stale,
        error=error,
    )


def statuses(context: Context, works: Iterable[Work]) -> Steps[dict[str, GithubStatus]]:
    """The last known status of each anchor. Asks the worker to refresh those over 30 s old."""
    anchors = list(dict.fromkeys(work.github for work in works if work.github))
    cached = yield from github.read(context.store, anchors)
    if due := cached.due(asked=False):
        # A read-only user, or anyone on a full server, still gets what is known.
        with suppress(Unreachable):
            yield from github.ask(context.store, due)
    return {anchor: _status(anchor, entry, cached.now) for anchor, entry in cached.entries.items()}
