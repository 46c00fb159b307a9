"""Which events are news to a person."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from handsoff.client.alerts import Kind
from handsoff.store import alerts, stream
from handsoff.store.alerts import AlertedWork
from handsoff.store.records import Event
from handsoff.store.steps import Steps
from handsoff.store.store import Store

LINGER_SECONDS = 0.5
"""A reader rests this long between reads, so that a run of saves costs it a few large ones."""

EVENTS_PER_CURSOR = 1000
"""Storing a cursor syncs the disk, so with no news it is stored only this often."""

_KINDS: dict[str, Kind] = {
    "offer": "offered",
    "flip": "offered",
    "drop": "dropped",
    "flag": "flagged",
    "overdue": "overdue",
}


class Alert(NamedTuple):
    workspace: str
    event: Event
    work: AlertedWork
    """As it stands now, which may be later than the event."""

    @property
    def kind(self) -> Kind:
        return _KINDS[self.event.act]

    @property
    def stands(self) -> bool:
        """Whether the work still waits as the event left it."""
        event, work = self.event, self.work
        return {
            "offered": work.offered_to == event.to and work.since <= event.at,
            "dropped": work.state == "dropped" and work.since <= event.at,
            "flagged": bool(work.flagged) and work.state != "closed",
            "overdue": work.overdue and work.since <= event.at,
        }[self.kind]


class Page(NamedTuple):
    """A batch of the stream, less all that could be news to nobody."""

    events: list[Event]
    up_to: str
    length: int

    @property
    def is_last(self) -> bool:
        return self.length < stream.BATCH


def read(store: Store, after: str, *, blocking: bool = False) -> Steps[Page]:
    batch = yield from stream.read(store, after, blocking=blocking)
    if not batch.events:
        return Page([], after, 0)
    events = batch.events
    if batch.trimmed:
        events = (yield from alerts.from_histories(store, after, events[0].id)) + events
    # A lapse that its carrier's own next write found and mended never left the work lying.
    mended = {(event.ref, event.at) for event in events if event.act == "resume"}
    wanted = [
        event
        for event in events
        if event.act in _KINDS and not (event.state == "held" and (event.ref, event.at) in mended)
    ]
    return Page(wanted, events[-1].id, len(batch.events))


def with_works(store: Store, events: Collection[Event]) -> Steps[list[Alert]]:
    """Leaves out work that has been purged, even if its name is in use again."""
    works = yield from alerts.works(store, (event.ref for event in events))
    return [
        Alert(store.workspace, event, works[event.ref])
        for event in events
        if event.act in _KINDS and event.ref in works and works[event.ref].opened_at <= event.at
    ]


def for_people(
    store: Store,
    events: Iterable[Event],
    kinds: Collection[Kind],
    person: str,
    handles: Collection[str] = (),
) -> Steps[list[Alert]]:
    """The news for `handles`, or with none for `person` and the workspace's other people."""
    events = [event for event in events if _KINDS[event.act] in kinds]
    if not events:
        return []
    hearers = set(handles) or {person, *(yield from alerts.people(store))}
    events = [
        event
        for event in events
        if _KINDS[event.act] != "offered" or (event.to in hearers and event.to != event.by)
    ]
    found = yield from with_works(store, events)
    return [alert for alert in found if not (_is_deliberate(alert) and hearers == {alert.event.by})]


def _is_deliberate(alert: Alert) -> bool:
    """A drop names the handle whose time ran out or whose process died, as well as who let go."""
    ran_out = alert.event.due or alert.event.reason == "offer expired"
    return alert.kind == "dropped" and not ran_out and not alert.work.lost
