"""Runs the dashboard: takes a port, says where it is, and serves until it is interrupted."""

import asyncio
import errno
import os
import re
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterable
from contextlib import suppress

import uvicorn

from handsoff.client.who.identity import Identity
from handsoff.errors import UsageError
from handsoff.web import routes
from handsoff.web.guard import Guard, host_name
from handsoff.web.metrics import Metrics
from handsoff.web.workspaces import Workspaces

USUAL_PORT = 7433
TOKEN_VARIABLE = "HANDSOFF_UI_TOKEN"

_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def _fixed_token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and not re.fullmatch(r"[A-Za-z0-9._~+/=-]{16,256}", token):
        raise UsageError(
            "The dashboard's token cannot be used.",
            f"{TOKEN_VARIABLE} has 16 to 256 letters, digits and . _ ~ + / = -",
            "make one with `openssl rand -hex 24`, or unset it for a new token on each run",
        )
    return token or None


def _allowed(name: str) -> str:
    found = host_name(f"[{name}]" if name.count(":") > 1 and "[" not in name else name)
    if not found or not re.fullmatch(r"[a-z0-9._:-]+", found):
        raise UsageError(
            "That host name cannot be used.",
            "--allow-host takes one name or address, with no scheme, path or wildcard",
            "give it like `--allow-host relay.example.com`",
        )
    return found


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, TypeError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _listen(host, 0)
        raise UsageError(
            "The dashboard cannot listen there.",
            str(getattr(error, "strerror", error)),
            "choose another --port or --host, or leave them out",
        ) from None


def _open_browser(url: str) -> None:
    # With no desktop, `webbrowser` would take over the terminal with a text browser.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


class _Server(uvicorn.Server):
    def __init__(self, guard: Guard, workspaces: Workspaces) -> None:
        config = uvicorn.Config(
            guard,
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        self._workspaces = workspaces

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn waits for responses to end, and a stream of events never would.
        self._workspaces.end_feeds()
        await super().shutdown(sockets)


def serve(
    workspace: str,
    who: Identity,
    *,
    announce: Callable[[str], None],
    host: str = "127.0.0.1",
    port: int | None = None,
    allow_hosts: Iterable[str] = (),
    open_browser: bool = False,
) -> None:
    """`announce` is given the URL once the relay has answered. It never holds a fixed token."""
    fixed, workspaces = _fixed_token(), Workspaces(workspace, who)
    token, metrics = fixed or secrets.token_urlsafe(24), Metrics(workspaces)
    name = _EVERYWHERE.get(host, host).lower()
    hosts = [name, *map(_allowed, allow_hosts)]
    guard = Guard(routes.application(workspaces, metrics), token, hosts, routes.SHELL)

    async def run(listener: socket.socket) -> None:
        try:
            await metrics.start()
            url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/"
            announce(url if fixed else f"{url}?token={token}")
            if open_browser:
                _open_browser(f"{url}?ticket={guard.ticket()}")
            await _Server(guard, workspaces).serve([listener])
        finally:
            await workspaces.disconnect()

    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        # Connections inherit it, and an event must not wait for the one before to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        asyncio.run(run(listener))
