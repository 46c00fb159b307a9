"""Operations are generators that yield steps, so that each is written once, with no I/O.

`drivers.py` carries the steps out, blocking or awaited, and throws their errors back in.
"""

import asyncio
from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeAlias, TypeVar

LONGEST_BLOCK_MS = 10_000
"""A blocking read is finite, so that a dead link is noticed."""

LATE_MS = 2_000
"""A worker or waiter that is back this much later than it meant to be has slept."""

INTERRUPTS = (KeyboardInterrupt, SystemExit, asyncio.CancelledError)
"""An operation may catch these to yield its clean-up, and then raises them again."""


class Command(NamedTuple):
    args: tuple[str | bytes | int, ...]
    blocks: bool = False


class Pause(NamedTuple):
    seconds: float


class Local(NamedTuple):
    """Slow work on this machine, which an event loop must not wait for."""

    action: Callable[[], object]


T = TypeVar("T")
Step: TypeAlias = Command | Pause | Local
Steps: TypeAlias = Generator[Step, Any, T]
