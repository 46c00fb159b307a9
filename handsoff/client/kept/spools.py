"""Where a sandboxed command, which cannot write to the home, keeps text for others to send."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from handsoff.client.repository.layout import find_repository
from handsoff.client.who import agent_records, surroundings
from handsoff.local import paths


def _in(folder: Path) -> Path:
    # A repository cannot know its clone's inode, so it cannot bring along writes for us to send.
    return folder / f".handsoff-{folder.stat().st_ino:x}"


def _in_temp() -> Path:
    return Path(os.environ.get("TMPDIR") or "/tmp", f"handsoff-spool-{os.geteuid()}")


def nearby() -> list[Path]:
    """Where the commands of this worktree may have left something, whether or not they did."""
    with suppress(OSError):
        here = Path.cwd()
        repository = find_repository(here)
        depth = len(here.parts) - len(repository.root.parts) if repository else 0
        return [*map(_in, reversed([here, *here.parents][: depth + 1])), _in_temp()]
    return [_in_temp()]


def everywhere(also: Iterable[Path]) -> list[Path]:
    """The folders of every spool that can be found, which is slow.

    A sandbox cannot tell the home where it wrote. So this looks wherever an agent is known to have
    worked, and through all the worktrees of this repository and of those in `also`.
    """
    spools = set(nearby())
    for folder in _agents_folders():
        spools.update(folder.glob(".handsoff-*"))
    roots: set[Path] = set()
    for folder in (Path(), *also):
        with suppress(OSError):
            if repository := find_repository(folder):
                roots.update(root.resolve() for root in repository.roots())
    for root in roots:
        for parent, inside, _ in os.walk(root):
            spools.update(Path(parent, name) for name in inside if name.startswith(".handsoff-"))
            inside[:] = [name for name in inside if name[0] != "." and name != "node_modules"]
    return sorted(folder for spool in spools for folder in spool.glob("*") if is_open(folder))


def _agents_folders() -> set[Path]:
    found: set[Path] = set()
    for record in agent_records.root().glob("conversations/*"):
        with suppress(OSError, ValidationError):
            agent = agent_records.Conversation.model_validate_json(record.read_bytes())
            found.update(Path(folder) for folder in (agent.folder, agent.cwd) if folder)
    return found


def is_ours(path: Path, kind: int) -> bool:
    """Others can write here. A link or a pipe of theirs must not lead a hook astray."""
    try:
        found = path.lstat()
    except OSError:
        return False
    return stat.S_IFMT(found.st_mode) == kind and found.st_uid == os.geteuid()


def folders(name: str) -> list[Path]:
    """The spools' folders of this name that exist."""
    return [spool / name for spool in nearby() if is_open(spool / name)]


def is_open(folder: Path) -> bool:
    return is_ours(folder.parent, stat.S_IFDIR) and is_ours(folder, stat.S_IFDIR)


def _writable() -> Iterator[Path]:
    key = surroundings.innermost()
    agent = agent_records.conversation(key) if key else None
    # The agent's own folder first: its hooks look there, wherever its shell has gone.
    if agent and agent.folder and os.path.isdir(agent.folder):
        yield _in(Path(agent.folder))
    yield from nearby()


def keep(at_home: Path, within: str, data: bytes) -> Path:
    """Writes the file `at_home`; failing that, one of its name in a spool's folder `within`."""
    try:
        paths.write_private(at_home, data)
    except FileNotFoundError:
        raise
    except OSError:
        for spool in _writable():
            with suppress(OSError):
                return _keep_in(spool / within / at_home.name, data)
        raise
    return at_home


def _keep_in(file: Path, data: bytes) -> Path:
    spool = file.parent.parent
    for folder in (spool, file.parent):
        folder.mkdir(mode=0o700, exist_ok=True)
        if not is_ours(folder, stat.S_IFDIR):
            raise PermissionError
    # It ignores itself too, so git shows nothing of the spool.
    paths.write_private(spool / ".gitignore", b"*\n")
    paths.write_private(file, data)
    return file
