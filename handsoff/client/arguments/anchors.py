"""GitHub anchors, stored whole (`pr/OWNER/REPO/N`, `project/OWNER/N`) and never guessed later."""

import re
from pathlib import Path
from typing import NamedTuple

from handsoff.baton import check_text
from handsoff.client.repository.git import Git
from handsoff.client.repository.layout import find_repository
from handsoff.errors import UsageError

_OWNER = r"(?P<owner>[A-Za-z0-9][\w-]{0,38})"
_REPO = r"(?P<repo>(?!\.\.?[/#])[\w.-]{1,100}?)"
_NUMBER = r"(?P<number>[1-9]\d{0,8})"
_SITE = r"(?:https?://)?(?:www\.)?github\.com/"
_TAIL = r"(?:[/?#]\S*)?"

_FORMS = {
    "pr": (
        rf"pr/(?:{_OWNER}/{_REPO}[/#])?{_NUMBER}",
        rf"{_OWNER}/{_REPO}(?:#|/pr/|/pull/){_NUMBER}",
        rf"{_SITE}{_OWNER}/{_REPO}/pull/{_NUMBER}{_TAIL}",
    ),
    "project": (
        rf"project/(?:{_OWNER}/)?{_NUMBER}",
        rf"{_OWNER}/project/{_NUMBER}",
        rf"{_SITE}(?:orgs|users)/{_OWNER}/projects/{_NUMBER}{_TAIL}",
    ),
}

# `github.com-work` is the usual SSH alias for a second account.
_REMOTE = (
    r"(?:\w+://)?(?:[^\s/@]+@)?(?:www\.|ssh\.)?github\.com(?:-[\w-]+)?(?::\d+/|:/?|/)"
    rf"{_OWNER}/{_REPO}(?:\.git)?/?"
)
_GIT_SECONDS = 5
_FLAGS = re.ASCII | re.IGNORECASE


class Anchor(NamedTuple):
    owner: str
    repo: str | None
    """None for a project."""
    number: str


def stored(text: str) -> Anchor | None:
    """Reads an anchor that came from the server. No part of one can pass for an option."""
    whole = (rf"pr/{_OWNER}/{_REPO}/{_NUMBER}", rf"project/{_OWNER}/{_NUMBER}")
    for form in whole:
        if found := re.fullmatch(form, text, re.ASCII):
            return Anchor(found["owner"], found.groupdict().get("repo"), found["number"])
    return None


def _remote(folder: Path | None) -> tuple[str, str] | None:
    """The GitHub repository that pull requests go to from here, in gh's order of remotes."""
    repository = find_repository(folder or Path.cwd())
    if repository is None:
        return None
    git = Git(repository, _GIT_SECONDS)
    listed = git.ask("remote", "--verbose") or ""
    remotes = {
        name: (owner, repo)
        for name, owner, repo in re.findall(rf"(?m)^(\S+)\t{_REMOTE} \(fetch\)", listed, _FLAGS)
    }
    # `gh repo set-default` marks a remote as the base, or names a repository that is not one.
    marks = git.ask("config", "--get-regexp", r"^remote\..*\.gh-resolved$") or ""
    for name, mark in re.findall(r"(?m)^remote\.(\S+)\.gh-resolved (\S+)$", marks):
        if name in remotes:
            named = re.fullmatch(rf"{_OWNER}/{_REPO}", mark, _FLAGS)
            return (named["owner"], named["repo"]) if named else remotes[name]
    order = ("upstream", "github", "origin", *remotes)
    return next((remotes[name] for name in order if name in remotes), None)


def _match(text: str) -> tuple[str, dict[str, str | None]]:
    for kind, forms in _FORMS.items():
        for form in forms:
            if found := re.fullmatch(form, text.strip(), _FLAGS):
                return kind, found.groupdict()
    raise UsageError(
        "That is not a GitHub anchor.",
        "an anchor is pr/N, pr/OWNER/REPO/N, project/N, project/OWNER/N, or the URL of either",
        "use one like pr/490",
    )


def parse(text: str, folder: Path | None) -> str:
    kind, parts = _match(text)
    owner, repo, number = parts["owner"], parts.get("repo"), parts["number"]
    if owner is None:
        remote = _remote(folder)
        if remote is None:
            whole = f"pr/OWNER/REPO/{number}" if kind == "pr" else f"project/OWNER/{number}"
            raise UsageError(
                "The anchor does not say whose it is, and this folder has no GitHub remote.",
                f"no owner for {kind}/{number}",
                f"write it as {whole}",
            )
        owner, repo = remote
    anchor = f"pr/{owner}/{repo}/{number}" if kind == "pr" else f"project/{owner}/{number}"
    check_text("anchor", anchor, 200)
    return anchor


def for_new_work(ref: str, given: str | None, folder: Path | None) -> str | None:
    """A name like PR-490 implies its pull request, where the repository is known."""
    if given is not None:
        return parse(given, folder)
    implied = re.fullmatch(rf"PR-{_NUMBER}", ref, _FLAGS)
    remote = implied and _remote(folder)
    return parse(f"pr/{'/'.join(remote)}/{implied[1]}", folder) if implied and remote else None
