"""Works out every file's new text first, and then changes all of them or none."""

import os
import shutil
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Literal, NamedTuple

from handsoff.agents.setup import entries
from handsoff.agents.setup.clients import Installation
from handsoff.agents.setup.documents import Document, read_text, refusal

_SKILL_MARK = "<!-- Written by `handsoff setup`"


class Change(NamedTuple):
    file: Path
    what: str
    before: str | None
    after: str | None

    @property
    def action(self) -> Literal["unchanged", "created", "removed", "updated"]:
        if self.before == self.after:
            return "unchanged"
        return "created" if self.before is None else "removed" if self.after is None else "updated"


def _skill(file: Path, *, remove: bool) -> Change:
    before = read_text(file)
    after = None if remove else files("handsoff.agents").joinpath("SKILL.md").read_text("utf-8")
    if before is not None and _SKILL_MARK not in before:
        after = before
    return Change(file, "skill", before, after)


def plan(installation: Installation, *, remove: bool = False) -> list[Change]:
    hooks = Document(installation.hooks_file)
    is_one_file = installation.server_file == installation.hooks_file
    server = hooks if is_one_file else Document(installation.server_file)
    entries.set_hooks(hooks, {} if remove else installation.hooks)
    (entries.remove_server if remove else entries.add_server)(server, installation)
    parts = {"hooks, MCP server": hooks} if is_one_file else {"hooks": hooks, "MCP server": server}
    changes = [Change(one.file, what, one.before, one.text()) for what, one in parts.items()]
    changes.append(_skill(installation.skill_file, remove=remove))
    for change in changes:
        if change.action != "unchanged":
            _check_target(change.file, installation.project)
    return changes


def _check_target(file: Path, project: Path | None) -> None:
    # A repository is untrusted: its settings may be a link to any file of the user's.
    if project and not file.resolve().is_relative_to(project.resolve()):
        raise refusal(file, "it is a link out of the project", "remove the link, or use --user")
    if file.exists() and not os.access(file, os.W_OK):
        raise refusal(file, "it is read-only", "make it writable, then run setup again")


def _put(file: Path, text: str | None) -> None:
    # A user's settings are often a link into their dotfiles, and must stay one.
    target = file.resolve()
    if text is None and not file.is_symlink():
        file.unlink(missing_ok=True)
        for folder in file.parents[: 3 if file.name == "SKILL.md" else 0]:
            with suppress(OSError):
                folder.rmdir()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        partial.touch()
        if target.exists():
            shutil.copymode(target, partial)
        partial.write_bytes((text or ("{}\n" if file.suffix == ".json" else "")).encode())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def apply(changes: list[Change]) -> None:
    made: list[Change] = []
    try:
        for change in changes:
            if change.action == "unchanged":
                continue
            # A running client writes to some of these files too.
            if read_text(change.file) != change.before:
                raise refusal(change.file, "it changed while setup read it", "run setup again")
            try:
                _put(change.file, change.after)
            except OSError as error:
                raise refusal(change.file, str(error.strerror)) from None
            made.append(change)
    except BaseException:
        for change in made:
            _put(change.file, change.before)
        raise
