"""What goes to the browser, as JSON and as server-sent events."""

from typing import Any

import orjson
from pydantic import BaseModel
from starlette.responses import Response

from handsoff.baton import for_terminal
from handsoff.errors import HandsoffError


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_none=True)
    raise TypeError(type(value))


def _visible(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _visible(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_visible(item) for item in value]
    return for_terminal(value) if isinstance(value, str) else value


def encode(value: object) -> bytes:
    data = orjson.dumps(value, default=_plain)
    # A page obeys bidi overrides as a terminal does, so they are shown as escapes here too.
    if data.isascii() or for_terminal(text := data.decode()) == text:
        return data
    return orjson.dumps(_visible(orjson.loads(data)))


def frame(kind: str, value: object) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (kind.encode(), encode(value))


def answer(value: object, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


def problem(error: HandsoffError) -> dict[str, str]:
    return {"code": error.code, "message": error.message, "detail": error.detail, "fix": error.fix}


def refusal(error: HandsoffError, status: int) -> Response:
    return answer({"error": problem(error)}, status)
