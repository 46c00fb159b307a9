"""The embedded relay: one private server and one worker for each home, started on demand."""

import errno
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from handsoff.errors import Unreachable
from handsoff.local import daemon
from handsoff.local.layout import Layout, layout

SERVER_LOCK_VARIABLE = "HANDSOFF_SERVER_LOCK"
"""Set only in the embedded worker: a descriptor of its server's lock file."""


class Status(NamedTuple):
    running: bool
    pid: int | None
    worker_pid: int | None
    url: str


def url(home: Path) -> str:
    """Where the home's server listens, whether or not it is running."""
    return "unix://" + quote(str(layout(home).socket))


def ensure(home: Path) -> None:
    """Start whichever of server and worker is missing, and return once the server has its data."""
    if SERVER_LOCK_VARIABLE in os.environ:
        return  # The worker follows its server; it never brings one back.
    files = layout(home)
    with _explained(files):
        if not _is_up(files):
            from handsoff.local.startup import bring_up

            bring_up(files)


def is_running(home: Path) -> bool:
    files = layout(home)
    with _explained(files):
        return daemon.holder(files.server_lock) is not None


def status(home: Path) -> Status:
    """Starts nothing. A pid is None if there is no such process, or a sandbox hides it."""
    files = layout(home)
    with _explained(files):
        pid, worker_pid = daemon.holder(files.server_lock), daemon.holder(files.worker_lock)
    return Status(pid is not None, pid or None, worker_pid or None, url(home))


def stop(home: Path) -> None:
    """End the home's worker, server and warm processes. The data stays."""
    from handsoff.local.startup import take_down

    files = layout(home)
    with _explained(files):
        for lock in files.warm.glob("*.lock"):
            daemon.stop(lock, grace=2)
        if files.folder.is_dir():
            take_down(files)


def find_binary(home: Path) -> Path:
    """The valkey-server or redis-server for this home, installed first if there is none."""
    from handsoff.local import binary

    with _explained(layout(home)):
        return binary.find_binary(home)


def _is_up(files: Layout) -> bool:
    # Made first, so that a sandbox is found out before anything is started inside it.
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            # Anyone can make a folder in /tmp; only our own may lead to our socket.
            if files.shortcut and files.shortcut.parent.lstat().st_uid != os.geteuid():
                return False
            probe.connect(str(files.socket))
            loaded = files.server_lock.stat().st_size > 0
        except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError, BlockingIOError):
            return False
    return loaded and daemon.holder(files.worker_lock) is not None


@contextmanager
def _explained(files: Layout) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"{error.strerror or error}: {error.filename or files.socket}"
        if error.errno in (errno.EPERM, errno.EACCES, errno.EROFS):
            raise Unreachable(
                "A sandbox, or a folder's permissions, keeps this command from the relay.",
                cause,
                "use the handsoff MCP tools, which run outside the sandbox, or allow this "
                f"command Unix sockets and writes to {files.home}",
                code="sandboxed",
            ) from error
        if isinstance(error, TimeoutError):
            fix = "resume or end that process, then try again"
        else:
            fix = f"make {files.home} a folder with free space, or set HANDSOFF_HOME to one"
        raise Unreachable("The embedded relay cannot be used.", cause, fix) from error
