"""The rules of one work, as small as they can be said. Times are minutes."""

import itertools
from dataclasses import dataclass, field

# Every step of the clock is even and every length odd, so that the seconds that a run really
# takes never decide anything.
LEASE, EXPIRY = 9, 5

tickets = itertools.count()


@dataclass
class Model:
    owner: tuple
    deadline: int | None
    revisions: list
    state: str = "held"
    resumable: bool = False
    giver: tuple | None = None
    to: str | None = None
    expires: int | None = None
    status: str | None = None
    after: str | None = None
    priority: int = 0
    lost: bool = False
    from_pool: bool = False
    flipped: bool = False
    drops: int = 0
    releases: int = 0
    passes: list = field(default_factory=list)
    flagged: str | None = None
    late: list = field(default_factory=list)
    ticket: int = 0
    legs: int = 1

    def move(self, state):
        self.state, self.ticket, self.lost = state, next(tickets), False
        self.giver = self.to = self.expires = None

    def drop(self, lost=False):
        self.move("dropped")
        self.lost, self.drops = lost, self.drops + 1
        self.flagged = "drops" if self.drops >= 3 else self.flagged

    def give_back(self):
        self.move("held") if self.deadline else self.drop()

    def settle(self, now):
        while due := [t for t in (self.deadline, self.expires) if t and t <= now]:
            if min(due) == self.deadline:
                self.deadline, self.resumable = None, True
                if self.state == "held":
                    self.drop(lost=True)
            else:
                self.give_back()

    def why_not(self, who):
        if self.state == "closed":
            return "closed"
        return None if who == self.owner and (self.deadline or self.resumable) else "not_carrier"

    def carry_on(self, now):
        if not self.deadline:
            self.legs += 1
        if self.state == "dropped":
            self.move("held")
            self.drops -= 1
            self.unflag("drops")
        self.deadline, self.resumable = now + LEASE, False

    def unflag(self, *causes):
        self.flagged = None if self.flagged in causes else self.flagged

    def stop(self):
        self.deadline, self.resumable = None, False

    def start(self, who, now):
        by_flip = self.state == "offered" and self.flipped
        self.from_pool = not by_flip and (self.from_pool or self.state == "ready")
        self.move("held")
        self.owner, self.deadline, self.resumable = who, now + LEASE, False
        self.legs += 1
        self.unflag("drops", "unwanted")

    def pass_to(self, who, to, flipped):
        self.move("offered")
        self.flipped, limit = flipped, 6 if flipped else 4
        self.giver, self.to, self.drops, self.releases = who, to, 0, 0
        self.unflag("drops")
        if self.passes[-1:] != [(to, who[0])]:
            self.passes, self.flagged = [], None
        self.passes.append((who[0], to))
        self.flagged = "bouncing" if len(self.passes) >= limit else self.flagged

    def rest(self, state):
        self.stop()
        self.move(state)
        self.drops, self.releases, self.passes, self.flagged = 0, 0, [], None
