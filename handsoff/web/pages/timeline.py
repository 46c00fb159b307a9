"""The course of every work that was on the move in a span of time."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from handsoff.client.context import Context
from handsoff.client.operations import reading
from handsoff.client.relay import AsyncRelay
from handsoff.errors import NotFound
from handsoff.store import stream
from handsoff.store.records import Work
from handsoff.store.steps import Steps
from handsoff.views import board as view
from handsoff.web.pages import history

LONGEST = timedelta(days=7)
MOST_WORKS = 1000


class _Course(NamedTuple):
    stamp: object
    """Changes whenever the work's stretches do."""
    title: str
    stretches: list[history.Stretch]


class Timeline:
    """A work's history is read again only when the work has moved."""

    def __init__(self, relay: AsyncRelay) -> None:
        self._relay = relay
        self._turn = asyncio.Lock()
        self._courses: dict[str, _Course] = {}
        self._moved: dict[str, datetime] = {}
        self._covered = timedelta()
        self._cursor = "0-0"

    async def read(self, span: timedelta) -> dict[str, object]:
        async with self._turn:
            return await self._relay.perform(self._read, span)

    def _find_moves(self, context: Context, span: timedelta) -> Steps[None]:
        """Closed work is on no board, so the stream says which of it moved lately."""
        if span > self._covered:
            # An hour's leeway for a server whose clock is not ours.
            start = time.time() - (span + timedelta(hours=1)).total_seconds()
            self._covered, self._cursor = span, f"{int(start * 1000)}-0"
        while events := (yield from stream.read(context.store, self._cursor, blocking=False))[0]:
            self._moved |= {e.ref: e.at for e in events if e.act in history.MOVES}
            for event in events:
                if event.act == "purge":
                    self._moved.pop(event.ref, None)
            self._cursor = events[-1].id
            if len(events) < stream.BATCH:
                break

    def _course(self, context: Context, ref: str, work: Work | None) -> Steps[_Course]:
        stamp = (self._moved.get(ref), work and (work.number, work.state, work.since, work.title))
        if ref not in self._courses or self._courses[ref].stamp != stamp:
            events = yield from reading.log(context, ref)
            title = next((event.title for event in reversed(events) if event.title), "")
            self._courses[ref] = _Course(stamp, title, history.stretches(events))
        return self._courses[ref]

    def _read(self, context: Context, span: timedelta) -> Steps[dict[str, object]]:
        yield from self._find_moves(context, span)
        board = yield from reading.board(context)
        start, works = board.now - span, {work.ref: work for work in board.works}
        self._moved = {ref: at for ref, at in self._moved.items() if at > board.now - LONGEST}
        self._courses = {r: c for r, c in self._courses.items() if r in works or r in self._moved}

        under_way = [work.ref for work in view.ordered(board.works, ()) if work.state != "ready"]
        lately = [
            ref for ref, at in self._moved.items() if at >= start and _was_out(works.get(ref))
        ]
        refs = list(dict.fromkeys([*under_way, *sorted(lately, key=self._moved.__getitem__)[::-1]]))
        shown = []
        for ref in refs[:MOST_WORKS]:
            with suppress(NotFound):
                found = yield from self._course(context, ref, works.get(ref))
                inside = [s for s in found.stretches if s.end is None or s.end >= start]
                shown.append({"ref": ref, "title": found.title, "stretches": inside})
        return {"now": board.now, "works": shown, "left_out": len(refs[MOST_WORKS:])}


def _was_out(work: Work | None) -> bool:
    """False for work that has been in the pool since the moment it was opened."""
    return work is None or work.since != work.opened_at
