"""Puts before a script just those shared definitions and keys that it uses.

Redis runs a script from its top on every call, so each unused function would cost every call.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from handsoff.store import keys

# Each may use those before it.
SHARED = (
    *("base", "events", "index", "legs", "offers", "work"),
    *("revisions", "notices", "catching", "words", "run"),
)


class _Statement(NamedTuple):
    text: str
    defines: frozenset[str]
    """Empty for one that always runs."""


def _names_in(lua: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"--.*", "", lua)))


@cache
def _statements(folder: Path) -> list[_Statement]:
    shared = "".join((folder / f"{name}.lua").read_text("utf-8") for name in SHARED)
    statements = []
    for text in re.split(r"(?m)^(?=local |do$|if )", shared):
        local = re.match(r"local (?:function )?([\w, ]+)", text)
        statements.append(_Statement(text, frozenset(_names_in(local[1]) if local else ())))
    return statements


def link(own: str, folder: Path) -> str:
    """`folder` holds the shared files."""
    needed, kept = _names_in(own), [own]
    for statement in reversed(_statements(folder)):
        if not statement.defines or statement.defines & needed:
            needed |= _names_in(statement.text)
            kept.append(statement.text)
    source = "".join(reversed(kept))
    used = keys.NAMES if "key[" in source else re.findall(r"\bkey\.(\w+)", source)
    return f"{keys.as_lua(used)}\n{source}"
