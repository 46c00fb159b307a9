"""Asks the `gh` command about a pull request or a project."""

import os
from collections import Counter
from typing import TypeVar

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, ValidationError

from handsoff.client.arguments.anchors import Anchor
from handsoff.store.github import Checks, Project, PullRequest, label
from handsoff_workers import programs

Answer = TypeVar("Answer", bound=BaseModel)

_PATIENCE_SECONDS = 20
_RATE_LIMIT_SECONDS = 4

# gh stops at 30 items unless it is told otherwise, and at the last one however high this is.
_MOST_ITEMS = 50_000
_MOST_STATUSES = 50

# The worker may have been started from a shell that colours gh's JSON or points it elsewhere.
_UNSET = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "GH_REPO")
_SET = {"GH_HOST": "github.com", "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}

_VERDICTS = {
    "SUCCESS": "passed",
    **dict.fromkeys(("NEUTRAL", "SKIPPED"), "skipped"),
    **dict.fromkeys(("FAILURE", "STARTUP_FAILURE", "ERROR"), "failed"),
    **dict.fromkeys(("TIMED_OUT", "ACTION_REQUIRED"), "failed"),
    "CANCELLED": "cancelled",
}

# gh's own words may quote a proxy's address or a token, so only these are passed on.
_NO_LOGIN = "gh is not logged in"
_COMPLAINTS = {
    b"read:project": "gh lacks the read:project scope",
    b"rate limit": "GitHub's rate limit is reached",
    b"could not resolve to": "not found on GitHub",
    b"http 401": _NO_LOGIN,
    b"error connecting": "GitHub is out of reach",
}


class GhFailed(Exception):
    """Says why, in a few words that are fit for the board."""


class _Check(BaseModel):
    """A CheckRun, or a StatusContext, which has `state` in place of `conclusion` and no name."""

    name: str | None = None
    workflowName: str | None = None
    conclusion: str | None = None
    """Empty while it runs."""
    state: str | None = None
    startedAt: AwareDatetime | None = None
    completedAt: AwareDatetime | None = None

    def replaces(self, other: "_Check") -> bool:
        """GitHub lists every run of a check. Runs that overlap are two checks with one name."""
        if not (self.startedAt and other.conclusion and other.startedAt and other.completedAt):
            return False
        is_later = other.startedAt < self.startedAt and other.completedAt <= self.startedAt
        return is_later and (self.name, self.workflowName) == (other.name, other.workflowName)


class _PrView(BaseModel):
    state: str
    isDraft: bool = False
    reviewDecision: str | None = None
    mergeable: str | None = None
    statusCheckRollup: list[_Check] | None = None


class _Item(BaseModel):
    status: object = None


class _ItemList(BaseModel):
    items: list[_Item] | None
    totalCount: int


class _RateLimit(BaseModel):
    """Pull requests and projects are both read through the GraphQL API."""

    limit: int = Field(validation_alias=AliasPath("resources", "graphql", "limit"))
    remaining: int = Field(validation_alias=AliasPath("resources", "graphql", "remaining"))


async def _gh(answer: type[Answer], *args: str, seconds: float = _PATIENCE_SECONDS) -> Answer:
    env = {name: value for name, value in os.environ.items() if name not in _UNSET} | _SET
    try:
        ran = await programs.run(["gh", *args], seconds, env)
    except TimeoutError:
        raise GhFailed("gh timed out") from None
    except OSError:
        raise GhFailed("gh is not installed") from None
    if ran.code == 4:
        raise GhFailed(_NO_LOGIN)
    if ran.code:
        known = (why for words, why in _COMPLAINTS.items() if words in ran.err.lower())
        raise GhFailed(next(known, "gh failed"))
    return answer.model_validate_json(ran.out)


async def _pull_request(anchor: Anchor) -> PullRequest:
    repository, fields = f"{anchor.owner}/{anchor.repo}", ",".join(_PrView.model_fields)
    pr = await _gh(_PrView, "pr", "view", anchor.number, "-R", repository, "--json", fields)
    checks = pr.statusCheckRollup or []
    verdicts = Counter(
        _VERDICTS.get(check.conclusion or check.state or "", "pending")
        for check in checks
        if not any(other.replaces(check) for other in checks)
    )
    return PullRequest.model_validate(
        {
            "state": pr.state,
            "draft": pr.isDraft,
            "review": pr.reviewDecision or None,
            "conflicts": pr.mergeable == "CONFLICTING",
            "checks": Checks(**verdicts),
        }
    )


async def _project(anchor: Anchor) -> Project:
    options = ("--owner", anchor.owner, "--format", "json", "-L", str(_MOST_ITEMS))
    listed = await _gh(_ItemList, "project", "item-list", anchor.number, *options)
    tally = Counter(label(str(item.status or "No Status")) for item in listed.items or ())
    total = max(listed.totalCount, tally.total())
    return Project(tally=dict(tally.most_common(_MOST_STATUSES)), total=total)


async def status(anchor: Anchor) -> PullRequest | Project:
    try:
        return await (_pull_request(anchor) if anchor.repo else _project(anchor))
    except ValidationError:
        raise GhFailed("gh's answer cannot be read") from None


async def has_calls_to_spare() -> bool:
    """The login's person and agents need its hourly limit more than a board does: half is theirs.

    Asking does not count against the limit.
    """
    try:
        rate = await _gh(_RateLimit, "api", "rate_limit", seconds=_RATE_LIMIT_SECONDS)
    except (GhFailed, ValidationError):
        return True  # The call that follows says what is wrong.
    return rate.remaining >= rate.limit / 2
