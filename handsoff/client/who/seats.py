"""The workspaces and handles that a session has acted in, for its hooks to look after them all."""

import os
from contextlib import suppress
from typing import NamedTuple

from handsoff.client.who import agent_records
from handsoff.local import paths

_MOST = 16


class Seat(NamedTuple):
    workspace: str
    handle: str


def of(session: str) -> list[Seat]:
    """The latest first."""
    try:
        lines = agent_records.file("seats", session).read_text("ascii").splitlines()
    except (OSError, ValueError):
        return []
    pairs = (line.split() for line in dict.fromkeys(reversed(lines)))
    return [Seat(*pair) for pair in pairs if len(pair) == 2][:_MOST]


def last_act(session: str) -> int:
    """Changes whenever the session acts, and so may have a new lease to keep."""
    try:
        return agent_records.file("seats", session).stat().st_mtime_ns
    except OSError:
        return 0


def take(session: str, seat: Seat) -> None:
    file = agent_records.file("seats", session)
    # A sandbox may forbid this, and the act must not fail for it.
    with suppress(OSError):
        if seat in of(session):
            return os.utime(file)
        paths.private_dir(file.parent)
        with file.open("a", encoding="ascii") as log:
            log.write(f"{seat.workspace} {seat.handle}\n")
        agent_records.forget_the_old()  # There may be no hook on this machine to do it.
    return None


def forget(session: str) -> None:
    with suppress(OSError):
        agent_records.file("seats", session).unlink()
