"""Code fences, inside which no line has a meaning for a baton."""

from handsoff.baton.patterns import lazy

# Patterns for a line start with a newline, not `^`: the engine then skips from line to line.
_FENCE = lazy(r"\n[ \t]*+((?:[-*+]|\d{1,3}[.)]) ++)?(`{3,}+(?![^`\n]*+`)|~{3,}+)([^\n]*+)")
CODE = "`"
"""What `mask` puts in place of each fenced character."""


def mask(text: str) -> tuple[str, str]:
    """The text with each closed fence blotted out, and the line that would close an open one.

    The masked text starts with an extra newline, so a match of `\\n...` in it starts at the
    offset that its line has in `text`.
    """
    text = "\n" + text
    if "~" not in text and ("`" not in text or "```" not in text):
        return text, ""
    pieces, done, opener = [], 0, None
    for line in _FENCE().finditer(text):
        if opener is None:
            opener = line
        elif line[2].startswith(opener[2]) and not line[1] and not line[3].strip(" \t\xa0"):
            start = opener.start() + 1
            pieces += [text[done:start], CODE * (line.end() - start)]
            done, opener = line.end(), None
    closer = " " * (opener.start(2) - opener.start() - 1) + opener[2] if opener else ""
    return "".join(pieces) + text[done:], closer


def starts_with_fence(text: str) -> bool:
    return _FENCE().match("\n" + text) is not None
