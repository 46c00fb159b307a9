"""Builds each Lua script from its file, the key table and the shared rules."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from handsoff.store import keys

FORMAT = 1
"""The stored format that this release reads and writes."""

LUA = Path(__file__).with_name("lua")

# The files of lua/shared. Each may use those before it.
_SHARED = (
    *("base", "presence", "events", "index", "legs", "offers", "work"),
    *("prerequisites", "revisions", "notices", "catching", "words", "run"),
)

# These store no new text, and on a full server carriers must still keep and give up their work.
RUN_WHEN_FULL = {"renew", "end", "check_in", "sweep", "look", "undo", "leave", "acknowledge"}
# And these free memory.
RUN_WHEN_FULL |= {"purge", "packable", "pack", "scrub"}


class Script(NamedTuple):
    source: str
    sha: str
    writes: bool


@cache
def script(name: str, *, shebang: bool = True) -> Script:
    """The script `lua/NAME.lua`. Those under `read/` cannot write.

    With a `#!lua` line, a server that is out of memory refuses the script before its first write
    instead of in the middle. fakeredis does not know that line.
    """
    writes = not name.startswith("read/")
    own = (LUA / f"{name}.lua").read_text("utf-8")
    source = f"local FORMAT = {FORMAT}\n{_with_shared(own)}"
    if shebang:
        flags = " flags=allow-oom" if name in RUN_WHEN_FULL else ""
        source = f"#!lua{flags if writes else ' flags=no-writes'}\n{source}"
    return Script(source, hashlib.sha1(source.encode()).hexdigest(), writes)


def names() -> list[str]:
    files = [*LUA.glob("*.lua"), *LUA.glob("read/*.lua")]
    return sorted(file.relative_to(LUA).with_suffix("").as_posix() for file in files)


class _Statement(NamedTuple):
    text: str
    defines: set[str]
    """Empty for one that always runs."""


def _names_in(lua: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"--.*", "", lua)))


@cache
def _shared_statements() -> list[_Statement]:
    shared = "".join((LUA / "shared" / f"{name}.lua").read_text("utf-8") for name in _SHARED)
    statements = []
    for text in re.split(r"(?m)^(?=local |do$|if )", shared):
        local = re.match(r"local (?:function )?([\w, ]+)", text)
        statements.append(_Statement(text, _names_in(local[1]) if local else set()))
    return statements


def _with_shared(own: str) -> str:
    """Puts before a script just those shared definitions and keys that it uses.

    Redis runs a script from its top on every call, so each unused function would cost every call.
    """
    needed, kept = _names_in(own), [own]
    for statement in reversed(_shared_statements()):
        if not statement.defines or statement.defines & needed:
            needed |= _names_in(statement.text)
            kept.append(statement.text)
    source = "".join(reversed(kept))
    used = keys.NAMES if "key[" in source else re.findall(r"\bkey\.(\w+)", source)
    return f"{keys.as_lua(used)}\n{source}"
