"""Columns that line up, whatever the script of their text."""

import unicodedata
from collections.abc import Sequence

from handsoff.baton import for_terminal


def _cells(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def clip(text: str, cells: int) -> str:
    if _width(text) <= cells:
        return text
    used = 0
    for index, character in enumerate(text):
        used += _cells(character)
        if used >= cells:
            return text[:index] + "…"
    return text


def table(rows: Sequence[Sequence[str]], width: int | None = None) -> list[str]:
    """With a `width`, a line that would wrap is cut."""
    safe = [[for_terminal(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*safe, strict=True)]
    lines = [
        "  ".join(
            cell + " " * (w - _width(cell)) for cell, w in zip(row, widths, strict=True)
        ).rstrip()
        for row in safe
    ]
    return [clip(line, width) for line in lines] if width else lines
