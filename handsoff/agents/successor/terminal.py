"""What `pass` needs of a terminal program."""

import shutil
import subprocess
from collections.abc import Mapping
from typing import Protocol

from handsoff.errors import UsageError

# Orca gives up on a request after 15 s, and should get to say why.
_PATIENCE = 20


class TerminalFailed(Exception):
    """Says why, in the terminal program's own words where it gave any."""


class Terminal(Protocol):
    place: str
    """Where a person finds the successor, once it is open."""

    def open(self, title: str, command: list[str]) -> None: ...

    def screen(self) -> str: ...

    def has_failed(self) -> bool:
        """Whether the command is known to have ended badly."""

    def settle(self) -> None:
        """The successor has taken over, and its terminal is now like any other."""


def require(program: str, kind: str) -> None:
    if not shutil.which(program):
        raise UsageError(
            f"There is no {kind} to start a successor in.",
            f"{program} is not on the PATH",
            f"install {kind}, or use --terminal print",
        )


def ask(
    command: list[str], env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=env,
            timeout=_PATIENCE,
        )
    except subprocess.TimeoutExpired:
        raise TerminalFailed(f"{command[0]} did not answer") from None
    except OSError as error:
        raise TerminalFailed(f"{command[0]}: {error.strerror}") from None
