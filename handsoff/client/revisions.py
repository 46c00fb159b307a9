"""Turns a baton, or one part of one, into a checked revision and sends it."""

import time
from typing import Any, NamedTuple

import orjson

from handsoff.baton import Baton, Parts
from handsoff.store.place import Place
from handsoff.store.records import Body, Reply
from handsoff.store.steps import Steps
from handsoff.store.store import Store

# Each try loses only to a save that succeeded, so this many writers can add a part at once.
_TRIES = 50


class Prepared(NamedTuple):
    body: Body
    args: dict[str, Any]
    """What the Lua needs to know of the text, which it does not read."""

    @property
    def payload(self) -> bytes:
        return orjson.dumps(self.body.model_dump(exclude_defaults=True))


def as_baton(baton: Baton | str | bytes) -> Baton:
    return baton if isinstance(baton, Baton) else Baton.parse(baton)


def prepare(baton: Baton | str | bytes, place: Place | None = None) -> Prepared:
    baton = as_baton(baton)
    baton.check()
    facts: dict[str, object] = {"checked": True}
    if gap := baton.offer_gap():
        facts["gap"] = gap
    if baton.has_evidence():
        facts["evidence"] = True
    body = Body(text=baton.to_markdown(), warnings=tuple(baton.warnings()), place=place)
    return Prepared(body, {"baton": facts, "written_at": time.time_ns() // 1_000_000})


def send(
    store: Store, change: Prepared | Parts, place: Place | None = None, **args: Any
) -> Steps[tuple[Reply, Body | None]]:
    """Saves a whole baton, or parts on top of the current one. A refusal is in the reply."""
    if isinstance(change, Prepared):
        reply = yield from store.ask("save", change.payload, **change.args | args)
        return reply, change.body

    named = args.pop("if_rev", None)
    tries = 1 if named is not None else _TRIES
    while True:
        tries -= 1
        current = yield from store.ask("read/work", ref=args["ref"], current=True)
        if current.work is None:
            return current, None
        prepared = prepare(
            change.apply(current.revision.baton if current.revision else Baton()), place
        )
        start = {"if_rev": current.work.rev if named is None else named, "will_retry": tries > 0}
        reply, body = yield from send(store, prepared, place, **start, **args)
        if not reply.outcome.again:
            return reply, body
