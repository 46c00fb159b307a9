"""The lines of an export: JSON Lines, described in docs/stored-format.md."""

import re
from collections.abc import Iterable, Iterator

import orjson

_START = re.compile(rb'\{"type":"(\w+)"(?:,"ref":"([^"]*)")?')


def line(type: str, **fields: object) -> bytes:
    return orjson.dumps({"type": type, **fields}, option=orjson.OPT_APPEND_NEWLINE)


def about_work(type: str, ref: str, stored: bytes, **fields: object) -> bytes:
    """`stored` is JSON as Redis has it, and goes in unparsed."""
    return line(type, ref=ref, **fields, data=orjson.Fragment(stored))


def is_about(text: bytes, ref: str) -> bool:
    start = _START.match(text)
    return bool(start and start[2] and start[2].decode().lower() == ref.lower())


def without(lines: Iterable[bytes], ref: str) -> Iterator[bytes]:
    """An export as we wrote it, less one work."""
    removed = 0
    for text in lines:
        if is_about(text, ref):
            removed += 1
        elif text.startswith(b'{"type":"end"'):
            end = orjson.loads(text)
            yield line(**end | {"lines": end["lines"] - removed})
        else:
            yield text
