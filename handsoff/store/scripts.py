"""Builds each Lua script from its file, the key table and the shared rules."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from handsoff.store import linker

FORMAT = 1
"""The stored format that this release reads and writes."""

LUA = Path(__file__).with_name("lua")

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
    source = f"local FORMAT = {FORMAT}\n{linker.link(own, LUA / 'shared')}"
    if shebang:
        flags = " flags=allow-oom" if name in RUN_WHEN_FULL else ""
        source = f"#!lua{flags if writes else ' flags=no-writes'}\n{source}"
    return Script(source, hashlib.sha1(source.encode()).hexdigest(), writes)


def names() -> list[str]:
    files = [*LUA.glob("*.lua"), *LUA.glob("read/*.lua")]
    return sorted(file.relative_to(LUA).with_suffix("").as_posix() for file in files)
