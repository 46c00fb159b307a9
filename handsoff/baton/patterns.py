"""Ways to keep regular expressions cheap: compiled late, and run only on the lines that matter."""

import re
from collections.abc import Callable, Iterator
from functools import cache

_LAZY: list[Callable[[], re.Pattern[str]]] = []


def lazy(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """A function that gives the pattern, compiled on its first call. Most are seldom needed."""
    _LAZY.append(cache(lambda: re.compile(pattern, flags)))
    return _LAZY[-1]


def compile_all() -> None:
    """For a process that forks, so that none of its children has to."""
    for pattern in _LAZY:
        pattern()


def lines_with(hint: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    """Each line in which the hint is found, after its offset."""
    end = 0
    while found := hint.search(text, end):
        start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
        end = len(text) if end < 0 else end
        yield start, text[start:end]
