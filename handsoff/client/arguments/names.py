"""Names go into keys, paths and printed commands, so each kind is held to a plain alphabet."""

import re
from collections.abc import Iterable
from functools import lru_cache

from handsoff.baton import check_text
from handsoff.errors import UsageError

_PLAIN = (r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", "up to 64 letters, digits and . _ -")

_RULES = {
    "work name": (
        r"[A-Za-z0-9][A-Za-z0-9._/-]{0,99}",
        "up to 100 letters, digits and . _ - /",
        "BILL-52",
    ),
    "handle": (*_PLAIN, "build-agent"),
    "workspace": (*_PLAIN, "billing"),
    "label": (*_PLAIN, "backend"),
    "session": (
        r"[A-Za-z0-9][A-Za-z0-9._:@/+=-]{0,127}",
        "up to 128 letters, digits and . _ - : @ / + =",
        "build-7",
    ),
}


@lru_cache(maxsize=4096)
def _checked(kind: str, name: str) -> str:
    pattern, alphabet, example = _RULES[kind]
    if not re.fullmatch(pattern, name):
        # Not quoted: what was passed by mistake may be a secret.
        raise UsageError(
            f"That {kind} cannot be used.",
            f"a {kind} starts with a letter or digit and has {alphabet}, in ASCII",
            f"use a {kind} like {example}",
        )
    check_text(kind, name, 128)
    return name


def ref(name: str) -> str:
    """Keeps its case for display; `bill-52` and `BILL-52` are one work."""
    return _checked("work name", name)


def handle(name: str) -> str:
    return _checked("handle", name).lower()


def workspace(name: str) -> str:
    return _checked("workspace", name).lower()


def label(name: str) -> str:
    return _checked("label", name).lower()


def session(name: str) -> str:
    return _checked("session", name)


def several(names: str | Iterable[str]) -> list[str]:
    """A list given as items, as `a,b`, or as both."""
    items = [names] if isinstance(names, str) else names
    found = [name.strip() for item in items for name in item.split(",") if name.strip()]
    if len(found) > 100:
        raise UsageError("That list is too long.", f"{len(found)} names", "give at most 100")
    return list(dict.fromkeys(found))


def slug(text: str, fallback: str) -> str:
    """A usable name made from a folder's or a user's name."""
    return re.sub(r"[^a-z0-9._-]+", "-", text.lower()).strip("._-")[:40] or fallback
