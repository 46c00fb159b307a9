"""Records the state of the repository that a save is made in."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from handsoff.baton import is_clean
from handsoff.client.repository.git import Git
from handsoff.client.repository.layout import Repository, find_repository
from handsoff.store.place import Place

TIME_LIMIT = 1.0
_NAMED_FILES = 20
_DIGESTED_FILES = 2000
_MOST_UNPUSHED = 1000
# How many fields come before the path, for each kind of line in `git status --porcelain=v2`.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


def repository_of(folder: Path | None) -> Repository | None:
    try:
        return find_repository(folder or os.getcwd())
    except OSError:
        return None


def take(folder: Path | None) -> Place | None:
    """None outside a repository."""
    repository = repository_of(folder)
    return of(repository) if repository else None


def _storable(name: str) -> str:
    """Names are user text too: one that the content checks refuse is stored nowhere."""
    name = name.encode("utf-8", "replace").decode()
    return name[:300] if is_clean(name) and "\n" not in name else "(name withheld)"


def _digest(root: Path, files: list[str]) -> str:
    digest = hashlib.sha256(os.fsencode("\0".join(files)))
    for name in files[:_DIGESTED_FILES]:
        with suppress(OSError):
            stat = os.lstat(f"{root}/{name}")
            digest.update(f"{stat.st_size} {stat.st_mtime_ns}".encode())
    return digest.hexdigest()[:12]


def of(repository: Repository, seconds: float = TIME_LIMIT) -> Place:
    git = Git(repository, seconds)
    where = {"host": _storable(os.uname().nodename), "path": _storable(str(repository.root))}
    status = git.status()
    if status is None:
        found = git.ask("rev-parse", "HEAD", "--abbrev-ref", "HEAD", at_least=seconds / 4)
        head, branch = found.split()[:2] if found else (None, "HEAD")
        named = None if branch == "HEAD" else _storable(branch)
        return Place.model_validate(where | {"head": head, "branch": named})

    lines = status.split("\0")[:-1]
    facts = dict(line[2:].split(" ", 1) for line in lines if line[0] == "#")
    files = [line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1] for line in lines if line[0] != "#"]
    head, branch = facts["branch.oid"], facts["branch.head"]
    if "branch.ab" in facts:
        unpushed: str | None = facts["branch.ab"].split()[0]
    else:
        unpushed = git.ask(
            "rev-list", "--count", f"-{_MOST_UNPUSHED}", "HEAD", "--not", "--remotes"
        )
    return Place(
        host=where["host"],
        path=where["path"],
        branch=None if branch == "(detached)" else _storable(branch),
        head=None if head == "(initial)" else head,
        dirty=tuple(map(_storable, files[:_NAMED_FILES])),
        dirty_count=len(files),
        stashes=int(facts.get("stash", 0)),
        unpushed=int(unpushed or 0),
        digest=_digest(repository.root, files),
    )
