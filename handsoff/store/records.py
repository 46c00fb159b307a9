"""What the scripts answer with, as models. Times come as milliseconds on Redis's clock."""

from datetime import datetime
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from handsoff.baton import Baton
from handsoff.store.place import Place

State = Literal["held", "offered", "ready", "dropped", "closed"]
Status = Literal["done", "merged", "cancelled"]
Phase = Literal["planning", "in-progress", "in-review"]


class Record(BaseModel):
    # A later release may add fields without changing the format.
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


class Work(Record):
    """A piece of work as it stands, with any lapsed lease or expired offer settled."""

    ref: str
    number: int
    title: str
    state: State
    since: datetime
    """When it entered this state."""
    rev: int
    """0 until the first baton is saved."""
    saved_at: datetime | None = None
    saved_by: str | None = None
    late_saves: int = 0
    opened_at: datetime
    opened_by: str

    carrier: str | None = None
    """The handle whose leg is live. On offered work, that is the giver."""
    last_carrier: str
    session: str
    leg: int
    """The live leg, or else the last one."""
    via: str
    previous: str | None = None
    """Whom the last leg got the work from."""
    handover: str | None = None
    """The reason given when it did."""
    message: str | None = None
    """What the last flip or reopen said, until a newer baton is saved."""
    message_by: str | None = None
    lease_ms: int
    lease_expires_at: datetime | None = None
    heard_at: datetime
    """The carrier's last sign of life, background renewals aside."""
    end_reason: str | None = None

    offered_to: str | None = None
    offered_by: str | None = None
    offer_kind: Literal["offer", "flip"] | None = None
    offer_reason: str | None = None
    offer_expires_at: datetime | None = None
    reserved_for: str | None = None

    drops: int = 0
    """How many times running it has dropped."""
    drop_reason: str | None = None
    lapsed_in_gap: bool = False
    """The lease lapsed over a restart or a sleep, so its carrier may well be alive."""
    grace_until: datetime | None = None
    """After such a lapse, no waiter takes the work before this."""
    flagged: Literal["drops", "bouncing", "stalled", "unwanted"] | None = None
    passes: int = 0
    """Between the same two handles, since the last revision."""
    overdue: bool = False

    priority: int = 0
    labels: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    blocked_by: tuple[str, ...] = ()
    cancelled_after: tuple[str, ...] = ()
    participants: tuple[str, ...] = ()
    phase: Phase | None = None
    github: str | None = None

    status: Status | None = None
    evidence: str | None = None

    def standing(self, handle: str = "") -> str:
        """Who has the work, in words that follow "is"."""
        if self.state == "held":
            namesake = f" in session {self.session}" if self.carrier == handle else ""
            return f"held by {self.carrier}{namesake} (leg {self.leg})"
        if self.state == "offered":
            return f"offered to {self.offered_to} by {self.offered_by}"
        if self.state == "dropped":
            return f"dropped, last carried by {self.last_carrier}"
        return "ready in the pool" if self.state == "ready" else f"closed as {self.status}"


class Event(Record):
    """One act on a work. Fields that do not apply to the act are absent."""

    id: str = Field(description="Position in the workspace's stream; `watch --since` takes it.")
    at: datetime
    ref: str
    act: str = Field(description="open, save, offer, catch, drop, end, refusal and so on.")
    by: str = Field(description="The handle that acted, or whose time ran out.")
    state: State | None = Field(None, description="The work's state afterwards.")
    rev: int | None = None
    leg: int | None = Field(None, description="The leg that the act started or belongs to.")
    ended: int | None = Field(None, description="The leg that the act ended.")
    via: str | None = Field(None, description="How a leg started.")
    session: str | None = Field(None, description="The session that started a leg.")
    previous: str | None = Field(None, description="Whom the work was caught from.")
    to: str | None = None
    all: bool | None = Field(None, description="The note went to every handle.")
    title: str | None = None
    reason: str | None = None
    text: str | None = Field(None, description="A note, or the evidence for `done`.")
    phase: Phase | None = None
    status: Status | None = None
    waited_ms: int | None = Field(None, description="How long the work lay before this catch.")
    due: datetime | None = Field(None, description="The deadline that passed.")
    grace: bool | None = Field(None, description="The lease lapsed over a restart or a sleep.")
    late: int | None = Field(None, description="The number of a late save.")
    refused: str | None = Field(None, description="The act that was refused.")
    code: str | None = Field(None, description="Why it was refused.")
    rule: str | None = Field(None, description="The content check that refused it.")
    detail: str | None = None


class Body(Record):
    """What a client stores as a revision. The Lua never looks inside."""

    text: str
    warnings: tuple[str, ...] = ()
    place: Place | None = None


class Revision(Record):
    rev: int
    at: datetime
    by: str
    body: Body

    @cached_property
    def baton(self) -> Baton:
        return Baton.from_stored(self.body.text)


class Notice(Record):
    """An event that its reader has not been shown: a note, a returned offer, a lost leg."""

    box: Literal["handle", "carrier"]
    id: str
    event: Event


class Presence(Record):
    handle: str
    last_seen: datetime
    waiting: bool
    person: bool


class Hit(Record):
    work: Work
    revision: Revision | None


class Outcome(Record):
    refused: str | None = None
    detail: str = ""
    late: int | None = None
    rev: int = 0
    leg: int = 0
    token: str = ""
    resumed: bool = False
    brief: bool = False
    again: bool = False
    first: int = 0
    last: int = 0
    has_notices: bool = False
    undone: bool = False
    to: str | None = None
    receiver_waiting: bool = False
    receiver_seen_at: datetime | None = None
    freed: tuple[str, ...] = ()
    count: int = 0
    next: int | None = None
    cursor: str = "0-0"
    cursors: dict[str, str] | None = None
    block_ms: int = 0
    unsettled: bool = False
    worker_until: datetime | None = None


class Reply(Record):
    now: int = 0
    outcome: Outcome
    work: Work | None = None
    revision: Revision | None = None
    events: tuple[Event, ...] = ()
    works: tuple[Work, ...] = ()
    court: tuple[Work, ...] = ()
    notices: tuple[Notice, ...] = ()
    handles: tuple[Presence, ...] = ()
    hits: tuple[Hit, ...] = ()

    @property
    def the_work(self) -> Work:
        assert self.work, "every accepted act on a work answers with its record"
        return self.work
