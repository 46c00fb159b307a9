"""GitHub anchors, stored whole (`pr/OWNER/REPO/N`, `project/OWNER/N`) and never guessed later."""

import re
import subprocess
from pathlib import Path

from handsoff.baton import check_text
from handsoff.client.workspace import find_repository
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


def _remote(folder: Path | None) -> tuple[str, str] | None:
    """The GitHub repository that pull requests go to from here, in gh's order of remotes."""
    repository = find_repository(folder or Path.cwd())
    if repository is None:
        return None
    command = ["git", "config", "--file", str(repository.common / "config"), "--get-regexp"]
    try:
        listed = subprocess.run(
            [*command, r"^remote\..*\.(url|gh-resolved)$"], capture_output=True, timeout=5
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired):
        return None
    urls = re.findall(
        rf"(?m)^remote\.(\S+)\.url \S*github\.com[:/]{_OWNER}/{_REPO}(?:\.git)?/?$", listed
    )
    order = [
        *re.findall(r"(?m)^remote\.(\S+)\.gh-resolved base$", listed),
        "upstream",
        "github",
        "origin",
    ]
    urls.sort(key=lambda url: order.index(url[0]) if url[0] in order else len(order))
    return (urls[0][1], urls[0][2]) if urls else None


def _match(text: str) -> tuple[str, dict[str, str | None]]:
    for kind, forms in _FORMS.items():
        for form in forms:
            if found := re.fullmatch(form, text.strip(), re.ASCII | re.IGNORECASE):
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
    implied = re.fullmatch(rf"PR-{_NUMBER}", ref, re.IGNORECASE)
    remote = implied and _remote(folder)
    return parse(f"pr/{'/'.join(remote)}/{implied[1]}", folder) if implied and remote else None
