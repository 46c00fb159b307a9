"""Unfilled slots such as `<what to do next>`, told from tags, generics and command arguments."""

import re

from handsoff.baton.fences import mask
from handsoff.baton.markdown import BULLET
from handsoff.baton.patterns import lazy

_SLOT_LINE = lazy(
    rf"\n[ \t]*+(?:{BULLET}(?:\[[ x]\] )?)?[*_]{{0,2}}<([^<>\n]{{1,200}}+)>[*_.]{{0,3}}(?![^\n])"
)
_MARKUP = lazy(
    r"[/!?%]|.*/$|\w+:\S+$|\S+@\S+$|[\w.:-]+ .*\w=|"
    r"(?:br|hr|p|div|span|ul|ol|li|table|tr|td|pre|html|head|body|script|style|details)$"
)
# Inside a sentence only wording that asks to be replaced counts: `retry --job <id>` does not.
_SLOT_IN_SENTENCE = lazy(
    r"`[^`\n]*+`|(?<![\w<])(<(?:placeholder|todo|tbd|fill (?:in|me|this)|what (?:to|is))"
    r"(?:[ :][^<>\n]{0,200}+)?>)",
    re.I,
)
_CLOSING_TAG = lazy(r"</([^<>\n]{1,200}+)>")


def has_placeholder(text: str) -> bool:
    if "<" not in text:
        return False
    masked = mask(text)[0]
    return bool(_slot_lines(masked)) or any(_SLOT_IN_SENTENCE().findall(masked))


def says_something(text: str) -> bool:
    """Whether any line is more than a placeholder."""
    if "<" not in text:
        return bool(text.strip())
    masked = mask(text)[0]
    return len(masked.split()) > sum(len(line.split()) for line in _slot_lines(masked))


def _slot_lines(masked: str) -> list[str]:
    lines = list(_SLOT_LINE().finditer(masked))
    if not lines:
        return []
    closed = set(_CLOSING_TAG().findall(masked))
    return [
        line[0]
        for line in lines
        if line[1].partition(" ")[0] not in closed and not _MARKUP().match(line[1])
    ]
