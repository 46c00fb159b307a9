"""Text that a command is given: from a file, or from standard input."""

import os
import re
import select
import stat
import sys
from contextlib import suppress
from typing import NamedTuple

from handsoff.baton import MAX_INPUT_BYTES, is_clean
from handsoff.errors import UsageError
from handsoff.local import caller

_PEEK = 16_384
_HEADING = rb"(?im)^(?:\xef\xbb\xbf)?#+ *(?:true now|next action)"


class Input(NamedTuple):
    data: bytes
    unsaved: bytes | None
    """The same, if no file of the user's holds it, so that a refusal must keep a draft."""


def _is_the_brief() -> bool:
    """`run` gives its command the brief on standard input, and that command's calls inherit it."""
    found = os.fstat(0)
    return os.environ.get("HANDSOFF_BRIEF_FILE") == f"{found.st_dev}:{found.st_ino}"


def read(path: str | None, limit: int = MAX_INPUT_BYTES) -> Input:
    """Reads one byte past the limit at most: enough for the parser to refuse it."""
    piped = path in (None, "-", "/dev/stdin")
    if piped and (sys.stdin is None or (path is None and (sys.stdin.isatty() or _is_the_brief()))):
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


def _open_file(pid: int | str, descriptor: int) -> str | None:
    with suppress(OSError):
        return os.readlink(f"/proc/{pid}/fd/{descriptor}")
    return None


def _has_a_producer() -> bool:
    """As in `a | handsoff`. A pipe that was only inherited may stay open and empty for ever."""
    pipe, shell = _open_file("self", 0), caller.parent_pid()
    with suppress(OSError), open(f"/proc/{shell}/task/{shell}/children") as siblings:
        outputs = [_open_file(pid, 1) for pid in siblings.read().split()]
        return pipe in outputs and pipe != _open_file(shell, 0)
    return False


def _waiting_input() -> bytes:
    """The start of what is on standard input. It is left there: it may be a loop's list."""
    if sys.stdin is None or _is_the_brief():
        return b""
    mode = os.fstat(0).st_mode
    patience = None if stat.S_ISFIFO(mode) and _has_a_producer() else 0
    if not select.select([0], [], [], patience)[0]:
        return b""
    if stat.S_ISREG(mode):
        return os.pread(0, _PEEK, os.lseek(0, 0, os.SEEK_CUR))
    if not (stat.S_ISFIFO(mode) and sys.platform == "linux"):
        return b""
    import ctypes  # for tee(2), which copies from a pipe without taking

    ours, theirs = os.pipe()
    with open(ours, "rb") as copy:
        ctypes.CDLL(None).tee(0, theirs, ctypes.c_size_t(_PEEK), os.SPLICE_F_NONBLOCK)
        os.close(theirs)
        return copy.read()


def read_if_given(path: str | None) -> Input | None:
    """The named file; or a baton that was piped in without `--baton -`, which is easy to forget."""
    if path is None and not re.search(_HEADING, _waiting_input()):
        return None
    return read(path)
