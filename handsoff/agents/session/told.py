"""What a session has been told, so that it hears of each thing once."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from handsoff.client.kept.pending import Sent
from handsoff.client.who import agent_records
from handsoff.local import paths
from handsoff.views import receipts


class Told(BaseModel):
    offers: dict[str, bool] = {}
    """The open offers that it was shown, and whether in a turn, when it could act on them."""
    legs: dict[str, int] = {}
    """The legs that it last had."""
    outage: bool = False
    owed_baton: bool = False
    compactions_announced: int = 0
    """Those that a hook has reported, and whose start hook may yet come late."""
    transcript_at: int | None = None
    """Where Gemini's transcript ended when it last thought of compacting."""
    reminded: str = ""
    """The state of the repository at the last reminder to save."""


class Memory:
    """One session's `Told`, locked. Losing it only repeats a notice, so it is never synced."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._stored = os.pread(descriptor, 1 << 20, 0)

    def read(self) -> Told:
        try:
            return Told.model_validate_json(self._stored or b"{}")
        except ValidationError:
            return Told()

    def write(self, told: Told) -> None:
        data = told.model_dump_json(exclude_defaults=True).encode()
        if data != (self._stored or b"{}"):
            os.pwrite(self._descriptor, data, 0)
            os.ftruncate(self._descriptor, len(data))
            self._stored = data


@contextmanager
def memory(session: str, *, wait: bool = True) -> Iterator[Memory]:
    """Hooks of parallel tool calls take turns. Without `wait`, may raise BlockingIOError."""
    file = agent_records.file("told", session)
    try:
        descriptor = os.open(file, os.O_RDWR)
    except FileNotFoundError:
        paths.private_dir(file.parent)
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield Memory(descriptor)
    finally:
        os.close(descriptor)


def leave_receipt(sent: Sent) -> None:
    """What became of a pending write is for the session that made it, whoever sent it."""
    if sent.author_told:
        return
    folder = agent_records.file("receipts", sent.write.caller.get("session") or "")
    with suppress(OSError):
        paths.write_private(folder / f"{time.time_ns():020}", receipts.sent(sent).encode())


def receipts_for(session: str) -> Iterator[tuple[Path, str]]:
    """Remove each file once its text has been shown."""
    folder = agent_records.file("receipts", session)
    with suppress(OSError):
        for name in sorted(filter(str.isdecimal, os.listdir(folder))):
            yield folder / name, (folder / name).read_text("utf-8")
