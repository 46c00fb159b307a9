"""A work's history, read as legs and as the stretches of time that it spent in each state."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from handsoff.store.records import Event, State

MOVES = frozenset(
    {"open", "reopen", "catch", "claim", "resume", "undo", "offer", "flip", "withdraw", "decline"}
    | {"expire", "drop", "release", "done", "close"}
)
"""The acts that can start or end a stretch."""


@dataclass
class Leg:
    number: int
    handle: str
    via: str
    start: datetime
    waited_ms: int | None
    end: datetime | None = None
    outcome: str | None = None
    saves: int = 0


@dataclass
class Stretch:
    state: State
    handle: str | None
    """Who held the work, was offered it, or dropped it. Nobody, in the pool."""
    start: datetime
    why: str | None = None
    end: datetime | None = None


def _when(event: Event) -> datetime:
    """A deadline takes effect when it falls, however late it was recorded."""
    return event.due or event.at


def _outcome(event: Event) -> str:
    return {
        "catch": f"{'taken' if event.via == 'take' else 'caught'} by {event.by}",
        "flip": f"passed to {event.to}",
        "release": "released to the pool",
        "undo": "catch undone",
    }.get(event.act) or (event.status or event.reason or event.act)


def legs(events: Iterable[Event]) -> list[Leg]:
    found: dict[int | None, Leg] = {}
    for event in events:
        if ended := found.get(event.ended):
            ended.end, ended.outcome = _when(event), _outcome(event)
        if event.via and event.leg:
            found[event.leg] = Leg(event.leg, event.by, event.via, event.at, event.waited_ms)
        elif (leg := found.get(event.leg)) and event.act == "undo":
            leg.end = leg.outcome = None
        elif leg and event.act == "save":
            leg.saves += 1
    return list(found.values())


def _next_stretch(event: Event, past: list[Stretch], carrier: str | None) -> Stretch | None:
    at = max(_when(event), past[-1].start) if past else event.at
    match event.act:
        case "resume" if past[-1].state == "offered":
            return None
        case "offer" | "flip":
            return Stretch("offered", event.to, at, event.reason)
        case "withdraw" | "decline" | "expire":
            # If the giver's leg is over, a drop follows in the same instant.
            return Stretch("held", carrier, at, event.act)
        case "drop":
            return Stretch("dropped", carrier, at, event.reason)
        case "release":
            return Stretch("ready", None, at, event.reason)
        case "done" | "close":
            return Stretch("closed", None, at, event.status)
        case "undo":
            return replace(past[-2], start=at, end=None)
    return Stretch("held", event.by, at, event.via) if event.via and event.leg else None


def stretches(events: Iterable[Event]) -> list[Stretch]:
    found: list[Stretch] = []
    carrier = giver = None
    for event in events:
        if event.via and event.leg:
            carrier, giver = event.by, carrier
        elif event.act == "undo":
            carrier = giver
        if event.act in MOVES and (stretch := _next_stretch(event, found, carrier)):
            if found:
                found[-1].end = stretch.start
            found.append(stretch)
    # Work that is opened straight into the pool, or a court, was never really held.
    return [s for s in found if s.state != "held" or s.end != s.start]
