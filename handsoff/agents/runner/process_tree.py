"""A command's processes: all that it started, bar what was started in order to outlive it."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress

import psutil

from handsoff.local import daemon, paths
from handsoff.local.layout import layout

OUTLIVES = "HANDSOFF_OUTLIVES"
"""In the environment of a process that is not its starter's to end, such as a successor's tmux."""


def _variable(process: psutil.Process, name: str) -> str | None:
    with suppress(psutil.Error):
        return process.environ().get(name)
    return None


def _without_the_shared(processes: list[psutil.Process]) -> list[psutil.Process]:
    """Any `handsoff` call may start the embedded relay or a warm process, which others then use."""
    files = layout(paths.home())
    daemons = set()
    for lock in (files.server_lock, files.worker_lock, *files.warm.glob("*.lock")):
        with suppress(OSError):
            daemons.add(daemon.holder(lock))
    spared: set[int] = set()
    ours = []
    for process in processes:  # parents come first
        with suppress(psutil.Error):
            if process.pid in daemons or process.ppid() in spared or _variable(process, OUTLIVES):
                spared.add(process.pid)
            elif process.status() != psutil.STATUS_ZOMBIE:
                ours.append(process)
    return ours


def strays(session: str) -> list[psutil.Process]:
    """Found by the session that they inherited, for when no parent leads to them any more."""
    # A `run` that `pass` started has the command's session too, and so has the shell above it.
    ours = {psutil.Process(), *psutil.Process().parents()}
    others = (process for process in psutil.process_iter() if process not in ours)
    marked = [process for process in others if _variable(process, "HANDSOFF_SESSION") == session]
    return _without_the_shared(marked)


def descendants(session: str) -> list[psutil.Process]:
    """Of this process, which on Linux adopts their orphans."""
    found = _without_the_shared(psutil.Process().children(recursive=True))
    return found if sys.platform == "linux" else list(dict.fromkeys(found + strays(session)))


def send(processes: list[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def sweep(find: Callable[[], list[psutil.Process]], number: signal.Signals) -> list[psutil.Process]:
    """Kills or stops them until no new one turns up: one may have forked just before its signal."""
    reached: dict[psutil.Process, None] = {}
    while new := [process for process in find() if process not in reached]:
        send(new, number)
        reached |= dict.fromkeys(new)
    return list(reached)
