"""The parent of a supervised command. It is a process of its own, to act when `run` cannot.

It reads orders from a socket, a line each:

    until T   the command may run until T on the monotonic clock; the first one starts it
    stop S    ask it to end, and kill it after S seconds

Past T the command is paused, and if the socket closes it is killed. The watchdog answers `paused`,
`resumed`, and last `exit CODE` or `error ERRNO`, once nothing of the command is left.
"""

import ctypes
import math
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from handsoff.agents.runner import process_tree

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
# A command that has had no leave to start for this long is reported as paused.
_SECONDS_TO_START = 3


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _wake_on_signals() -> int:
    """A descriptor that is readable after a signal. Those meant for the command do no more."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP):
        # One that is ignored, as under nohup, stays so for the command.
        if number == signal.SIGCHLD or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    return reader


class Watchdog:
    def __init__(self, line: socket.socket) -> None:
        self._line = line
        self._signals = _wake_on_signals()
        self._unread = b""
        self._until = time.monotonic() + _SECONDS_TO_START
        self._may_start = False
        self._kill_at = math.inf
        self._paused: list[psutil.Process] | None = None
        self._command: subprocess.Popen[bytes] | None = None
        self._has_children = False

    def guard(self, words: list[str]) -> None:
        while not (self._may_start or self._is_stopping):
            self._pause_or_resume()
            self._listen()
        if self._is_stopping:
            return self._tell(f"exit {-signal.SIGTERM}")
        # Agents start their shells in sessions of their own, so a process group would miss them.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        try:
            self._command = command = subprocess.Popen(
                words, preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            )
        except OSError as error:
            return self._tell(f"error {error.errno}")
        self._has_children = True
        # The command stays in `run`'s group, and so keeps the terminal. The watchdog leaves it, to
        # outlive a kill of the whole group.
        with suppress(PermissionError):
            os.setpgid(0, 0)
        while time.monotonic() < self._kill_at and (
            command.returncode is None or (self._is_stopping and self._processes())
        ):
            self._pause_or_resume()
            self._listen()
        process_tree.sweep(self._processes, signal.SIGKILL)
        return self._tell(f"exit {command.wait()}")

    @property
    def _is_stopping(self) -> bool:
        return self._kill_at < math.inf

    def _processes(self) -> list[psutil.Process]:
        if sys.platform == "linux" and not self._has_children:
            return []  # the usual case, and a waiter's baton hangs on it: no need to search
        return process_tree.descendants(os.environ["HANDSOFF_SESSION"])

    def _pause_or_resume(self) -> None:
        if time.monotonic() >= self._until:
            if self._paused is None:
                self._tell("paused")
            # Each time, since a shell's `fg` continues it.
            self._paused = process_tree.sweep(self._processes, signal.SIGSTOP)
        elif self._paused is not None:
            # Children first, so that no shell finds its job stopped.
            process_tree.send(self._paused[::-1], signal.SIGCONT)
            self._paused = None
            self._tell("resumed")

    def _listen(self) -> None:
        due = min(self._kill_at, self._until if self._paused is None else math.inf)
        seconds = min(max(due - time.monotonic(), 0), 3600)
        ready, _, _ = select.select([self._line.fileno(), self._signals], [], [], seconds)
        if self._signals in ready:
            os.read(self._signals, 4096)
            self._reap()
        if self._line.fileno() in ready:
            self._read_orders()

    def _reap(self) -> None:
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if self._command and ended[0] == self._command.pid:
                    self._command.returncode = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            self._has_children = False

    def _read_orders(self) -> None:
        received = b""
        with suppress(ConnectionError):
            received = self._line.recv(4096)
        if not received:
            self._kill_at = 0
        *orders, self._unread = (self._unread + received).split(b"\n")
        for order, number in map(bytes.split, orders):
            if order == b"until":
                self._until = float(number)
                self._may_start = self._until > time.monotonic()
            else:
                self._stop(float(number))

    def _stop(self, grace: float) -> None:
        if self._paused is not None:
            grace = 0  # its successor may be at work already
        elif not self._is_stopping:
            process_tree.send(self._processes(), signal.SIGTERM)
        self._kill_at = min(self._kill_at, time.monotonic() + grace)

    def _tell(self, news: str) -> None:
        with suppress(ConnectionError):
            self._line.sendall(f"{news}\n".encode())


if __name__ == "__main__":
    Watchdog(socket.socket(fileno=int(sys.argv[1]))).guard(sys.argv[2:])
    os._exit(0)
