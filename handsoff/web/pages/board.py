"""The board as rows, and what changed between two readings of it."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from handsoff.client.operations import github
from handsoff.client.operations.reading import concerns
from handsoff.client.relay import AsyncRelay
from handsoff.store.records import Work
from handsoff.views import board as view
from handsoff.views.work import excerpt

Row = dict[str, Any]
Statuses = Mapping[str, github.GithubStatus]

_SHOWN = (
    *("ref", "number", "title", "state", "status", "since", "rev", "leg", "late_saves"),
    *("carrier", "last_carrier", "offered_to", "offered_by", "lease_ms", "lease_expires_at"),
    *("labels", "priority", "phase", "participants", "blocked_by", "github"),
)
MOST_CLOSED = 500
MOST_FOUND = 50


def me(relay: AsyncRelay) -> set[str]:
    return {relay.handle, relay.identity.person}


def row(work: Work, me: Collection[str], now: datetime, statuses: Statuses) -> Row:
    facts = work.__dict__
    near = (work.carrier, work.offered_to, work.last_carrier)
    more = {
        "need": view.need(work, me),
        "remark": view.remark(work, me, now),
        "handles": [handle for handle in dict.fromkeys(near) if handle and concerns(work, handle)],
        "github_status": statuses.get(work.github or ""),
    }
    return {name: facts[name] for name in _SHOWN if facts[name]} | {
        name: value for name, value in more.items() if value
    }


@dataclass(frozen=True)
class Reading:
    rows: dict[int, Row]
    """By the work's number."""
    around: dict[str, object]
    """What the board shows beside its rows, each sent whole when it changes."""
    cursor: str
    now: datetime
    read_at: float = field(default_factory=time.monotonic)

    def whole(self) -> dict[str, object]:
        now = self.now + timedelta(seconds=time.monotonic() - self.read_at)
        return {"now": now, "rows": list(self.rows.values()), **self.around}

    def since(self, before: "Reading") -> dict[str, object]:
        rows = [row for number, row in self.rows.items() if before.rows.get(number) != row]
        around = {name: v for name, v in self.around.items() if before.around[name] != v}
        return {"now": self.now, "rows": rows, **around}


async def read(relay: AsyncRelay) -> Reading:
    board, person = await relay.board(), me(relay)
    statuses = await relay.perform(github.statuses, board.works)
    works = view.ordered(board.works, person)
    around: dict[str, object] = {
        "order": [work.number for work in works],
        "slept": [work.number for work in view.slept(works)],
        "handles": sorted(await relay.handles(), key=lambda one: one.handle),
        "has_worker": board.has_worker,
    }
    rows = {work.number: row(work, person, board.now, statuses) for work in works}
    return Reading(rows, around, board.cursor, board.now)


async def closed(relay: AsyncRelay) -> dict[str, object]:
    """The work that was closed last."""
    board = await relay.board(closed=True)
    works = [work for work in board.works if work.state == "closed"]
    latest = sorted(works, key=lambda work: work.since, reverse=True)[:MOST_CLOSED]
    return {"rows": [row(work, (), board.now, {}) for work in latest], "total": len(works)}


async def search(relay: AsyncRelay, words: str) -> dict[str, object]:
    hits = await relay.search(words, limit=MOST_FOUND + 1)
    now = datetime.now().astimezone()
    rows = [
        row(hit.work, me(relay), now, {}) | {"excerpt": excerpt(hit, words)}
        for hit in hits[:MOST_FOUND]
    ]
    return {"rows": rows, "more": len(hits) > MOST_FOUND}
