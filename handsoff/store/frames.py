"""Replies that carry bytes which JSON cannot: a line of JSON, then the parts that it sizes."""

from itertools import accumulate, pairwise
from typing import Any

import orjson


def split(reply: bytes) -> tuple[dict[str, Any], list[bytes]]:
    line, _, rest = reply.partition(b"\n")
    head = orjson.loads(line)
    edges = accumulate(head.get("sizes", ()), initial=0)
    return head, [rest[start:end] for start, end in pairwise(edges)]
