"""The busy demo's carriers. Each is a generator that acts through the SDK and yields the seconds
that its next piece of work takes, so the same code plays the past quickly and the present live.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress

from handsoff.client.leg import Leg
from handsoff.client.relay import Relay
from handsoff.client.who.identity import Identity
from handsoff.demo.busy.backlog import SUBJECTS, backlog, baton
from handsoff.errors import StateRefused

WORKSPACE = "storefront"
PERSON = "owner"
OPEN_WORKS = 200
MINUTE = 60

Shift = Iterator[float]
Mishap = Callable[["Carrier", Leg], Shift]


def relay_of(handle: str) -> Relay:
    return Relay(WORKSPACE, who=Identity(handle, f"demo:{handle}", None, PERSON, "given"))


class Carrier(ABC):
    def __init__(self, handle: str) -> None:
        self.handle = handle
        self.team = handle.partition("-")[0]
        self.relay = relay_of(handle)
        self.chance = random.Random(handle)
        self.patience = 0.0
        """Seconds to block for work. In the past, where time is skipped, none."""
        self.mishap: Mishap | None = None
        """What happens to its next leg in place of the usual."""

    def minutes(self, least: float, most: float) -> float:
        return self.chance.uniform(least, most) * MINUTE

    def shift(self) -> Shift:
        yield self.chance.uniform(0, 4 * MINUTE)
        while True:
            leg = self.find_work()
            if leg is None:
                yield 0 if self.patience else 20
                continue
            mishap, self.mishap = self.mishap, None
            # A person may take the work away at any moment.
            with suppress(StateRefused):
                yield from mishap(self, leg) if mishap else self.carry(leg)
            yield self.minutes(0.1, 0.5)

    def find_work(self) -> Leg | None:
        return self.relay.catch_next(self.patience, lease="15m")

    @abstractmethod
    def carry(self, leg: Leg) -> Shift:
        """Does this role's part of the work, and passes it on."""

    def save(self, leg: Leg) -> None:
        leg.save(baton(leg.ref, leg.work.title, leg.rev))


class Builder(Carrier):
    def find_work(self) -> Leg | None:
        return self.relay.catch_next(self.patience, label=self.team, lease="15m")

    def carry(self, leg: Leg) -> Shift:
        for _ in range(3 if leg.rev < 3 else 1):
            yield self.minutes(2.5, 7.5)
            self.save(leg)
            if not leg.work.github and self.chance.random() < 0.25:
                number = 400 + leg.work.number
                self.relay.anchor(leg.ref, f"pr/example/storefront/{number}")
        leg.offer(f"{self.team}-review")


class Reviewer(Carrier):
    def carry(self, leg: Leg) -> Shift:
        yield self.minutes(1.4, 2.6)
        if leg.work.previous and leg.rev == 4 and self.chance.random() < 0.06:
            leg.flip(leg.work.previous, "The timeout path has no test.", phase="in-progress")
        else:
            leg.flip(f"{self.team}-test", "Reads well. Run it on staging.", phase="in-review")


class Tester(Carrier):
    def carry(self, leg: Leg) -> Shift:
        yield self.minutes(1.2, 2.8)
        leg.done("The suite passes on staging.")


def plan(planner: Relay) -> Shift:
    """Keeps the pool full."""
    backlogs = {team: backlog(team) for team in SUBJECTS}
    while True:
        works = planner.status()
        for team, tasks in backlogs.items():
            have = sum(team in work.labels for work in works)
            for _ in range(OPEN_WORKS // len(SUBJECTS) - have):
                ref, title = next(tasks)
                first = baton(ref, title, 0)
                planner.open(ref, title=title, baton=first, ready=True, labels=[team])
        yield 2 * MINUTE


def teams() -> dict[str, Carrier]:
    """Four teams of seven. With the planner and the person, that makes thirty handles."""
    carriers: list[Carrier] = []
    for team in SUBJECTS:
        carriers += [Builder(f"{team}-build-{number}") for number in range(1, 6)]
        carriers += [Reviewer(f"{team}-review"), Tester(f"{team}-test")]
    return {carrier.handle: carrier for carrier in carriers}
