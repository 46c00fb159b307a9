"""Runs the `(check: …)` of a baton's references. Only `verify` does, and only when told to."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from handsoff.baton import Baton

_OUTPUT_KEPT = 2000


class Check(NamedTuple):
    reference: int
    target: str
    command: str


class Result(NamedTuple):
    check: Check
    exit_code: int | None
    """None if it ran out of time."""
    output: str
    """Its end. Shown to the caller and never stored: no content check has seen it."""

    @property
    def verdict(self) -> str:
        if self.exit_code == 0:
            return "pass"
        return f"fail ({'timed out' if self.exit_code is None else f'exit {self.exit_code}'})"


def listed(baton: Baton) -> list[Check]:
    numbered = enumerate(baton.references, 1)
    return [Check(n, one.target, _unquoted(one.check)) for n, one in numbered if one.check]


def _unquoted(command: str) -> str:
    """Backticks around a whole command are Markdown. The shell would run the command's output."""
    is_code_span = command.count("`") == 2 and command[0] == command[-1] == "`"
    return command[1:-1] if is_code_span else command


def run(check: Check, folder: Path, seconds: float) -> Result:
    # Through `tail`, so that endless output costs no memory. In a group, so that all of it can end.
    tail = subprocess.Popen(
        ["tail", "-c", str(_OUTPUT_KEPT)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    process = subprocess.Popen(
        check.command,
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=tail.stdin,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    try:
        exit_code: int | None = process.wait(seconds)
    except subprocess.TimeoutExpired:
        exit_code = None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    try:
        output = tail.communicate(timeout=1)[0]
    except subprocess.TimeoutExpired:  # a daemon that the check started still holds the pipe
        tail.kill()
        output = tail.communicate()[0]
    return Result(check, exit_code, output.decode(errors="replace"))
