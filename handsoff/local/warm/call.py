"""One call, in a child of the warm process: become the launcher, run its command, and end."""

import atexit
import fcntl
import io
import marshal
import os
import resource
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from handsoff.local import caller

_LIMITS = (
    *(resource.RLIMIT_AS, resource.RLIMIT_CORE, resource.RLIMIT_CPU),
    *(resource.RLIMIT_DATA, resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE),
)


def take_limits(pid: int) -> None:
    """Raises if the launcher is allowed more than this process can be."""
    for limit in _LIMITS:
        resource.setrlimit(limit, resource.prlimit(pid, limit))
    os.setpriority(os.PRIO_PROCESS, 0, os.getpriority(os.PRIO_PROCESS, pid))


def take_over(link: socket.socket, identity: str) -> bool:
    """Become the launcher. If this gives False or raises, it runs the command itself."""
    link.send(os.getpid().to_bytes(4))
    data, descriptors, _, _ = socket.recv_fds(link, 1 << 14, 5, socket.MSG_CMSG_CLOEXEC)
    if len(descriptors) < 5:
        return False
    if missing := 4 + int.from_bytes(data[:4]) - len(data):
        data += link.recv(missing, socket.MSG_WAITALL)
    who, argv, environment, umask, streams, terminal, parent_pid = marshal.loads(data[4:])
    if who != identity:
        return False
    *standard, folder, ticket = descriptors
    os.fchdir(folder)
    os.umask(umask)
    os.environb.clear()
    os.environb.update(environment)
    time.tzset()
    sys.argv = argv
    caller.stand_in_for(terminal=terminal, parent_pid=parent_pid)
    for number, descriptor in enumerate(standard):
        os.dup2(descriptor, number)
        os.close(descriptor)
        _open_stream(number, *streams[number])
    die_with_writer(ticket, os.getpid())
    # A launcher that was killed a moment ago sent no signal, but has closed its socket.
    with suppress(BlockingIOError):
        link.recv(1, socket.MSG_DONTWAIT)
        return False
    return bool(os.read(ticket, 1))


def die_with_writer(pipe: int, victim: int) -> None:
    """Have the kernel kill `victim` (a group, if negative) when the pipe's other end closes."""
    fcntl.fcntl(pipe, fcntl.F_SETOWN, victim)
    fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def run(main: Callable[[list[str]], int]) -> int | None:
    """Run the command and do what Python does on its way out. None is death by Ctrl-C."""
    interrupted = False
    try:
        status = main(sys.argv[1:])
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        status, interrupted = 1, isinstance(error, KeyboardInterrupt)
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for stream in sys.stdout, sys.stderr:
        try:
            if not stream.closed:
                stream.flush()
        except OSError:
            status = 120
    # Whoever reads these to their end should not have to wait for this process to be torn down.
    os.closerange(0, 3)
    return None if interrupted else status


def _open_stream(number: int, encoding: str, errors: str, by_line: bool, direct: bool) -> None:
    name = ("stdin", "stdout", "stderr")[number]
    mode = "w" if number else "r"
    binary = open(number, mode + "b", 0 if direct and number else -1, closefd=False)  # noqa: SIM115
    setattr(getattr(binary, "raw", binary), "name", f"<{name}>")  # noqa: B010
    stream = io.TextIOWrapper(binary, encoding, errors, "\n", by_line, direct)
    stream.mode = mode  # type: ignore[misc]
    setattr(sys, name, stream)
    setattr(sys, f"__{name}__", stream)
