"""Reads the workspace's event stream."""

from typing import NamedTuple

from pydantic import ValidationError

from handsoff.store.records import Event
from handsoff.store.steps import LONGEST_BLOCK_MS, Command, Steps
from handsoff.store.store import Store

ACTS = (
    *("open", "save", "renew", "resume", "end", "drop", "late_save", "refusal"),
    *("offer", "withdraw", "decline", "expire", "flip", "catch", "claim", "undo", "release"),
    *("done", "close", "reopen", "unblock", "rename", "anchor", "amend", "note"),
    *("flag", "overdue", "verify", "purge"),
)

BATCH = 1000


class Batch(NamedTuple):
    events: list[Event]
    trimmed: bool
    """Events between the cursor and these were trimmed from the stream."""


def last_id(store: Store) -> Steps[str]:
    newest = yield from store.link.command("XREVRANGE", store.key("events"), "+", "-", "COUNT", 1)
    return str(newest[0][0].decode()) if newest else "0-0"


def read(store: Store, after: str, *, blocking: bool) -> Steps[Batch]:
    # No script runs here to refuse a newer format. A reader's first read does not block.
    if not blocking:
        yield from stored_format(store)
    block = ("BLOCK", LONGEST_BLOCK_MS) if blocking else ()
    command = Command(
        ("XREAD", "COUNT", BATCH, *block, "STREAMS", store.key("events"), after), blocking
    )
    reply = yield from store.link.send(command)
    entries = reply[0][1] if reply else []
    try:
        events = _events(entries)
    except ValidationError:
        yield from stored_format(store)
        raise
    # A trimmed stream is far longer than a batch, unless a purge has shortened it since.
    may_be_trimmed = len(events) == BATCH or any(event.act == "purge" for event in events)
    return Batch(events, may_be_trimmed and (yield from _was_trimmed_past(store, after)))


def recent(store: Store, up_to: str, count: int) -> Steps[list[Event]]:
    """The last `count` events up to and with the id, the oldest first."""
    entries = yield from store.link.command(
        "XREVRANGE", store.key("events"), up_to, "-", "COUNT", count
    )
    return _events(entries[::-1])


def _events(entries: list[tuple[bytes, list[bytes]]]) -> list[Event]:
    with_ids = (b'{"id":"' + id + b'",' + fields[1][1:] for id, fields in entries)
    return [Event.model_validate_json(json) for json in with_ids]


def stored_format(store: Store) -> Steps[int]:
    """0 for a workspace that nothing has been written to. A newer format is refused."""
    return (yield from store.call("read/format")).outcome.count


def _was_trimmed_past(store: Store, after: str) -> Steps[bool]:
    fields = yield from store.link.command("XINFO STREAM", store.key("events"))
    info = dict(zip(fields[::2], fields[1::2], strict=True))
    if info[b"entries-added"] > info[b"length"]:
        whole_from = info[b"first-entry"][0]
    else:
        # A purge writes the stream afresh, and notes here what had been trimmed by then.
        whole_from = yield from store.link.command("HGET", store.key("meta"), "trimmed_before")
    return bool(whole_from) and position(after) < position(whole_from.decode())


def position(id: str) -> tuple[int, ...]:
    return tuple(map(int, id.split("-")))
