"""An agent's process, which ties together what its client tells under different names."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from handsoff.local import caller

if TYPE_CHECKING:
    import psutil

# A client starts a hook or an MCP server through these, or by itself.
_GO_BETWEENS = {"sh", "bash", "dash", "zsh", "fish", "ksh", "env", "timeout", "uv", "uvx"}


class Process(NamedTuple):
    pid: int
    started: int
    """Tells it from a later process with the same pid."""

    def is_alive(self) -> bool:
        return find(self.pid) == self

    def __str__(self) -> str:
        return f"{self.pid}-{self.started}"


def of(process: "psutil.Process") -> Process:
    import psutil

    # Linux counts from the boot, whose date moves whenever the clock is set.
    origin = psutil.boot_time() if sys.platform == "linux" else 0
    return Process(process.pid, round((process.create_time() - origin) * 100))


def find(pid: int) -> Process | None:
    """None if there is no such process, or only what is left of one."""
    import psutil

    with suppress(psutil.Error, ValueError, OverflowError):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return of(process)
    return None


class Ancestor(NamedTuple):
    process: Process
    name: str


def ancestors() -> Iterator[Ancestor]:
    """The caller's, the nearest first, for as far as a sandbox lets them be seen."""
    import psutil

    with suppress(psutil.Error):
        pid = caller.parent_pid()
        while pid:
            process = psutil.Process(pid)
            yield Ancestor(of(process), process.name())
            pid = process.ppid()


def starter() -> Process | None:
    """The program that started the caller, shells aside."""
    return next((one.process for one in ancestors() if one.name not in _GO_BETWEENS), None)


def environment(process: Process) -> dict[str, str]:
    """As it was started."""
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(process.pid).environ()
    return {}


def arguments(process: Process) -> list[str]:
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(process.pid).cmdline()
    return []


def name_of(process: Process) -> str:
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(process.pid).name()
    return ""
