"""Who may ask: every request's Host, Origin and token are checked before any route sees it.

There are no cookies, since a browser shares those with every other port of localhost. The page
keeps the token in its own origin's storage and sends it as a bearer header.
"""

import secrets
from collections.abc import Iterable
from urllib.parse import urlencode, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handsoff.errors import HandsoffError
from handsoff.web import wire

LOOPBACK = ("localhost", "127.0.0.1", "::1")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def host_name(authority: str) -> str | None:
    """The name in `name:port`, in lower case; None if it is anything but that."""
    try:
        parts = urlsplit(f"//{authority}")
    except ValueError:
        return None
    return parts.hostname if parts.netloc == authority and "@" not in authority else None


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


class Guard:
    """`hosts` are the names it answers to beside loopback's. `shell` is the page with no data."""

    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str], shell: bytes) -> None:
        self._app = app
        self._token = token
        self._named = set(hosts) - set(LOOPBACK)
        self._shell = shell
        self._ticket: str | None = None

    def ticket(self) -> str:
        """Stands for the token once. Other users can read the command that starts a browser."""
        self._ticket = secrets.token_urlsafe(24)
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        app = self._turned_away(HTTPConnection(scope)) or self._app
        await app(scope, receive, send_with_headers)

    def _turned_away(self, request: HTTPConnection) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        if host_name(host) not in (*LOOPBACK, *self._named):
            fix = "use the printed URL, or start `handsoff ui` with --allow-host NAME"
            return _refuse(403, "foreign_host", "The dashboard does not go by that name.", fix)
        if not self._is_own_origin(request.headers.get("origin"), host):
            fix = "use the dashboard's own page"
            return _refuse(403, "foreign_origin", "Other sites may not use the dashboard.", fix)
        # Browsers fetch modules and styles with no header of ours. They hold no data.
        if path.startswith("/static/") or self._has_token(request):
            return None
        if path != "/":
            fix = "open the URL that `handsoff ui` printed, or send `Authorization: Bearer TOKEN`"
            return _refuse(401, "token_needed", "The dashboard needs its token.", fix)
        if self._ticket and _same(request.query_params.get("ticket", ""), self._ticket):
            self._ticket = None
            return RedirectResponse(f"./?{urlencode({'token': self._token})}", 303)
        # After a reload the address has no token. The page finds the one it kept, or asks.
        return Response(self._shell, 401, {"www-authenticate": "Bearer"}, "text/html")

    def _is_own_origin(self, origin: str | None, host: str) -> bool:
        if origin is None:
            return True
        authority = origin.partition("://")[2]
        # A proxy may rewrite Host, so a name that the operator gave counts by itself.
        return authority.lower() == host.lower() or host_name(authority) in self._named

    def _has_token(self, request: HTTPConnection) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return _same(given.strip(), self._token)
        in_address = request.query_params.get("token", "")
        return request.scope["method"] in ("GET", "HEAD") and _same(in_address, self._token)


def _refuse(status: int, code: str, message: str, fix: str) -> Response:
    response = wire.refusal(
        HandsoffError(message, "the request was refused", fix, code=code), status
    )
    if status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response
