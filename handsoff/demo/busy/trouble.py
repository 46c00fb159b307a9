"""What goes wrong in the busy demo, and when."""

from collections.abc import Mapping

from handsoff.client.leg import Leg
from handsoff.client.relay import Relay
from handsoff.demo.busy.carriers import MINUTE, PERSON, Carrier, Mishap, Shift


def _asks(question: str) -> Mishap:
    def mishap(carrier: Carrier, leg: Leg) -> Shift:
        yield carrier.minutes(3, 5)
        carrier.save(leg)
        leg.flip(PERSON, question)

    return mishap


def _goes_away(carrier: Carrier, leg: Leg) -> Shift:
    yield from carrier.carry(leg)
    yield 36 * MINUTE


def _hits_its_limit(carrier: Carrier, leg: Leg) -> Shift:
    yield carrier.minutes(4, 6)
    carrier.save(leg)
    leg.end("usage limit reached")
    yield 30 * MINUTE


def _keeps_crashing(carrier: Carrier, leg: Leg) -> Shift:
    for attempt in range(3):
        if attempt:
            leg = carrier.relay.catch(leg.ref)
        yield carrier.minutes(3, 4)
        leg.end("killed: out of memory", how="exit")
        yield carrier.minutes(1.5, 2.5)


def _freezes(rescuer: Relay) -> Mishap:
    """Its lease lapses, a colleague is given the work, and its own next save comes too late."""

    def mishap(carrier: Carrier, leg: Leg) -> Shift:
        leg.renew("6m")
        yield 15 * MINUTE
        why = f"{carrier.handle} went silent. Please take over."
        rescuer.flip(leg.ref, f"{carrier.team}-build-1", why, take=True)
        yield 14 * MINUTE
        rescuer.note(leg.ref, "Keep the old response shape: two mobile releases still read it.")
        carrier.save(leg)

    return mishap


def trouble(carriers: Mapping[str, Carrier], person: Relay) -> Shift:
    """Minutes count from the start of the demo's past."""
    script: list[tuple[float, str, Mishap]] = [
        (14, "api-build-4", _freezes(person)),
        (30, "ops-build-2", _keeps_crashing),
        (44, "web-build-3", _hits_its_limit),
        (50, "api-build-2", _asks("Should a partial refund reopen the order?")),
        (53, "data-review", _goes_away),
        (58, "web-build-5", _asks("Is it safe to drop Safari 15?")),
    ]
    elapsed = 0.0
    for minute, handle, mishap in script:
        yield (minute - elapsed) * MINUTE
        carriers[handle].mishap, elapsed = mishap, minute
