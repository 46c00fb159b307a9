"""Regular expressions that most commands never need, so start-up does not compile them."""

import re
from collections.abc import Callable
from functools import cache


def lazy(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """A function that gives the pattern, compiled on its first call."""
    return cache(lambda: re.compile(pattern, flags))
