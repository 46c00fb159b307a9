"""The warm process itself. It keeps a few forked children waiting, and never sees a command."""

import gc
import os
import select
import signal
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from handsoff.local import daemon, launcher
from handsoff.local.warm import call, guards

_SPARES = 3
_LONGEST_IDLE = 600
_TICK = 1.0

# A child's word to the pool: its pid, and whether it serves the call that it took.
_NOTICE = struct.Struct("i?")


class Pool:
    def __init__(
        self,
        listener: socket.socket,
        code: guards.InstalledCode,
        main: Callable[[list[str]], int],
    ) -> None:
        self._listener = listener
        self._code = code
        self._main = main
        self._pid = os.getpid()
        self._identity = launcher.identity()
        self._sandbox = guards.sandbox_of(self._pid)
        self._spares: set[int] = set()
        self._notices, self._notify = os.pipe()
        # Spares share our process group and die with us. A child leaves it when it takes a call.
        os.setpgid(0, 0)
        watched, self._lifeline = os.pipe()
        call.die_with_writer(watched, -self._pid)

    def serve(self, lock: Path) -> None:
        """Return when idle, or when the home is deleted."""
        limit = min(daemon.idle_seconds(), _LONGEST_IDLE)
        # Never closed: that would drop our lock.
        held = os.open(lock, os.O_RDONLY)
        last_call = time.monotonic()
        while time.monotonic() - last_call < limit and daemon.is_at(held, lock):
            self._reap()
            while len(self._spares) < _SPARES:
                self._spares.add(os.fork() or self._be_spare())
            if select.select([self._notices], [], [], _TICK)[0]:
                for pid, served in _NOTICE.iter_unpack(os.read(self._notices, _NOTICE.size * 64)):
                    self._spares.discard(pid)
                    if served:
                        last_call = time.monotonic()
            elif not lock.with_suffix(".sock").exists():
                return

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while pid := os.waitpid(-1, os.WNOHANG)[0]:
                self._spares.discard(pid)

    def _be_spare(self) -> NoReturn:
        # Nothing is logged, whatever goes wrong: an error could quote the caller's text.
        try:
            os.close(self._lifeline)
            link, _ = self._listener.accept()
            self._listener.close()
            os.setsid()
            admitted = False
            with suppress(OSError, ValueError):
                admitted = self._admits(link)
            os.write(self._notify, _NOTICE.pack(os.getpid(), admitted))
            if admitted and call.take_over(link, self._identity):
                call.run(self._main, link)
        finally:
            os._exit(0)

    def _admits(self, link: socket.socket) -> bool:
        if self._code.has_changed():
            if os.getppid() == self._pid:
                os.kill(self._pid, signal.SIGKILL)
            return False
        credentials = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        pid = struct.unpack("iII", credentials)[0]
        if guards.sandbox_of(pid) != self._sandbox:
            return False
        call.take_limits(pid)
        return True


def main(lock: Path, listener: socket.socket) -> None:
    # Stamped before the imports, so that an upgrade in the middle of them is noticed.
    code = guards.InstalledCode()
    from handsoff.cli import app

    app.preload()
    # A collection in a child would write to, and so copy, every page of objects.
    gc.collect()
    gc.freeze()
    with suppress(FileNotFoundError):
        Pool(listener, code, app.main).serve(lock)


if __name__ == "__main__":
    main(Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])))
