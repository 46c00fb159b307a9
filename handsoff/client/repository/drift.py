"""What a catcher finds here that differs from when and where the baton was saved."""

import os
import re
from pathlib import Path

from handsoff.baton import Baton
from handsoff.client.repository import snapshot
from handsoff.client.repository.git import Git
from handsoff.client.repository.layout import Repository
from handsoff.store.place import Place
from handsoff.store.records import Record, Revision

_COMMITS_NAMED = 10


class Drift(Record):
    saved: Place | None = None
    elsewhere: bool = False
    """The catcher is not in the folder where the baton was saved."""
    other_machine: bool = False
    gone: bool = False
    now: Place | None = None
    """That folder today, if it is a worktree of the catcher's repository."""
    here: Place | None = None
    """The catcher's own worktree, if that is another one."""
    commits: tuple[str, ...] = ()
    """The newest commits since the save: in that folder, or else here."""
    commit_count: int | None = None
    """None if this repository does not have the commit that the baton was saved at."""
    missing: tuple[str, ...] = ()
    """Required paths that do not exist here."""


def _missing(baton: Baton, folders: list[Path]) -> tuple[str, ...]:
    missing = []
    for reference in baton.references:
        path = re.sub(r"(:\d+(-\d+)?|#\S*)$", "", reference.target.strip("`'\""))
        is_path = re.fullmatch(r"[^\s:*?<>|\0]*(/[^\s:*?<>|\0]*|\.[A-Za-z]\w{0,7})", path)
        wanted = reference.required and reference.kind in ("artifact", "source") and is_path
        if wanted and not any(os.path.lexists(at / os.path.expanduser(path)) for at in folders):
            missing.append(path)
    return tuple(missing)


def _commits_since(repository: Repository, head: str | None) -> dict[str, object]:
    # It comes from the store, and goes into git's arguments.
    if head is not None and not re.fullmatch(r"[0-9a-f]{40,64}", head):
        return {}
    since = f"{head}..HEAD" if head else "HEAD"
    log = Git(repository, snapshot.TIME_LIMIT).ask("log", "-1000", "--format=%h %s", since, "--")
    if log is None:
        return {}
    lines = log.encode("utf-8", "replace").decode().split("\n")[:-1]
    return {"commits": [line[:120] for line in lines[:_COMMITS_NAMED]], "commit_count": len(lines)}


def since(revision: Revision | None, folder: Path | None) -> Drift:
    if revision is None:
        return Drift()
    mine, saved = snapshot.repository_of(folder), revision.body.place
    folders = [folder or Path(), *([mine.root] if mine else [])]
    facts: dict[str, object] = {"saved": saved, "missing": _missing(revision.baton, folders)}
    if saved is None:
        return Drift.model_validate(facts)

    local = saved.host == os.uname().nodename
    exists = local and os.path.isdir(saved.path)
    theirs = snapshot.repository_of(Path(saved.path)) if exists else None
    # The path comes from the store, so git is run there only if it is part of this repository.
    if not (theirs and mine and theirs.common == mine.common and str(theirs.root) == saved.path):
        theirs = None
    elsewhere = not (theirs and mine and theirs.root == mine.root)
    now = snapshot.of(theirs) if theirs else None
    here = snapshot.of(mine) if mine and elsewhere else None
    facts |= {"elsewhere": elsewhere, "other_machine": not local, "gone": local and not exists}
    facts |= {"now": now, "here": here}
    if (current := now or here) and (repository := theirs or mine):
        unmoved = current.head == saved.head
        facts |= {"commit_count": 0} if unmoved else _commits_since(repository, saved.head)
    return Drift.model_validate(facts)
