"""Finds a repository and its worktrees. Reads git's files, since running git would be too slow."""

import os
from pathlib import Path
from typing import NamedTuple


class Repository(NamedTuple):
    root: Path
    """The worktree that the caller is in."""
    common: Path
    """The git folder that all its worktrees share."""

    @property
    def main_root(self) -> Path:
        return self.common.parent if self.common.name == ".git" else self.root

    def roots(self) -> list[Path]:
        """Every worktree, in an order that is the same from each of them."""
        main = [self.common.parent] if self.common.name == ".git" else []
        links = sorted(self.common.glob("worktrees/*/gitdir"))
        return [*main, *((link.parent / _line(link)).parent for link in links), self.root]

    @property
    def home(self) -> Path:
        """The folder that stands for the repository as a whole."""
        return self.common.parent if self.common.name in (".git", ".bare") else self.common


def _line(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).strip()


def repository_at(folder: Path) -> Repository | None:
    git = folder / ".git"
    if git.is_file():
        git = folder / _line(git).removeprefix("gitdir:").strip()
    elif not git.is_dir():
        return None
    if (git / "commondir").is_file():
        git = git / _line(git / "commondir")
    return Repository(folder, git.resolve())


def find_repository(start: Path | str) -> Repository | None:
    # On strings, since every save asks.
    folder = os.path.abspath(start)
    while not (
        os.access(f"{folder}/.git", os.F_OK) and (found := repository_at(Path(folder or "/")))
    ):
        if not folder:
            return None
        folder = folder.rpartition("/")[0]
    return found
