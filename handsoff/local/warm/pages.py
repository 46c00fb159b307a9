"""Taking a child's page faults while it waits, and not while its caller does.

A forked child shares the warm process's memory, and stops to copy each page the first time it
writes to it. Python writes wherever it reads, so that is most of a short command's time. Children
note which pages they came to need, and later ones ask the kernel for those ahead of their call.
"""

import ctypes
import mmap
import re
import resource
from contextlib import suppress
from typing import NamedTuple

# From madvise(2). Kernels before 5.14 refuse them, which only costs the gain.
_POPULATE_READ, _POPULATE_WRITE = 22, 23

# The top byte of an entry in /proc/PID/pagemap.
_PRESENT, _FROM_FILE, _EXCLUSIVE = 0x80, 0x20, 0x01
_IS_READ = bytes(bool(flags & _PRESENT) for flags in range(256))
_IS_COPIED = bytes(
    flags & (_PRESENT | _FROM_FILE | _EXCLUSIVE) == _PRESENT | _EXCLUSIVE for flags in range(256)
)

_NEEDED = re.compile(b"\1+")
_LARGEST_REGION = 1 << 28
# Any call takes some faults, for the new memory that it uses.
_FAULTS_WORTH_NOTING = 300


class _Region(NamedTuple):
    start: int
    pages: int
    writable: bool
    place: int
    """Where its pages' marks begin."""


class Pages:
    """Made in the warm process, and shared by all its children."""

    def __init__(self) -> None:
        self._madvise = ctypes.CDLL(None).madvise
        self._madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
        self._regions: list[_Region] = []
        self._faults: int | None = None
        total = 0
        with open("/proc/self/maps", "rb") as maps:
            for span, mode, *_ in map(bytes.split, maps.readlines()):
                start, end = (int(address, 16) for address in span.split(b"-"))
                if mode.startswith(b"r") and mode.endswith(b"p") and end - start < _LARGEST_REGION:
                    pages = (end - start) // mmap.PAGESIZE
                    self._regions.append(_Region(start, pages, b"w" in mode, total))
                    total += pages
        self._marks = mmap.mmap(-1, total)

    def fetch(self) -> None:
        """Take now the faults that earlier calls took. No byte of memory changes."""
        madvise, size = self._madvise, mmap.PAGESIZE
        for start, pages, writable, place in self._regions:
            advice = _POPULATE_WRITE if writable else _POPULATE_READ
            for run in _NEEDED.finditer(self._marks[place : place + pages]):
                madvise(start + run.start() * size, len(run[0]) * size, advice)
        self._faults = _faults()

    def note(self) -> None:
        """Mark the pages that this child needed, if it had to stop for many."""
        if self._faults is None or _faults() - self._faults < _FAULTS_WORTH_NOTING:
            return
        with suppress(OSError), open("/proc/self/pagemap", "rb", buffering=0) as table:
            for start, pages, writable, place in self._regions:
                table.seek(start // mmap.PAGESIZE * 8)
                needed = table.read(pages * 8)[7::8].translate(_IS_COPIED if writable else _IS_READ)
                self._marks[place : place + len(needed)] = needed


def _faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt
