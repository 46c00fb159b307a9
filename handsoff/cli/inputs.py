"""Text that a command is given: from a file, or from standard input."""

import os
import stat
import sys
from typing import NamedTuple

from handsoff.baton import MAX_INPUT_BYTES, is_clean
from handsoff.errors import UsageError


class Input(NamedTuple):
    data: bytes
    unsaved: bytes | None
    """The same, if no file of the user's holds it, so that a refusal must keep a draft."""


def read(path: str | None, limit: int = MAX_INPUT_BYTES) -> Input:
    """Reads one byte past the limit at most: enough for the parser to refuse it."""
    piped = path in (None, "-", "/dev/stdin")
    if piped and (sys.stdin is None or (path is None and sys.stdin.isatty())):
        raise UsageError(
            "There is no baton to read.",
            "no file was named, and nothing is piped in",
            "give --baton FILE, pipe the text in, or see `handsoff edit --help`",
        )
    try:
        with open(sys.stdin.fileno() if piped else str(path), "rb", closefd=not piped) as file:
            data = file.read(limit + 1)
            on_disk = stat.S_ISREG(os.fstat(file.fileno()).st_mode) and not piped
    except OSError as error:
        # A whole baton is sometimes passed where its file's name belongs.
        shown = path if path and len(path) < 300 and "\n" not in path and is_clean(path) else "it"
        raise UsageError(
            "That file cannot be read.",
            f"{shown}: {error.strerror}",
            "give the path of a Markdown file, or - for standard input",
        ) from None
    on_disk = on_disk and not str(path).startswith(("/dev/", "/proc/"))
    return Input(data, None if on_disk or len(data) > limit else data)


def read_if_named(path: str | None) -> Input | None:
    return None if path is None else read(path)
