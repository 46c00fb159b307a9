"""Runs a program of this machine's, with no shell, and never waits on it for long."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import NamedTuple


class Ran(NamedTuple):
    code: int | None
    out: bytes
    err: bytes


async def run(command: Sequence[str], seconds: float, env: Mapping[str, str] | None = None) -> Ran:
    """Raises TimeoutError after `seconds`, and OSError if the program cannot be started."""
    process = await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env=env, start_new_session=True
    )
    try:
        out, err = await asyncio.wait_for(process.communicate(), seconds)
    except (TimeoutError, asyncio.CancelledError):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # The program may be a wrapper.
        raise
    return Ran(process.returncode, out, err)
