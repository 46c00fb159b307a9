"""What each line of an export must be. Strict, since the Lua trusts a record that it loads."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from handsoff.client.arguments import names
from handsoff.errors import HandsoffError


def _name(check: Callable[[str], str]) -> AfterValidator:
    def checked(name: str) -> str:
        try:
            if check(name) != name:
                raise ValueError("it must be in lower case")
        except HandsoffError as error:
            raise ValueError(error.detail) from None
        return name

    return AfterValidator(checked)


Ref = Annotated[str, _name(names.ref)]
Handle = Annotated[str, _name(names.handle)]
Session = Annotated[str, _name(names.session)]
Label = Annotated[str, _name(names.label)]
# Lua's JSON keeps 14 digits.
Whole = Annotated[int, Field(ge=0, lt=10**14)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="ignore", hide_input_in_errors=True)


class StoredWork(_Strict):
    """The fields of a record that go into a key or a sum. `Work` checks the rest."""

    id: str
    ref: Ref
    state: str
    number: Annotated[Whole, Field(ge=1)]
    rev: Whole
    leg: Whole
    ticket: Whole
    since: Whole
    heard_at: Whole
    lease_ms: Annotated[Whole, Field(ge=1)]
    last_carrier: Handle
    session: Session
    late_saves: Whole = 0
    attention: Whole = 0
    briefed: Whole = 0
    briefed_before: Whole = 0
    drops: Whole = 0
    passes: Whole = 0
    written_at: Whole = 0
    writer_base: Whole = 0
    grace_until: Whole = 0
    lease_expires_at: Whole = 0
    offer_expires_at: Whole = 0
    priority: Annotated[int, Field(gt=-(10**4), lt=10**4)] = 0
    carrier: Handle = ""
    offered_to: Handle = ""
    offered_by: Handle = ""
    terminal: str = ""
    superseded: list[str] = []
    participants: list[Handle] = []
    labels: list[Label] = []
    after: list[Ref] = []
    blocked_by: list[Ref] = []

    @model_validator(mode="after")
    def _fits_its_state(self) -> Self:
        if self.id != self.ref.lower():
            raise ValueError("`id` is not its name in lower case")
        may_have_leg = self.state in ("held", "offered")
        if bool(self.carrier) != bool(self.lease_expires_at) or (
            self.state == "held" if not self.carrier else not may_have_leg
        ):
            raise ValueError("`carrier` and `lease_expires_at` do not fit its state")
        offer = (self.offered_to, self.offered_by)
        if not all(offer) if self.state == "offered" else any((*offer, self.offer_expires_at)):
            raise ValueError("`offered_to` and `offered_by` do not fit its state")
        return self


class Header(_Strict):
    type: Literal["handsoff-export"]
    format: Annotated[int, Field(ge=1)]
    workspace: Annotated[str, _name(names.workspace)]


class Part(_Strict):
    type: Literal["work", "revision", "late", "event"]
    ref: Ref
    data: dict[str, Any]


class NoticeLine(_Strict):
    type: Literal["notice"]
    ref: Ref
    handle: Handle
    session: Session | None = None
    ticket: Whole
    data: dict[str, Any]


class HandleLine(_Strict):
    type: Literal["handle"]
    handle: Handle
    last_seen: Whole
    person: bool


class Counters(_Strict):
    works: Whole
    legs: Whole
    tickets: Whole


class End(_Strict):
    type: Literal["end"]
    counters: Counters
    lines: Whole


Line = Part | NoticeLine | HandleLine | End
LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="type")])
