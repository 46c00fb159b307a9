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
from contextlib import chdir, suppress
from pathlib import Path
from typing import NoReturn

from handsoff.local import daemon, launcher
from handsoff.local.warm import call, guards
from handsoff.local.warm.pages import Pages

_SPARES = 3
_LONGEST_IDLE = 600
_TICK = 1.0
_USUAL_CALL = 0.01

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
        self._pages = Pages()
        self._spares: set[int] = set()
        self._notices, self._notify = os.pipe()
        # Spares share our process group and die with us. A child leaves it when it takes a call.
        os.setpgid(0, 0)
        watched, self._lifeline = os.pipe()
        call.die_with_writer(watched, -self._pid)

    def serve(self, can_be_found: Callable[[], bool]) -> None:
        """Return when idle, or when launchers can no longer find us."""
        limit = min(daemon.idle_seconds(), _LONGEST_IDLE)
        last_call = time.monotonic()
        while time.monotonic() - last_call < limit and can_be_found():
            self._reap()
            if len(self._spares) == _SPARES - 1:
                # Forking now would slow the call that has just begun. A second call hurries us.
                select.select([self._notices], [], [], _USUAL_CALL)
            while len(self._spares) < _SPARES:
                self._spares.add(os.fork() or self._be_spare())
            if select.select([self._notices], [], [], _TICK)[0]:
                for pid, served in _NOTICE.iter_unpack(os.read(self._notices, _NOTICE.size * 64)):
                    self._spares.discard(pid)
                    if served:
                        last_call = time.monotonic()

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while pid := os.waitpid(-1, os.WNOHANG)[0]:
                self._spares.discard(pid)

    def _be_spare(self) -> NoReturn:
        # Nothing is logged, whatever goes wrong: an error could quote the caller's text.
        try:
            os.close(self._lifeline)
            # In a burst a caller is already waiting, and fetching ahead would only add work.
            if not select.select([self._listener], [], [], 0)[0]:
                self._pages.fetch()
            link, _ = self._listener.accept()
            self._listener.close()
            os.setsid()
            admitted = False
            with suppress(OSError, ValueError):
                admitted = self._admits(link)
            os.write(self._notify, _NOTICE.pack(os.getpid(), admitted))
            if admitted and call.take_over(link, self._identity):
                status = call.run(self._main)
                self._pages.note()
                # With no status, the launcher dies of the signal that it passed on.
                if status is not None:
                    link.send(bytes([status & 0xFF]))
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


def _load() -> Callable[[list[str]], int]:
    from handsoff.cli import app

    app.preload()
    # Typer makes each option's validator on first use, and Python tunes the code that it has run
    # a few times. Parsing no arguments has both done here, once, and runs no command.
    for name in app.commands() * 4:
        app.build(name).make_context(name, [], resilient_parsing=True).close()
    # A collection in a child would write to, and so copy, every page of objects.
    gc.collect()
    gc.freeze()
    return app.main


def _listen(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    # By its bare name, since the whole path may be too long for a socket.
    with chdir(path.parent):
        partial = path.with_suffix(".new")
        partial.unlink(missing_ok=True)
        listener.bind(partial.name)
    listener.listen(1024)
    partial.replace(path)
    return listener


def main(lock: Path) -> None:
    # Stamped before the imports, so that an upgrade in the middle of them is noticed.
    code = guards.InstalledCode()
    with suppress(FileNotFoundError):  # The home was deleted.
        # Never closed: that would drop our lock.
        held = os.open(lock, os.O_RDONLY)
        run = _load()
        if daemon.is_at(held, lock):
            address = lock.with_suffix(".sock")
            pool = Pool(_listen(address), code, run)
            pool.serve(lambda: daemon.is_at(held, lock) and address.exists())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    # At once: until the lock is dropped, no other warm process can start.
    os._exit(0)
