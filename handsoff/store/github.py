"""The workspace's cache of GitHub status, and the asks that keep it fresh."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Annotated, Literal, NamedTuple

from pydantic import (
    AfterValidator,
    AwareDatetime,
    Field,
    Json,
    NonNegativeInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from handsoff.baton import for_terminal
from handsoff.store.records import Record
from handsoff.store.steps import Steps
from handsoff.store.store import Store

FRESH = timedelta(seconds=30)

_PAGE = 200
_LONGEST_LABEL = 40


def label(text: str) -> str:
    """Words from GitHub or from Redis, made short, one line and safe to print."""
    return for_terminal(" ".join(text[: _LONGEST_LABEL * 4].split()))[:_LONGEST_LABEL]


Label = Annotated[str, AfterValidator(label)]


class Checks(Record):
    passed: NonNegativeInt = 0
    failed: NonNegativeInt = 0
    pending: NonNegativeInt = 0
    cancelled: NonNegativeInt = 0
    skipped: NonNegativeInt = 0


class PullRequest(Record):
    kind: Literal["pr"] = "pr"
    state: Literal["OPEN", "CLOSED", "MERGED"]
    draft: bool = False
    review: Label | None = None
    conflicts: bool = False
    checks: Checks = Checks()


class Project(Record):
    kind: Literal["project"] = "project"
    tally: dict[Label, NonNegativeInt]
    """Items by status, the commonest first."""
    total: NonNegativeInt


Facts = Annotated[PullRequest | Project, Field(discriminator="kind")]


class Found(Record):
    at: AwareDatetime
    facts: Facts


class Failed(Record):
    at: AwareDatetime
    why: Label


class Entry(Record):
    found: Json[Found] | None = None
    failed: Json[Failed] | None = None
    asked: bool = False

    @field_validator("found", "failed", mode="wrap")
    @classmethod
    def _unless_garbled(cls, stored: object, read: ValidatorFunctionWrapHandler) -> object:
        """Whoever may write to the workspace can put anything here. The board must still show."""
        try:
            return read(stored)
        except ValidationError:
            return None

    @property
    def tried_at(self) -> datetime:
        last = self.failed or self.found
        return last.at if last else datetime.min.replace(tzinfo=UTC)

    @property
    def is_final(self) -> bool:
        """A merged pull request stays merged."""
        facts = self.found and self.found.facts
        return isinstance(facts, PullRequest) and facts.state == "MERGED"

    def is_due(self, now: datetime) -> bool:
        # The lower bound: a clock that was set back must not freeze the cache.
        return not self.is_final and not timedelta(0) <= now - self.tried_at < FRESH


class _Page(Record):
    now: datetime
    entries: tuple[Entry, ...]


class Cached(NamedTuple):
    now: datetime
    entries: dict[str, Entry]

    def due(self, *, asked: bool) -> list[str]:
        """The anchors in need of a refresh, the longest untried first."""
        due = [a for a, e in self.entries.items() if e.asked == asked and e.is_due(self.now)]
        return sorted(due, key=lambda anchor: self.entries[anchor].tried_at)


def read(store: Store, anchors: Sequence[str]) -> Steps[Cached]:
    now, entries = datetime.now(UTC), dict[str, Entry]()
    for start in range(0, len(anchors), _PAGE):
        some = anchors[start : start + _PAGE]
        answer = yield from store.raw("read/github", anchors=some)
        page = _Page.model_validate_json(answer.decode(errors="replace"))
        now = page.now
        entries.update(zip(some, page.entries, strict=True))
    return Cached(now, entries)


def ask(store: Store, anchors: Sequence[str]) -> Steps[None]:
    """An ask lapses as a status does, so gh runs only while someone is looking."""
    life_ms = FRESH // timedelta(milliseconds=1)
    yield from store.ask("ask_github", anchors=anchors[:_PAGE], life_ms=life_ms)


def recent_asks(store: Store) -> Steps[tuple[str, list[str]]]:
    """The id of the last ask, and what the recent ones name. That text is anybody's."""
    key = store.key("github_asks")
    asks = yield from store.link.command("XREVRANGE", key, "+", "-", "COUNT", _PAGE)
    named = (fields[1].decode(errors="replace").split(None, _PAGE)[:_PAGE] for _, fields in asks)
    return asks[0][0].decode() if asks else "0-0", list(dict.fromkeys(chain(*named)))


def answer(store: Store, anchor: str, facts: PullRequest | Project) -> Steps[None]:
    yield from store.ask("answer_github", facts.model_dump_json().encode(), anchor=anchor)


def answer_failure(store: Store, anchor: str, why: str) -> Steps[None]:
    yield from store.ask("answer_github", anchor=anchor, why=why)
