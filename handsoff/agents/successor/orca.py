"""A successor in a new tab of Orca (stablyai/orca), through its CLI."""

import os
import shlex
import sys

from pydantic import BaseModel, ValidationError

from handsoff.agents.successor.terminal import TerminalFailed, ask, require


class _Tab(BaseModel):
    handle: str
    status: str = "unknown"
    tail: list[str] = []


class _Result(BaseModel):
    terminal: _Tab


class _Error(BaseModel):
    code: str = "unknown"
    message: str = ""


class _Envelope(BaseModel):
    ok: bool
    result: _Result | None = None
    error: _Error = _Error()


def is_around() -> bool:
    return bool(os.environ.get("ORCA_TERMINAL_HANDLE") or os.environ.get("ORCA_PANE_KEY"))


def program() -> str:
    """Orca's own rule, with no falling back: on Linux, `orca` is usually the screen reader."""
    if named := os.environ.get("ORCA_CLI_COMMAND"):
        return named
    if os.environ.get("ORCA_DEV_REPO_ROOT"):
        return "orca-dev"
    return "orca-ide" if sys.platform == "linux" and not is_around() else "orca"


class Orca:
    """The prompt is in the command line. Nothing is typed, so nothing can be typed twice."""

    def __init__(self) -> None:
        require(program(), "Orca")
        self._handle = ""
        self.place = "Orca"

    def _orca(self, *arguments: str) -> _Tab:
        answer = ask([program(), "terminal", *arguments, "--json"])
        try:
            envelope = _Envelope.model_validate_json(answer.stdout)
        except ValidationError:
            said = answer.stderr.strip()[-200:] or "nothing"
            raise TerminalFailed(f"{program()} gave no answer of Orca's, and said {said}") from None
        if not (envelope.ok and envelope.result):
            raise TerminalFailed(f"Orca said {envelope.error.code}: {envelope.error.message}")
        return envelope.result.terminal

    def open(self, title: str, command: list[str]) -> None:
        where = ("--worktree", "active", "--title", title)
        self._handle = self._orca("create", *where, "--command", shlex.join(command)).handle
        self.place = f"Orca tab {title} ({self._handle})"

    def screen(self) -> str:
        read = ("read", "--terminal", self._handle)
        try:
            return "\n".join(self._orca(*read, "--screen").tail)
        except TerminalFailed:
            return "\n".join(self._orca(*read, "--limit", "40").tail)  # an older Orca

    def has_failed(self) -> bool:
        return False  # Orca knows only the state of the tab's shell

    def settle(self) -> None:
        """A tab needs nothing."""
