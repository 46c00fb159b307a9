"""All that a command prints goes through here, and is made safe for a terminal on its way."""

import errno
import json
import os
import re
import sys
from contextlib import suppress
from itertools import takewhile
from typing import TextIO

import orjson
from pydantic import BaseModel

from handsoff.baton import for_terminal
from handsoff.errors import HandsoffError


def _write(stream: TextIO | None, text: str) -> None:
    """Unbuffered, so that a caller who gets no error knows that the text has left."""
    if stream is None:
        raise BrokenPipeError(errno.EPIPE, "the output is closed")
    data = memoryview(text.encode("utf-8", "backslashreplace") + b"\n")
    while data:
        data = data[os.write(stream.fileno(), data) :]


def say(text: str, *, stress: str = "") -> None:
    """On a terminal, lines that start with `stress` are coloured."""
    text = for_terminal(text)
    if stress and screen() and not os.environ.get("NO_COLOR"):
        text = re.sub(rf"(?m)^{re.escape(stress)}.*$", "\x1b[33m\\g<0>\x1b[0m", text)
    _write(sys.stdout, text)


def warn(text: str) -> None:
    with suppress(OSError):
        _write(sys.stderr, for_terminal(text))


def _plain(value: object) -> object:
    return value.model_dump() if isinstance(value, BaseModel) else str(value)


def say_json(value: object) -> None:
    text = orjson.dumps(value, default=_plain, option=orjson.OPT_UTC_Z).decode()
    # JSON lets C1 controls and bidi overrides through raw. Escaped, they parse the same.
    _write(sys.stdout, text if for_terminal(text) == text else json.dumps(orjson.loads(text)))


def wants_json(argv: list[str]) -> bool:
    """For a command line that was never parsed."""
    return "--json" in takewhile(lambda word: word != "--", argv)


def refuse(error: HandsoffError, *, as_json: bool) -> None:
    if not as_json:
        return warn(str(error))
    message, detail, fix = (
        text.encode("utf-8", "backslashreplace").decode()
        for text in (error.message, error.detail, error.fix)
    )
    facts = {"code": error.code, "message": f"{message} ({detail})", "fix": fix, "detail": detail}
    extras = {name: getattr(error, name, None) for name in ("rule", "draft", "late_save")}
    with suppress(OSError):
        say_json({"error": facts | {name: extra for name, extra in extras.items() if extra}})
    return None


def screen() -> os.terminal_size | None:
    """The terminal's size, or None when the output is piped."""
    with suppress(OSError, AttributeError):
        size = os.get_terminal_size(sys.stdout.fileno())
        return size if size.columns else None
    return None
