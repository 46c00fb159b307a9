"""The terminal that an interactive command shares with `run`, and the signals that stop `run`."""

import asyncio
import os
import signal
import termios
from collections.abc import Callable
from contextlib import suppress
from typing import Any


def on_stop(handler: Callable[[signal.Signals], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # One that is ignored, as under nohup, was meant to be.
        if signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, handler, number)


def _settings() -> list[Any] | None:
    """None if there is no terminal, or if it is another job's at present."""
    with suppress(termios.error, OSError):
        if os.tcgetpgrp(0) == os.getpgrp():
            return termios.tcgetattr(0)
    return None


def _change(settings: list[Any] | None) -> None:
    if settings and _settings():
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSANOW, settings)


class TerminalMode:
    """A program that is paused or killed leaves the terminal raw, where Ctrl-C does nothing."""

    def __init__(self) -> None:
        self._ours = _settings()
        self._commands: list[Any] | None = None

    def take_back(self) -> None:
        self._commands = _settings()
        _change(self._ours)

    def hand_back(self) -> None:
        # Unless the command has seen to it, as it does after a Ctrl-Z.
        if _settings() == self._ours:
            _change(self._commands)
