"""Cutting off what a power cut or a full disk leaves at the end of the append-only file.

The server's own `aof-load-truncated` will not do. It cuts back to the last whole command, which
leaves a script's MULTI open, and the start after that one applies the half script.
"""

import os
import re
import time
from mmap import ACCESS_READ, mmap
from pathlib import Path

from handsoff.local.paths import write_private

_COMMAND = re.compile(rb"\*(\d{1,9})\r\n(?=\$)")
_ARGUMENT = re.compile(rb"\$(\d{1,10})\r\n")
_MULTI = b"*1\r\n$5\r\nMULTI\r\n"
_EXEC = b"*1\r\n$4\r\nEXEC\r\n"


def newest_log(folder: Path) -> Path | None:
    """The file that a server with this `dir` appends to: NAME.NUMBER.incr.aof."""
    written = folder.glob("appendonlydir/*.incr.aof")
    return max(written, key=lambda path: int(path.name.split(".")[-3]), default=None)


def cut_torn_tail(folder: Path) -> Path | None:
    """Move a last, unfinished write aside. Damage with a command after it is left for a person.

    `folder` is a stopped server's `dir`. Returns the file that holds what was cut, if anything was.
    """
    newest = newest_log(folder)
    if newest is None or newest.stat().st_size == 0:
        return None
    with newest.open("r+b") as file:
        with mmap(file.fileno(), 0, access=ACCESS_READ) as log:
            committed, readable = _sound_part(log)
            if committed == len(log) or _COMMAND.search(log, readable + 1):
                return None
            aside = folder / f"torn-{time.time_ns()}.aof"
            write_private(aside, log[committed:])
            if log.size() > len(log):  # The server is running after all, and finished its write.
                aside.unlink()
                return None
        file.truncate(committed)
        os.fsync(file.fileno())
    return aside


def _sound_part(log: mmap) -> tuple[int, int]:
    """Where the last whole transaction ends, and where the last whole command does."""
    committed = readable = 0
    in_transaction = False
    while end := _end_of_command(log, readable):
        if end - readable <= len(_MULTI) and (command := log[readable:end]) in (_MULTI, _EXEC):
            in_transaction = command == _MULTI
        readable = end
        if not in_transaction:
            committed = end
    return committed, readable


def _end_of_command(log: mmap, at: int) -> int | None:
    command = _COMMAND.match(log, at)
    if command is None:
        return None
    at = command.end()
    for _ in range(int(command[1])):
        argument = _ARGUMENT.match(log, at)
        if argument is None:
            return None
        at = argument.end() + int(argument[1]) + 2
        if log[at - 2 : at] != b"\r\n":
            return None
    return at
