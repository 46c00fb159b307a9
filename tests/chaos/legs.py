"""Reads a work's log as a series of turns, by rules that owe nothing to the product's own."""

from typing import NamedTuple

STARTS = {"open", "reopen", "catch", "claim"}
GRACE_MS = 60_000


def ms(moment):
    return round(moment.timestamp() * 1000)


class Standing(NamedTuple):
    turn: int | None = None
    """The first leg of the last carrier's turn. A resume starts a new leg in the same turn."""
    session: str | None = None
    live: int | None = None
    may_write: bool = False
    offered_to: str | None = None


def standings(events):
    """Each event, with how the work stood just before it."""
    standing, undone = Standing(), []
    for event in events:
        yield event, standing
        if event.act in STARTS:
            undone.append(standing)
            standing = Standing(event.leg, event.session, event.leg, may_write=True)
        elif event.act == "undo":
            standing = undone.pop()
        elif event.act == "resume":
            standing = standing._replace(live=event.leg)
        elif event.ended:
            # After a lapse or a crash the carrier may go on, until someone else catches the work.
            by_accident = event.reason in ("lease lapsed", "crash")
            standing = standing._replace(live=None, may_write=by_accident)
        if event.act in ("offer", "flip"):
            standing = standing._replace(offered_to=event.to)
        elif event.act in ("withdraw", "decline", "expire", "release", "done"):
            standing = standing._replace(offered_to=None)
        if event.act in ("flip", "release", "done"):
            standing = standing._replace(may_write=False)


class Turn(NamedTuple):
    start: object
    superseded_at: float


def turns(events):
    starts = [event for event in events if event.act in STARTS]
    ends = [*(ms(event.at) for event in starts[1:]), float("inf")]
    return map(Turn, starts, ends)


class Opening(NamedTuple):
    """A time in which a waiter should have been given the work."""

    ref: str
    kind: str
    """offer, drop, lapse or pool."""
    handle: str | None
    """The receiver of an offer, or the carrier that lapsed."""
    since: float
    until: float = float("inf")
    due: float | None = None

    def suits(self, wait):
        if self.kind == "offer":
            return wait.handle == self.handle
        if self.kind == "pool":
            return wait.ready
        return wait.drops or (self.kind == "lapse" and wait.handle == self.handle)


_MOVES = {"resume", "withdraw", "decline", "expire", "done", "flag", "undo"} | STARTS


def openings(events):
    """Leaves out flagged work, offers to oneself and the grace, when no waiter is to be woken."""
    current, bouncing = None, False
    for event in events:
        at, new = ms(event.at), None
        if event.act in ("offer", "flip") and event.to != event.by:
            new = Opening(event.ref, "offer", event.to, at)
        elif event.act == "release":
            new = Opening(event.ref, "pool", None, at)
        elif event.act == "drop" and event.due and not event.grace:
            new = Opening(event.ref, "lapse", event.by, at, due=ms(event.due))
        elif event.act == "drop":
            new = Opening(event.ref, "drop", None, at + GRACE_MS * bool(event.grace))
        elif event.act not in _MOVES | {"offer", "flip"}:
            bouncing &= event.act != "save"
            continue
        if event.act == "resume" and current and current.kind == "offer":
            continue
        if current:
            yield current._replace(until=ms(event.due or event.at))
        bouncing |= event.act == "flag" and event.reason == "bouncing"
        current = None if bouncing else new
    if current:
        yield current
