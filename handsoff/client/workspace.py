"""Which workspace a folder belongs to."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from handsoff.client.arguments import names
from handsoff.client.repository.layout import find_repository, repository_at
from handsoff.client.settings import read_toml
from handsoff.errors import UsageError

FILE = ".handsoff.toml"


class RepositoryFile(BaseModel):
    """All that a repository may say. It is untrusted, so it names no server and no command."""

    workspace: str | None = None


class Found(NamedTuple):
    name: str
    source: str


def derived_name(folder: Path) -> str:
    # The path is in it, so that two repositories called `api` do not share a workspace.
    digest = hashlib.sha256(os.fsencode(folder)).hexdigest()[:6]
    return f"{names.slug(folder.name.removesuffix('.git'), 'repo')}-{digest}"


def _named_in(folder: Path) -> Found | None:
    file = folder / FILE
    name = read_toml(file, RepositoryFile).workspace if os.path.lexists(file) else None
    try:
        return Found(names.workspace(name), str(file)) if name is not None else None
    except UsageError as error:
        raise UsageError(error.message, f"{file}: {error.detail}", error.fix) from None


def of_folder(start: Path) -> Found:
    for folder in (start, *start.parents):
        if repository := repository_at(folder):
            # Any worktree's file counts for all: `init` writes one before it is committed.
            named = _named_in(repository.main_root) if repository.common.name == ".git" else None
            named = named or next(filter(None, map(_named_in, repository.roots())), None)
            return named or Found(derived_name(repository.home), "the repository")
        if named := _named_in(folder):
            return named
    return Found("default", "no repository")


def resolve(given: str | None, folder: Path | None = None) -> Found:
    if given is not None:
        return Found(names.workspace(given), "--workspace")
    if variable := os.environ.get("HANDSOFF_WORKSPACE"):
        return Found(names.workspace(variable), "HANDSOFF_WORKSPACE")
    try:
        return of_folder(folder or Path.cwd())
    except OSError as error:
        raise UsageError(
            "The workspace cannot be told from this folder.",
            f"{error.filename or 'the working folder'}: {error.strerror}",
            "change to a folder that exists, or name the workspace with -w",
        ) from None


def write_file(start: Path, name: str) -> Path:
    """Names the workspace in the file that decides it here, or else in a new one."""
    import tomlkit

    found, repository = of_folder(start), find_repository(start)
    file = (repository.main_root if repository else start) / FILE
    if repository and found.source.endswith(FILE):
        file = Path(found.source)
    # A repository is untrusted: its file may be a link to one of the user's own.
    if file.is_symlink():
        file.unlink()
    document = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    document["workspace"] = name
    file.write_text(tomlkit.dumps(document), "utf-8")
    return file
