"""What the SDK's calls return."""

from datetime import UTC, datetime

from pydantic import Field

from handsoff.baton import Baton
from handsoff.store.records import Event, Notice, Record, Reply, Revision, Work


def moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


class Saved(Record):
    work: Work
    rev: int
    leg: int
    resumed: bool
    """The lease had lapsed, and this write started a new leg."""
    warnings: tuple[str, ...]
    caveat: str | None
    """Set if the server is not configured to have the revision on disk by now."""
    has_notices: bool = Field(exclude=True)


class Receiver(Record):
    """Whether the handle that something was sent to is likely to hear of it."""

    handle: str
    waiting: bool
    last_seen: datetime | None
    now: datetime = Field(exclude=True)

    @classmethod
    def of(cls, reply: Reply, handle: str | None) -> "Receiver | None":
        if handle is None:
            return None
        waiting, seen = reply.outcome.receiver_waiting, reply.outcome.receiver_seen_at
        return cls(handle=handle, waiting=waiting, last_seen=seen, now=moment(reply.now))


class Passed(Record):
    """An offer or a flip."""

    work: Work
    rev: int
    leg: int
    receiver: Receiver | None
    caveat: str | None = None


class Brief(Record):
    """The start of a leg: all that its carrier is told."""

    work: Work
    leg: int
    revision: Revision | None
    attention: tuple[Event, ...]
    """Refusals, late saves, notes and flags since the last catch, the oldest first."""
    omitted: int
    """How many older ones are only in the log."""
    again: bool
    """The session held the work already."""
    receiver: Receiver | None
    """Set if the work was opened straight into another handle's court."""
    caveat: str | None = None
    now: datetime = Field(exclude=True)
    rev: int = Field(exclude=True)
    token: str = Field(exclude=True, repr=False)

    @classmethod
    def of(
        cls, reply: Reply, revision: Revision | None = None, caveat: str | None = None
    ) -> "Brief":
        outcome = reply.outcome
        return cls(
            work=reply.the_work,
            leg=outcome.leg,
            revision=revision or reply.revision,
            attention=reply.events,
            omitted=outcome.last - outcome.first - len(reply.events),
            again=outcome.again,
            receiver=Receiver.of(reply, reply.the_work.offered_to),
            caveat=caveat,
            now=moment(reply.now),
            rev=outcome.rev,
            token=outcome.token,
        )

    @property
    def baton(self) -> Baton:
        return self.revision.baton if self.revision else Baton()


class Wake(Record):
    """What ended a wait: work that is there to catch, or was caught; notices; or both."""

    work: Work | None
    brief: Brief | None
    notices: tuple[Notice, ...]


class CheckIn(Record):
    legs: tuple[Work, ...]
    """What the session holds, has offered, or lost to a lapse and could carry on with."""
    court: tuple[Work, ...]
    """The oldest offers to this handle."""
    in_court: int
    notices: tuple[Notice, ...]
    now: datetime


class Closed(Record):
    work: Work
    done_when: str
    evidence: str
    freed: tuple[str, ...]
    """The works that were waiting for this one and are now in the pool."""


class Noted(Record):
    work: Work
    told: int
    receiver: Receiver | None


class Board(Record):
    workspace: str
    works: tuple[Work, ...]
    now: datetime
    cursor: str
    """Watch from here to miss no change after this reading."""
    worker_until: datetime | None
    """When a worker is next due to have reported in."""

    @property
    def has_worker(self) -> bool:
        return bool(self.worker_until and self.worker_until >= self.now)
