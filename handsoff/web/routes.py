"""The dashboard's addresses. Those under /api take the workspace as `w`."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from datetime import timedelta
from pathlib import Path

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import ErrorDetails
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from handsoff import errors
from handsoff.web import acts, wire
from handsoff.web.metrics import Metrics
from handsoff.web.pages import board, timeline, work
from handsoff.web.workspaces import Workspace, Workspaces

STATIC = Path(__file__).with_name("static")

_LARGEST_ACT = 64 * 1024
_STATUS = (
    (errors.UsageError, 400),
    (errors.NotFound, 404),
    (errors.StateRefused, 409),
    (errors.TextRefused, 422),
    (errors.Unreachable, 503),
)


def _shell() -> bytes:
    """Names every module, so that the browser need not find them one import at a time."""
    modules = sorted(file.relative_to(STATIC).as_posix() for file in STATIC.rglob("*.js"))
    links = "".join(f'<link rel="modulepreload" href="static/{name}">' for name in modules)
    page = STATIC.with_name("index.html").read_text("utf-8")
    return page.replace("<!-- modules -->", links).encode()


SHELL = _shell()


class Query(BaseModel):
    w: str | None = None
    ref: str = ""
    words: str = ""
    rev: int | None = None
    late: int | None = None
    old: int | None = None
    new: int | None = None
    minutes: int = Field(60, ge=1, le=timeline.LONGEST // timedelta(minutes=1))


_PAGES: dict[str, Callable[[Workspace, Query], Awaitable[object]]] = {
    "closed": lambda w, q: board.closed(w.relay),
    "search": lambda w, q: board.search(w.relay, q.words),
    "timeline": lambda w, q: w.timeline.read(timedelta(minutes=q.minutes)),
    "work": lambda w, q: work.page(w.relay, q.ref),
    "revision": lambda w, q: work.revision(w.relay, q.ref, q.rev, q.late),
    "changes": lambda w, q: work.changes(w.relay, q.ref, q.old, q.new),
}


class _Events(StreamingResponse):
    def __init__(self, frames: AsyncGenerator[bytes, None]) -> None:
        super().__init__(
            frames, headers={"x-accel-buffering": "no"}, media_type="text/event-stream"
        )
        self._frames = frames

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Starlette leaves a generator to the garbage collector, and this one holds a subscription.
        async with aclosing(self._frames):
            await super().__call__(scope, receive, send)


def _bad_request(detail: str) -> errors.UsageError:
    return errors.UsageError("That request cannot be read.", detail, "correct it and send it again")


def _fault(fault: ErrorDetails) -> str:
    """By its place and its kind alone: a value, or a field that is not ours, may be a secret."""
    place = () if fault["type"] == "extra_forbidden" else fault["loc"]
    return f"{'.'.join(map(str, place)) or 'body'}: {fault['type']}"


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        error = _bad_request("; ".join(map(_fault, error.errors()[:5])))
    assert isinstance(error, errors.HandsoffError)
    status = next((status for kind, status in _STATUS if isinstance(error, kind)), 500)
    return wire.refusal(error, 403 if error.code == "forbidden" else status)


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _LARGEST_ACT:
            raise _bad_request(f"an act is at most {_LARGEST_ACT:,} bytes")
    return body


def application(workspaces: Workspaces, metrics: Metrics) -> Starlette:
    def asked(request: Request) -> tuple[Workspace, Query]:
        query = Query.model_validate(dict(request.query_params))
        return workspaces[query.w or workspaces.first], query

    def page(name: str) -> Route:
        async def read(request: Request) -> Response:
            return wire.answer(await _PAGES[name](*asked(request)))

        return Route(f"/api/{name}", read)

    async def shell(request: Request) -> Response:
        return Response(SHELL, media_type="text/html")

    async def about(request: Request) -> Response:
        return wire.answer({"handle": workspaces.who.handle, "workspace": workspaces.first})

    async def names(request: Request) -> Response:
        return wire.answer(await workspaces.names())

    async def events(request: Request) -> Response:
        return _Events(asked(request)[0].feed.frames())

    async def act(request: Request) -> Response:
        wanted = acts.ACT.validate_json(await _body(request))
        return wire.answer({"said": await acts.run(wanted, asked(request)[0].relay)})

    async def scrape(request: Request) -> Response:
        return Response(await metrics.scrape(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    routes = [
        Route("/", shell),
        Route("/api/about", about),
        Route("/api/workspaces", names),
        Route("/api/events", events),
        Route("/api/act", act, methods=["POST"]),
        *map(page, _PAGES),
        Route("/metrics", scrape),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    handlers = {errors.HandsoffError: _refused, ValidationError: _refused}
    return Starlette(routes=routes, exception_handlers=handlers)
