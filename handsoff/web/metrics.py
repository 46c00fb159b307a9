"""Prometheus metrics. A scrape reads the boards, and the events since the scrape before."""

import asyncio
from collections import Counter as Tally
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    disable_created_metrics,
    generate_latest,
)

from handsoff.client.context import Context
from handsoff.client.results import Board
from handsoff.errors import HandsoffError
from handsoff.store import stream
from handsoff.store.records import Event, State
from handsoff.store.steps import Steps
from handsoff.views.board import Need, need
from handsoff.web.pages.board import me
from handsoff.web.workspaces import Workspaces

_OPEN_STATES = [state for state in get_args(State) if state != "closed"]
_WAITS = (0.01, 0.1, 1, 10, 60, 300, 900, 3600, 4 * 3600, 24 * 3600)
_DELAYS = (0.005, 0.025, 0.1, 0.25, 1, 5, 30, 300, 3600)


@contextmanager
def _unless_unreadable() -> Iterator[None]:
    """A workspace that this user or this release cannot read must not hide the others."""
    try:
        yield
    except HandsoffError as error:
        if error.code not in ("forbidden", "newer_format"):
            raise


class Metrics:
    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces
        self._turn = asyncio.Lock()
        self._cursors: dict[str, str] = {}
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = registry = CollectorRegistry()

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(f"handsoff_{name}", text, ["workspace", *labels], registry=registry)

        def counter(name: str, text: str, label: str) -> Counter:
            return Counter(f"handsoff_{name}", text, ["workspace", label], registry=registry)

        def histogram(name: str, text: str, buckets: tuple[float, ...]) -> Histogram:
            name = f"handsoff_{name}_seconds"
            return Histogram(name, text, ["workspace"], registry=registry, buckets=buckets)

        self._up = Gauge("handsoff_up", "Whether the relay answered.", registry=registry)
        self._works = gauge("works", "Open work, by state.", "state")
        self._needs = gauge("works_needing_a_person", "Work to look at, by cause.", "need")
        self._oldest = gauge("oldest_offer_seconds", "How long the oldest open offer has waited.")
        self._worker = gauge("worker_up", "Whether a worker has reported in on time.")
        self._heartbeat = gauge(
            "worker_heartbeat_timestamp_seconds", "When a worker is next due to have reported in."
        )
        self._events = counter("events", "Events, by act.", "act")
        self._refusals = counter("refusals", "Refused acts, by cause.", "code")
        self._wait = histogram("offer_wait", "From an offer or a flip to its catch.", _WAITS)
        self._delay = histogram("drop_delay", "From a deadline to its recorded drop.", _DELAYS)

    async def start(self) -> None:
        """Counters start at zero now. A workspace that appears later is counted whole."""
        for name in await self._workspaces.names():
            with _unless_unreadable():
                relay = self._workspaces[name].relay
                self._cursors[name] = await relay.driver.run(stream.last_id(relay.context.store))

    async def scrape(self) -> bytes:
        async with self._turn:
            for gauge in (self._works, self._needs, self._oldest, self._worker, self._heartbeat):
                gauge.clear()
            try:
                for name in await self._workspaces.names():
                    await self._read(name)
                self._up.set(1)
            except HandsoffError:
                self._up.set(0)
            return generate_latest(self._registry)

    async def _read(self, name: str) -> None:
        relay = self._workspaces[name].relay
        with _unless_unreadable():
            self._measure(await relay.board(), me(relay))
            await relay.perform(self._count_events, name)

    def _measure(self, board: Board, person: set[str]) -> None:
        name, until = board.workspace, board.worker_until
        states = Tally(work.state for work in board.works)
        needs = Tally(need(work, person) for work in board.works)
        for state in _OPEN_STATES:
            self._works.labels(name, state).set(states[state])
        for cause in get_args(Need):
            self._needs.labels(name, cause).set(needs[cause])
        offers = [work.since for work in board.works if work.state == "offered"]
        self._oldest.labels(name).set((board.now - min(offers, default=board.now)).total_seconds())
        self._worker.labels(name).set(board.has_worker)
        self._heartbeat.labels(name).set(until.timestamp() if until else 0)
        # A series that is there from zero lets `rate` see its first observation.
        self._wait.labels(name)
        self._delay.labels(name)
        for act in stream.ACTS:
            self._events.labels(name, act)

    def _count_events(self, context: Context, name: str) -> Steps[None]:
        while True:
            cursor = self._cursors.get(name, "0-0")
            events, _ = yield from stream.read(context.store, cursor, blocking=False)
            for event in events:
                self._count(name, event)
                self._cursors[name] = event.id
            if len(events) < stream.BATCH:
                return

    def _count(self, name: str, event: Event) -> None:
        self._events.labels(name, event.act).inc()
        if event.act == "refusal":
            self._refusals.labels(name, event.code).inc()
        elif event.via in ("offer", "flip") and event.waited_ms is not None:
            self._wait.labels(name).observe(event.waited_ms / 1000)
        elif event.act == "drop" and event.due:
            self._delay.labels(name).observe((event.at - event.due).total_seconds())
