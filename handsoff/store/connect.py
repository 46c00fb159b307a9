"""Makes redis-py clients from a URL."""

from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import redis
import redis.asyncio

from handsoff.errors import UsageError


def _bad_url() -> UsageError:
    # The URL may hold a password, so the error does not quote it.
    return UsageError(
        "The server's URL cannot be read.",
        "the URL is not a redis://, rediss:// or unix:// URL",
        "set HANDSOFF_URL like redis://HOST:6379/0, or unset it to use the embedded relay",
    )


def public_url(url: str) -> str:
    """The URL without its password or options: safe to print, and the same for the same store."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise _bad_url() from None
    login, _, host = parts.netloc.rpartition("@")
    # An unescaped / ? or # in a password ends the host early and leaves the rest in plain view.
    if parts.scheme != "unix" and "@" in parts.path + parts.query + parts.fragment:
        raise _bad_url()
    user = login.partition(":")[0]
    db = parse_qs(parts.query).get("db")
    place = f"{parts.scheme}://{user + '@' if user else ''}{host}{unquote(parts.path)}"
    return place + (f"?db={db[0]}" if db else "")


def connect(url: str, timeout: float, *, awaited: bool, name: str | None = None) -> Any:
    """A client that never retries by itself: `Link` knows what is safe to send again."""
    kind: Any = redis.asyncio.Redis if awaited else redis.Redis
    try:
        client = kind.from_url(
            url,
            socket_timeout=timeout,
            socket_connect_timeout=timeout,
            client_name=name,
            lib_name=None,
            lib_version=None,
        )
        client.connection_pool.connection_class(**client.connection_pool.connection_kwargs)
    except (ValueError, TypeError, redis.RedisError):
        raise _bad_url() from None
    return as_raw(client)


def as_raw(client: Any) -> Any:
    """Replies stay as the server sent them, which is quicker and alike in every redis-py."""
    client.response_callbacks.clear()
    return client
