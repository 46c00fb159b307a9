"""Cutting off what a power cut leaves at the end of the append-only file.

The server copes with a file that stops short, but not with one that ends in zeros or noise.
"""

import os
import re
import time
from mmap import ACCESS_READ, mmap

from handsoff.local.layout import Layout
from handsoff.local.paths import write_private

_COMMAND = re.compile(rb"\*(\d{1,9})\r\n(?=\$)")
_ARGUMENT = re.compile(rb"\$(\d{1,10})\r\n")
_MULTI = b"*1\r\n$5\r\nMULTI\r\n"
_EXEC = b"*1\r\n$4\r\nEXEC\r\n"


def cut_torn_tail(files: Layout) -> None:
    """Move a last, unfinished write aside. Damage with a command after it is left for a person."""
    written = files.data.glob("appendonly.aof.*.incr.aof")
    newest = max(written, key=lambda path: int(path.name.split(".")[2]), default=None)
    if newest is None or newest.stat().st_size == 0:
        return
    with newest.open("r+b") as file:
        with mmap(file.fileno(), 0, access=ACCESS_READ) as log:
            committed, readable = _sound_part(log)
            if committed == len(log) or _COMMAND.search(log, readable + 1):
                return
            write_private(files.folder / f"torn-{time.time_ns()}.aof", log[committed:])
        file.truncate(committed)
        os.fsync(file.fileno())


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
