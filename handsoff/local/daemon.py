"""Background processes, each known by the lock that it holds on a file.

The kernel drops a POSIX record lock when its process ends, and says who holds one. So there is no
pid file to go stale, and a pid that has been reused is never signalled. A process also loses such
a lock by closing any descriptor of the file, so a daemon must not look at its own.
"""

import errno
import fcntl
import os
import signal
import struct
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

# `struct flock`, and the places in it of the lock's type and its holder.
_FLOCK, _TYPE, _PID = ("hhqqi4x", 0, 4) if sys.platform == "linux" else ("qqihh8x", 3, 2)
_WHO_HOLDS = struct.pack(_FLOCK, *(fcntl.F_WRLCK if i == _TYPE else 0 for i in range(5)))

# Forks, so that the daemon is nobody's child; locks; and returns once the daemon holds the lock.
_DETACH = """
import fcntl, os, signal, sys
started, told = os.pipe()
if os.fork():
    os.close(told)
    os.read(started, 1)
    os._exit(0)
fcntl.lockf(int(sys.argv[1]), fcntl.LOCK_EX | fcntl.LOCK_NB)
signal.pthread_sigmask(signal.SIG_SETMASK, [])
for number in signal.valid_signals():
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)
os.execv(sys.argv[2], sys.argv[2:])
"""

_KEPT_VARIABLES = {"HOME", "USER", "LOGNAME", "PATH", "TZ", "LANG", "LD_LIBRARY_PATH"}
_KEPT_PREFIXES = ("LC_", "XDG_", "PYTHON", "SSL_CERT_")

_LOG_LIMIT = 1 << 20


def holder(lock: Path) -> int | None:
    """The pid that holds `lock`, or 0 if a sandbox hides that process from this one."""
    try:
        descriptor = os.open(lock, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        return holder_of(descriptor)
    finally:
        os.close(descriptor)


def holder_of(descriptor: int) -> int | None:
    """As `holder`, for a lock file that is open and may have been deleted."""
    fields = struct.unpack(_FLOCK, fcntl.fcntl(descriptor, fcntl.F_GETLK, _WHO_HOLDS))
    return None if fields[_TYPE] == fcntl.F_UNLCK else max(int(fields[_PID]), 0)


def is_at(descriptor: int, path: Path) -> bool:
    """False once an open file has been deleted, moved or replaced."""
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except (FileNotFoundError, NotADirectoryError):
        return False


def idle_seconds() -> float:
    """How long a daemon stays with nothing to do."""
    with suppress(ValueError):
        if (seconds := float(os.environ.get("HANDSOFF_IDLE_SECONDS", ""))) > 0:
            return seconds
    return 3600


def plain_environment() -> dict[str, str]:
    """What a program needs of this environment to run, and nothing of the caller's session."""
    return {
        name: value
        for name, value in os.environ.items()
        if name in _KEPT_VARIABLES or name.startswith(_KEPT_PREFIXES)
    }


def start(
    command: Sequence[str], lock: Path, log: Path, env: Mapping[str, str], keep: Sequence[int] = ()
) -> None:
    """Run `command` apart from the caller, holding `lock` (emptied) and the descriptors `keep`."""
    import subprocess

    with suppress(FileNotFoundError):
        if log.stat().st_size > _LOG_LIMIT:
            log.replace(log.with_suffix(".old.log"))
    with open(lock, "wb", opener=_private) as held, open(log, "ab", opener=_private) as output:
        descriptor = spare_descriptor(held.fileno())
        try:
            subprocess.run(
                [sys.executable, "-ISc", _DETACH, str(descriptor), *command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[descriptor, *keep],
                cwd="/",
                env=env,
                umask=0o077,
                start_new_session=True,
                check=False,
            )
        finally:
            os.close(descriptor)


def spare_descriptor(descriptor: int) -> int:
    """A copy that is not 0, 1 or 2, which a new file gets when the caller has closed them."""
    return fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 3)


def end(descriptor: int, grace: float) -> None:
    """End the holder of an open lock file: by asking, and after `grace` seconds by force."""
    pid = holder_of(descriptor)
    if pid == 0:
        raise PermissionError(errno.EPERM, "The process is outside this sandbox")
    for signals, patience in ((signal.SIGTERM, signal.SIGCONT), grace), ((signal.SIGKILL,), 10):
        if pid is None or holder_of(descriptor) != pid:
            return
        with suppress(ProcessLookupError):
            for number in signals:
                os.kill(pid, number)
        if within(patience, lambda: holder_of(descriptor) != pid):
            return
    raise TimeoutError(errno.ETIMEDOUT, f"Process {pid} does not end")


def stop(lock: Path, grace: float) -> None:
    """End the holder of `lock`, if it has one."""
    with suppress(FileNotFoundError), lock.open("rb") as file:
        end(file.fileno(), grace)


@contextmanager
def turn(lock: Path, patience: float) -> Iterator[None]:
    """Keep other processes and threads out of a block. Raises TimeoutError after `patience`."""
    with open(lock, "ab", opener=_private) as file:

        def taken() -> bool:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            return False

        if not within(patience, taken):
            raise TimeoutError(errno.ETIMEDOUT, "Another handsoff command holds", str(lock))
        try:
            yield
        finally:
            # Closing is not enough if another thread forked meanwhile.
            fcntl.flock(file, fcntl.LOCK_UN)


def within(seconds: float, happened: Callable[[], bool]) -> bool:
    """Poll until something has happened. False if time ran out."""
    deadline = time.monotonic() + seconds
    while not happened():
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.005)
    return True


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
