"""The process that the user started, which in a warm call is not the one that runs the command."""

import os

_launcher: tuple[int, int] | None = None


def terminal() -> int:
    """The caller's POSIX session id."""
    return _launcher[0] if _launcher else os.getsid(0)


def parent_pid() -> int:
    """The process that started the caller."""
    return _launcher[1] if _launcher else os.getppid()


def stand_in_for(*, terminal: int, parent_pid: int) -> None:
    """Answer with a launcher's values from now on."""
    global _launcher
    _launcher = (terminal, parent_pid)
