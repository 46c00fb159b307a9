"""Reads a server's URL. It may hold a password anywhere, so no error quotes it."""

import os
import re
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from handsoff.errors import UsageError
from handsoff.store.steps import Node

Kind = Literal["single", "sentinel", "cluster"]

TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")

_SCHEME = r"unix|rediss?(\+sentinel|\+cluster)?"
_HOST = r"(?:\[([0-9A-Fa-f:.]+)\]|((?:[\w-]{1,63}\.)*[\w-]{1,63}\.?))(?::([0-9]{1,5}))?"
_ESCAPE = "percent-encode any / ? # & @ [ ] % in a password"

_NUMBER, _TEXT = ("[0-9]{1,4}", "a whole number"), (".+", "a value")
_OPTIONS = {"db": _NUMBER, "replicas": _NUMBER, "username": _TEXT, "password": _TEXT}
_SENTINEL_OPTIONS = {"sentinel_username": _TEXT, "sentinel_password": _TEXT}
_TLS_OPTIONS = dict.fromkeys(TLS_FILES, _TEXT) | {
    "ssl_check_hostname": ("(?i)true|false", "true or false"),
    "ssl_cert_reqs": ("required|none", "required or none"),
}


@dataclass(frozen=True)
class ServerUrl:
    public: str
    """Without password or options: safe to print, and the same for the same store."""
    kind: Kind
    nodes: tuple[Node, ...]
    """The server, the Sentinels or some of the Cluster's nodes. Empty for a Unix socket."""
    socket: str
    service: str
    """The name under which the Sentinels know the primary."""
    replicas: int | None
    """How many must confirm a write, if the URL says."""
    # The rest are redis-py's arguments.
    tls: dict[str, Any] = field(repr=False)
    login: dict[str, Any] = field(repr=False)
    sentinel_login: dict[str, Any] = field(repr=False)


def bad_url(detail: str, fix: str = "write it like redis://USER:PASSWORD@HOST:6379") -> UsageError:
    return UsageError(
        "The server's URL cannot be read.",
        detail,
        f"{fix}, in HANDSOFF_URL or wherever the URL is set",
    )


def parse(url: str) -> ServerUrl:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        raise bad_url("the URL has a character that is out of place", _ESCAPE) from None
    scheme = parts.scheme
    if not re.fullmatch(_SCHEME, scheme):
        raise bad_url(
            "the URL is not a redis://, rediss://, unix://, redis+sentinel:// "
            "or redis+cluster:// URL"
        )
    login, _, hosts = parts.netloc.rpartition("@")
    user, colon, password = login.partition(":")
    is_unix = scheme == "unix"
    # An unescaped / ? or # in a password ends the host early and leaves the rest in plain view.
    after_host = parts.query + ("" if is_unix and not parts.netloc else parts.path)
    if "@" in after_host or "#" in url:
        raise bad_url("the URL has a # or an @ that is out of place", _ESCAPE)
    if user and not colon:
        # redis-cli would take it for a password, and redis-py for a user name.
        raise bad_url("what stands before the @ has no colon", "write USER:PASSWORD@ or :PASSWORD@")

    kind: Any = scheme.partition("+")[2] or "single"
    is_tls = scheme.startswith("rediss")
    options = _options(parts.query, kind, is_tls)
    path = unquote(parts.path, errors="surrogateescape")
    if is_unix and (hosts or not path.startswith("/")):
        raise bad_url("the socket's path is not absolute", "write it like unix:///run/redis.sock")
    service, db = ("", "") if is_unix else _service_and_db(path, kind)
    db = options.get("db", db)
    if kind == "cluster" and int(db or 0):
        raise bad_url("a Cluster has only database 0", "leave the database out")

    public = f"{scheme}://{user + '@' if user else ''}{hosts}{unquote(parts.path)}"
    return ServerUrl(
        public=public + (f"?db={db}" if "db" in options else ""),
        kind=kind,
        nodes=() if is_unix else _nodes(hosts, kind),
        socket=path if is_unix else "",
        service=service,
        replicas=int(options["replicas"]) if "replicas" in options else None,
        tls=_tls(options) if is_tls else {},
        login=_login(user or options.get("username"), password or options.get("password"))
        | {"db": int(db or 0)},
        sentinel_login=_login(options.get("sentinel_username"), options.get("sentinel_password")),
    )


def _options(query: str, kind: Kind, is_tls: bool) -> dict[str, str]:
    """Still percent-encoded. `parse_qs` would turn a password's + into a space."""
    known = _OPTIONS | (_SENTINEL_OPTIONS if kind == "sentinel" else {})
    known |= _TLS_OPTIONS if is_tls else {}
    options: dict[str, str] = {}
    for name, _, value in (pair.partition("=") for pair in query.split("&") if pair):
        if name in _TLS_OPTIONS and not is_tls:
            raise bad_url(f"{name} is set, but the URL does not ask for TLS", "start with rediss")
        if name not in known:
            # After a password, it may be the rest of that password.
            is_safe = re.fullmatch(r"[a-z_]{1,40}", name) and "password" not in "".join(options)
            raise bad_url(
                f"{name if is_safe else f'option {len(options) + 1}'} is not an option of this URL",
                f"use only {', '.join(known)}",
            )
        pattern, wanted = known[name]
        if name in options or not re.fullmatch(pattern, value):
            raise bad_url(f"the option {name} takes {wanted}, once", "correct the option")
        options[name] = value
    return options


def _service_and_db(path: str, kind: Kind) -> tuple[str, str]:
    if kind == "sentinel":
        if found := re.fullmatch(r"/([\w.-]+)(?:/([0-9]{0,4}))?", path):
            return found[1], found[2] or ""
        raise bad_url(
            "a Sentinel URL ends with the primary's name",
            "write it like redis+sentinel://HOST:26379,HOST:26379/NAME",
        )
    if not re.fullmatch(r"(/[0-9]{0,4})?/?", path):
        raise bad_url("what follows the host is not a database number")
    return "", path.strip("/")


def _nodes(hosts: str, kind: Kind) -> tuple[Node, ...]:
    if kind == "single" and "," in hosts:
        raise bad_url("the URL has several hosts", "start with redis+sentinel or redis+cluster")
    nodes = []
    for host in hosts.split(","):
        found = re.fullmatch(_HOST, host)
        if not found or not 0 < int(found[3] or 1) < 65536:
            raise bad_url("a host or its port is missing or malformed")
        port = int(found[3] or (26379 if kind == "sentinel" else 6379))
        nodes.append(Node(found[1] or found[2], port, is_sentinel=kind == "sentinel"))
    return tuple(nodes)


def _login(user: str | None, password: str | None) -> dict[str, Any]:
    def exact(text: str | None) -> bytes:
        return unquote_to_bytes(os.fsencode(text or ""))

    return {"username": exact(user) or None, "password": exact(password)}


def _tls(options: dict[str, str]) -> dict[str, Any]:
    files = {
        name: os.path.expanduser(unquote(options[name])) for name in TLS_FILES if name in options
    }
    if "ssl_keyfile" in files and "ssl_certfile" not in files:
        raise bad_url("ssl_keyfile is set without ssl_certfile", "give both")
    required = options.get("ssl_cert_reqs", "required")
    # redis-py 5 checks no host name unless it is told to.
    named = required != "none" and options.get("ssl_check_hostname", "true").lower() == "true"
    return files | {"ssl_cert_reqs": required, "ssl_check_hostname": named}
