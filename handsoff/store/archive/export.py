"""Reads a whole workspace, a page at a time, while it is in use."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import orjson

import handsoff
from handsoff.errors import Conflict
from handsoff.store import frames, packs
from handsoff.store.archive.lines import about_work, line
from handsoff.store.scripts import FORMAT
from handsoff.store.steps import Local, Steps
from handsoff.store.store import Store

COUNTERS = ("works", "legs", "tickets")

Progress = Callable[[str, int, int], None]
"""Hears what is being done, how much of it is done, and out of how much (0 if unknown)."""


def quietly(doing: str, done: int, total: int) -> None:
    """The `Progress` of a caller who wants none."""


class _Output:
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self.lines = 0

    def put(self, lines: Iterator[bytes]) -> Steps[None]:
        yield Local(partial(self._put, lines))

    def _put(self, lines: Iterator[bytes]) -> None:
        if text := b"".join(lines):
            self.lines += text.count(b"\n")
            self._write(text)


def export(
    store: Store, write: Callable[[bytes], object], progress: Progress = quietly
) -> Steps[int]:
    """Calls `write` with whole lines. Returns the number of works."""
    output, works = _Output(write), 0
    page, parts = yield from _page(store, None)
    header = line(
        "handsoff-export",
        format=FORMAT,
        release=handsoff.__version__,
        workspace=store.workspace,
        at=page["now"],
    )
    yield from output.put(iter([header]))
    while True:
        about = page.get("about", ())
        yield from output.put(chain.from_iterable(map(_lines, about, parts)))
        works += sum(part["kind"] == "work" for part in about)
        progress("Exporting works", works, page["total"])
        if "at" not in page:
            break
        page, parts = yield from _page(store, page["at"])

    # After the works, so that no notice is missed and no counter is behind a record.
    for box in (yield from store.link.command("ZRANGE", store.key("boxes"), 0, -1)):
        yield from output.put((yield from _notices(store, box)))
    yield from output.put((yield from _handles(store)))
    values = yield from store.link.command("HMGET", store.key("meta"), *COUNTERS)
    counters = {name: int(value or 0) for name, value in zip(COUNTERS, values, strict=True)}
    yield from output.put(iter([line("end", counters=counters, lines=output.lines + 1)]))
    return works


def _page(store: Store, at: object) -> Steps[tuple[dict[str, Any], list[bytes]]]:
    page, parts = frames.split((yield from store.raw("read/export", span=packs.SPAN, at=at)))
    if ref := page.get("purged"):
        raise Conflict(
            f"{ref} was purged while it was being exported.",
            f"the export stops short, and has some of the text of {ref}",
            "delete it and export again",
        )
    return page, parts


def _lines(about: dict[str, Any], part: bytes) -> Iterator[bytes]:
    if "count" in about:
        stored = packs.unpack(part)[about["skip"] :][: about["count"]]
    else:
        stored = part.split(b"\n")
    return (about_work(about["kind"], about["ref"], json) for json in stored)


def _notices(store: Store, box: bytes) -> Steps[Iterator[bytes]]:
    entries = yield from store.link.command("XRANGE", box, "-", "+")
    handle, _, session = box.decode().removeprefix(store.key("handle_notices", "")).partition(":")
    to = {"handle": handle} | ({"session": session} if session else {})
    return (
        about_work("notice", orjson.loads(event)["ref"], event, **to, ticket=int(ticket))
        for _, (_, event, _, _, _, ticket) in entries
    )


def _handles(store: Store) -> Steps[Iterator[bytes]]:
    people = set((yield from store.link.command("SMEMBERS", store.key("people"))))
    seen = yield from store.link.command("ZRANGE", store.key("handles"), 0, -1, "WITHSCORES")
    return (
        line("handle", handle=handle.decode(), last_seen=int(at), person=handle in people)
        for handle, at in zip(seen[::2], seen[1::2], strict=True)
    )
