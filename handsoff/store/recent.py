"""Reads the end of the workspace's event stream, backwards."""

from handsoff.store.records import Event
from handsoff.store.steps import Command, Steps
from handsoff.store.store import Store


def events(store: Store, up_to: str, count: int) -> Steps[list[Event]]:
    """The last `count` events up to and with the id, the oldest first."""
    command = Command(("XREVRANGE", store.key("events"), up_to, "-", "COUNT", count))
    entries = yield from store.link.send(command)
    return [
        Event.model_validate_json(b'{"id":"' + id + b'",' + fields[1][1:])
        for id, fields in reversed(entries)
    ]
