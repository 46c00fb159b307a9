"""Loads checked works into a workspace, in small steps that are each applied once."""

import hashlib
import marshal
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import orjson

from handsoff.errors import Conflict
from handsoff.store import packs
from handsoff.store.archive.export import Progress
from handsoff.store.steps import Steps
from handsoff.store.store import Store

# A step holds the server for a few milliseconds. Costs are roughly in microseconds.
_STEP_COST = 3000
_COSTS = {"work": 150, "links": 100, "notice": 40}
_OTHER_COST = 12
_BYTES_A_COST = 100
_SEARCH_BYTES_A_COST = 10
_NAMES_AT_ONCE = 1000


class Plan:
    """The steps of a restore, kept in a file until all of the export has been found sound."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.refs: dict[str, str] = {}
        """Each work's name, by its id."""
        self.counters: dict[str, int] = {}
        self._spool = spool
        self._hash = hashlib.sha256()
        self._spooled = 0
        self._items: list[dict[str, Any]] = []
        self._texts: list[bytes] = []
        self._cost = 0
        self._unpacked: list[bytes] = []
        self._current = b""
        self._linked: list[str] = []

    def add(self, kind: str, text: bytes = b"", /, **fields: object) -> None:
        self._items.append({"kind": kind, "size": len(text), **fields})
        self._texts.append(text)
        self._cost += _COSTS.get(kind, _OTHER_COST) + len(text) // _BYTES_A_COST
        if self._cost >= _STEP_COST:
            self._end_step()

    def add_revision(self, rev: int, text: bytes, *, current: bool) -> None:
        """Old revisions go in packed, so that the server never needs room for them raw."""
        if not current:
            self._unpacked.append(text)
        if self._unpacked and (current or len(self._unpacked) == packs.SPAN):
            first = packs.first_of(rev - current)
            self.add("part", packs.pack(self._unpacked), into="packs", number=first)
            self._unpacked = []
        if current:
            self._current = text
            self.add("part", text, into="revisions", number=rev)

    def add_work(self, record: dict[str, Any]) -> None:
        """After its parts."""
        self.refs[record["id"]] = record["ref"]
        if record.get("after"):
            self._linked.append(record["ref"])
        if record["state"] == "closed":
            self._cost += len(self._current) // _SEARCH_BYTES_A_COST
        self._current = b""
        self.add("work", orjson.dumps(record))

    def finish(self, counters: dict[str, int]) -> None:
        self.counters = counters
        for ref in self._linked:
            self.add("links", ref=ref)
        self._end_step()

    def _end_step(self) -> None:
        if self._items:
            step = orjson.dumps(self._items), b"".join(self._texts)
            self._hash.update(b"".join(step))
            marshal.dump(step, self._spool)
            self._spooled += 1
        self._items, self._texts, self._cost = [], [], 0

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()[:32]

    def __len__(self) -> int:
        return self._spooled + 1

    def __iter__(self) -> Iterator[tuple[bytes, bytes]]:
        yield orjson.dumps([{"kind": "counters", "size": 0, **self.counters}]), b""
        self._spool.seek(0)
        for _ in range(self._spooled):
            yield marshal.load(self._spool)


class Loaded(NamedTuple):
    resumed: bool
    left_out: tuple[str, ...]
    """Works whose names were taken while the restore ran."""


def load(store: Store, plan: Plan, progress: Progress, *, merge: bool) -> Steps[Loaded]:
    state = orjson.loads((yield from store.raw("restore", digest=plan.digest, step=0)))
    resumed = state["step"] > 0
    if state["step"] == len(plan):
        raise _refusal(store, "This export has been restored here already.", "has had all of it")
    if state["works"] and not resumed:
        yield from _require_room(store, plan, merge)
    for number, (items, body) in enumerate(plan, 1):
        if number > state["step"]:
            step = {"step": number, "steps": len(plan), "items": orjson.Fragment(items)}
            state = orjson.loads(
                (yield from store.raw("restore", body, digest=plan.digest, **step))
            )
            if number == 1:
                yield from store.register()
            progress("Restoring", number, len(plan))
    return Loaded(resumed, tuple(state.get("left_out", ())))


def unfinished(store: Store) -> Steps[int]:
    """How many restores have begun here and not ended."""
    states = yield from store.link.command("HVALS", store.key("restores"))
    return sum(state["step"] < state["steps"] for state in map(orjson.loads, states))


def _require_room(store: Store, plan: Plan, merge: bool) -> Steps[None]:
    ids, taken = list(plan.refs), []
    for start in range(0, len(ids), _NAMES_AT_ONCE):
        some = ids[start : start + _NAMES_AT_ONCE]
        numbers = yield from store.link.command("ZMSCORE", store.key("all"), *some)
        taken += [plan.refs[id] for id, number in zip(some, numbers, strict=True) if number]
    if taken:
        more = f" and {len(taken) - 3:,} more" * (len(taken) > 3)
        raise _refusal(store, "A restore never overwrites.", f"has {', '.join(taken[:3])}{more}")
    if not merge:
        raise _refusal(
            store,
            "This workspace is not empty.",
            "has other work",
            ", or add to this one with --merge",
        )


def _refusal(store: Store, message: str, has: str, or_else: str = "") -> Conflict:
    return Conflict(
        f"{message} Nothing was changed.",
        f"workspace {store.workspace} {has}",
        f"restore into a new workspace with -w NAME{or_else}",
        code="already_exists",
    )
