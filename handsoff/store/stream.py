"""Reads the workspace's event stream."""

from typing import NamedTuple

from handsoff.store.records import Event
from handsoff.store.steps import LONGEST_BLOCK_MS, Command, Steps
from handsoff.store.store import Store

ACTS = (
    *("open", "save", "renew", "resume", "end", "drop", "late_save", "refusal"),
    *("offer", "withdraw", "decline", "expire", "flip", "catch", "claim", "undo", "release"),
    *("done", "close", "reopen", "unblock", "rename", "anchor", "amend", "note"),
    *("flag", "overdue", "purge"),
)

BATCH = 1000


class Batch(NamedTuple):
    events: list[Event]
    trimmed: bool
    """Events between the cursor and these were trimmed from the stream."""


def last_id(store: Store) -> Steps[str]:
    newest = yield from store.link.send(
        Command(("XREVRANGE", store.key("events"), "+", "-", "COUNT", 1))
    )
    return str(newest[0][0].decode()) if newest else "0-0"


def read(store: Store, after: str, *, blocking: bool) -> Steps[Batch]:
    block = ("BLOCK", LONGEST_BLOCK_MS) if blocking else ()
    command = Command(
        ("XREAD", "COUNT", BATCH, *block, "STREAMS", store.key("events"), after), blocking
    )
    reply = yield from store.link.send(command)
    entries = reply[0][1] if reply else []
    events = [
        Event.model_validate_json(b'{"id":"' + id + b'",' + fields[1][1:]) for id, fields in entries
    ]
    # A trimmed stream is far longer than a batch, so only a full batch can start past the cursor.
    trimmed = len(events) == BATCH and (yield from _was_trimmed_past(store, after))
    return Batch(events, trimmed)


def _was_trimmed_past(store: Store, after: str) -> Steps[bool]:
    fields = yield from store.link.send(Command(("XINFO STREAM", store.key("events"))))
    info = dict(zip(fields[::2], fields[1::2], strict=True))
    first = info[b"first-entry"][0].decode()
    return bool(info[b"entries-added"] > info[b"length"] and _position(after) < _position(first))


def _position(id: str) -> tuple[int, ...]:
    return tuple(map(int, id.split("-")))
