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


Args: TypeAlias = tuple[str | bytes | int, ...]


class Node(NamedTuple):
    host: str
    port: int
    is_sentinel: bool = False

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class Command(NamedTuple):
    args: Args
    blocks: bool = False
    node: Node | None = None
    """One of several servers. `Link` chooses it unless the sender does."""
    hurried: bool = False
    """Another server could answer as well, so this one gets only part of the timeout."""
    waits: tuple[Args, ...] = ()
    """WAIT or WAITAOF, less its timeout, to follow on the same connection.

    The result is then a list: the reply, and each wait's answer or error.
    """
    then: Args = ()
    """A second command, sent in the same write. The result is its reply or its error."""


class Pause(NamedTuple):
    seconds: float


class Local(NamedTuple):
    """Slow work on this machine, which an event loop must not wait for."""

    action: Callable[[], object]


T = TypeVar("T")
Step: TypeAlias = Command | Pause | Local
Steps: TypeAlias = Generator[Step, Any, T]
