"""Asks the `gh` command about a pull request or a project."""

import os
from collections import Counter
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from handsoff.client.anchors import Anchor
from handsoff.store.github import Checks, Project, PullRequest, label
from handsoff_workers import programs

Answer = TypeVar("Answer", bound=BaseModel)

PATIENCE_SECONDS = 20

# gh stops at 30 items unless it is told otherwise, and at the last one however high this is.
_MOST_ITEMS = 50_000
_MOST_STATUSES = 50

# The worker may have been started from a shell that colours gh's JSON or points it elsewhere.
_UNSET = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "GH_REPO")
_SET = {"GH_HOST": "github.com", "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}

_VERDICTS = {
    "SUCCESS": "passed",
    **dict.fromkeys(("NEUTRAL", "SKIPPED"), "skipped"),
    **dict.fromkeys(("FAILURE", "ERROR", "TIMED_OUT", "ACTION_REQUIRED"), "failed"),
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
    conclusion: str | None = None
    """A CheckRun's; empty while it runs."""
    state: str | None = None
    """A StatusContext's."""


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


async def _gh(answer: type[Answer], *args: str) -> Answer:
    env = {name: value for name, value in os.environ.items() if name not in _UNSET} | _SET
    try:
        ran = await programs.run(["gh", *args], PATIENCE_SECONDS, env)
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
    verdicts = Counter(
        _VERDICTS.get(check.conclusion or check.state or "", "pending")
        for check in pr.statusCheckRollup or ()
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
