"""What alerts keep in the server: how far each reader has got, and each webhook's queue."""

import time
from collections.abc import Iterable, Sequence
from datetime import timedelta

from pydantic import ValidationError

from handsoff.store import keys
from handsoff.store.records import Event, Record, Work
from handsoff.store.steps import Steps
from handsoff.store.store import Store
from handsoff.store.stream import position

QUEUE_LIFE = timedelta(days=7)

# An old date on the config file must not replay history.
_LONGEST_LOOK_BACK_SECONDS = 300
_PAGE = 200
_RECENT_EVENTS = 50


class AlertedWork(Work):
    lost: bool = False
    """It dropped by a lapse or a crash, and not on purpose."""


class _Works(Record):
    works: tuple[AlertedWork, ...]


def works(store: Store, refs: Iterable[str]) -> Steps[dict[str, AlertedWork]]:
    named, found = list(set(refs)), dict[str, AlertedWork]()
    for start in range(0, len(named), _PAGE):
        page = yield from store.raw("read/works", refs=named[start : start + _PAGE])
        found |= {work.ref: work for work in _Works.model_validate_json(page).works}
    return found


def people(store: Store) -> Steps[set[str]]:
    handles = yield from store.link.command("SMEMBERS", store.key("people"))
    return {handle.decode(errors="replace") for handle in handles}


def from_histories(store: Store, after: str, before: str) -> Steps[list[Event]]:
    """For a stretch that the stream has lost: the last events of the work that still waits."""
    events: list[Event] = []
    start: int | None = 0
    while start is not None:
        page = yield from store.call("read/board", start=start)
        start = page.outcome.next
        for work in page.works:
            if work.state in ("offered", "dropped") or work.flagged or work.overdue:
                history = store.key("history", work.ref.lower())
                last = yield from store.link.command("LRANGE", history, -_RECENT_EVENTS, -1)
                events += map(Event.model_validate_json, last)
    lost = [event for event in events if position(after) < position(event.id) < position(before)]
    return sorted(lost, key=lambda event: position(event.id))


def cursor(store: Store, reader: str) -> Steps[str | None]:
    stored = yield from store.link.command("HGET", store.key("cursors"), reader)
    return stored.decode() if stored else None


def set_cursor(store: Store, reader: str, id: str) -> Steps[None]:
    yield from store.link.command("HSET", store.key("cursors"), reader, id)


def webhook_cursor(store: Store, webhook: str, saved_at: float) -> Steps[str]:
    """In a workspace that is new to it, a webhook starts from when it was set up.

    If no worker has seen it before, that is `saved_at`, on this machine's clock.
    """
    if stored := (yield from cursor(store, f"webhook:{webhook}")):
        return stored
    if known := (yield from store.link.command("HGET", keys.WEBHOOKS, webhook)):
        return f"{int(known)}-0"
    seconds, microseconds = yield from store.link.command("TIME")
    # Taken after the server's time, so that a slow answer moves the start earlier, never later.
    age = min(max(0, time.time() - saved_at), _LONGEST_LOOK_BACK_SECONDS)
    set_up_at = int((int(seconds) + int(microseconds) / 1e6 - age) * 1000) - 1
    yield from store.link.command("HSET", keys.WEBHOOKS, webhook, set_up_at)
    return f"{set_up_at}-0"


def queue(store: Store, webhook: str, events: Sequence[Event], up_to: str) -> Steps[None]:
    yield from store.ask(
        "queue_alerts",
        webhook=webhook,
        reader=f"webhook:{webhook}",
        cursor=up_to,
        alerts=[{"id": e.id, "event": e.model_dump_json(exclude_none=True)} for e in events],
        life_ms=QUEUE_LIFE // timedelta(milliseconds=1),
    )


def queued(
    store: Store, webhook: str, most: int, after: bytes = b"0"
) -> Steps[dict[bytes, Event | None]]:
    """The queue's entries after a place, by their places. None is one that cannot be read."""
    key = store.key("deliveries", webhook)
    oldest = yield from store.link.command("XRANGE", key, b"(" + after, "+", "COUNT", most)
    entries: dict[bytes, Event | None] = {}
    for place, fields in oldest:
        try:
            entries[place] = Event.model_validate_json(fields[1])
        except ValidationError:
            entries[place] = None
    return entries


def unqueue(store: Store, webhook: str, places: Sequence[bytes]) -> Steps[None]:
    if places:
        yield from store.link.command("XDEL", store.key("deliveries", webhook), *places)


def webhooks(store: Store) -> Steps[list[str]]:
    """Those that have read this workspace's events."""
    readers = yield from store.link.command("HKEYS", store.key("cursors"))
    named = (reader.decode().partition(":") for reader in readers)
    return sorted(name for kind, _, name in named if kind == "webhook")


def set_failure(store: Store, webhook: str, why: str, seconds: int) -> Steps[None]:
    """It expires, so that a webhook which is taken out of the config is not reported for ever."""
    yield from store.link.command("SET", store.key("webhook_failure", webhook), why, "EX", seconds)


def clear_failure(store: Store, webhook: str) -> Steps[None]:
    yield from store.link.command("DEL", store.key("webhook_failure", webhook))


def failure(store: Store, webhook: str) -> Steps[str | None]:
    why = yield from store.link.command("GET", store.key("webhook_failure", webhook))
    return why.decode(errors="replace") if why else None
