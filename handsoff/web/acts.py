"""What a person does from the page. All but a note take the work from its carrier, who is told."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from handsoff.client.relay import AsyncRelay
from handsoff.client.results import Receiver
from handsoff.errors import Unreachable
from handsoff.views import receipts
from handsoff.views.phrases import count, stamp


def _will_it_hear(receiver: Receiver) -> str:
    """As the CLI tells it, less the exact time, which is for programs."""
    return receipts.receiver(receiver).replace(f" ({stamp(receiver.last_seen)})", "")


class _Act(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ref: str


class Note(_Act):
    act: Literal["note"]
    text: str
    to: str | None = None
    all: bool = False

    async def run(self, relay: AsyncRelay) -> str:
        noted = await relay.note(self.ref, self.text, to=self.to or None, all=self.all)
        if noted.receiver:
            return f"Note sent to {noted.receiver.handle}. {_will_it_hear(noted.receiver)}"
        if noted.told:
            return f"Note sent to {count(noted.told, 'handle')}."
        return "Note kept for whoever takes the work next."


class _Takeover(_Act):
    reason: str = ""
    leg: int | None = None
    """The leg that the person saw. A dialog can stay open while the work changes hands."""


class Reassign(_Takeover):
    act: Literal["reassign"]
    to: str

    async def run(self, relay: AsyncRelay) -> str:
        passed = await relay.flip(self.ref, self.to, self.reason, take=True, if_leg=self.leg)
        said = f"{passed.work.ref} is offered to {passed.work.offered_to}."
        return f"{said} {_will_it_hear(passed.receiver)}" if passed.receiver else said


class Release(_Takeover):
    act: Literal["release"]

    async def run(self, relay: AsyncRelay) -> str:
        work = await relay.release(self.ref, self.reason, take=True, if_leg=self.leg)
        return f"{work.ref} is back in the pool."


class Close(_Takeover):
    act: Literal["close"]
    status: Literal["merged", "cancelled"]

    async def run(self, relay: AsyncRelay) -> str:
        closed = await relay.close(
            self.ref, self.status, reason=self.reason, take=True, if_leg=self.leg
        )
        return f"{closed.work.ref} is closed as {self.status}."


Act = Note | Reassign | Release | Close
ACT: TypeAdapter[Act] = TypeAdapter(Annotated[Act, Field(discriminator="act")])


async def run(act: Act, relay: AsyncRelay) -> str:
    try:
        return await act.run(relay)
    except Unreachable as error:
        if error.code != "forbidden":
            raise
        raise Unreachable(
            f"This dashboard may read workspace {relay.workspace}, but not change it.",
            "its Redis user has no right to write there, so nothing was changed",
            "start `handsoff ui` with a HANDSOFF_URL whose user may write",
            code="forbidden",
        ) from None
