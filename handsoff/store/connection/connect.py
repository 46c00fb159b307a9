"""Makes redis-py clients from a URL."""

import os
from typing import Any

import redis
import redis.asyncio

from handsoff.store.connection import urls
from handsoff.store.steps import Node


def public_url(url: str) -> str:
    """The URL without its password or options: safe to print, and the same for the same store."""
    return urls.parse(url).public


def pool(
    url: str, timeout: float, *, awaited: bool, name: str | None = None, node: Node | None = None
) -> Any:
    """A redis-py pool for one server: `node`, else the first that the URL names."""
    library: Any = redis.asyncio if awaited else redis
    server = urls.parse(url)
    if server.socket:
        kind, place = library.UnixDomainSocketConnection, {"path": server.socket, **server.login}
    else:
        node = node or server.nodes[0]
        kind = library.SSLConnection if server.tls else library.Connection
        login = server.sentinel_login if node.is_sentinel else server.login
        place = {"host": node.host, "port": node.port, **login, **server.tls}
    for option in urls.TLS_FILES:
        file = server.tls.get(option)
        if file and not (os.path.isfile(file) and os.access(file, os.R_OK)):
            raise urls.bad_url(f"{option} names no file that can be read", "give its full path")
    return library.ConnectionPool(
        connection_class=kind,
        socket_timeout=timeout,
        socket_connect_timeout=timeout,
        client_name=None if node and node.is_sentinel else name,
        lib_name=None,
        lib_version=None,
        **place,
    )


def connect(
    url: str, timeout: float, *, awaited: bool, name: str | None = None, node: Node | None = None
) -> Any:
    """A client that never retries: `Link` knows what is safe to send again, and where."""
    kind: Any = redis.asyncio.Redis if awaited else redis.Redis
    return as_raw(kind.from_pool(pool(url, timeout, awaited=awaited, name=name, node=node)))


def as_raw(client: Any) -> Any:
    """Replies stay as the server sent them, which is quicker and alike in every redis-py."""
    client.response_callbacks.clear()
    return client
