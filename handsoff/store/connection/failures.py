"""Sorts what can go wrong with a server, and says it as our errors."""

import errno
import os
import ssl

from redis import exceptions as redis_errors

from handsoff.errors import HandsoffError, Unreachable

LOST = (redis_errors.ConnectionError, redis_errors.TimeoutError, OSError)
SILENT = (redis_errors.TimeoutError, TimeoutError)

# redis-py 5 leaves the word in the message; later ones have a class for it.
_MOVING_WORDS = ("MOVED ", "ASK ", "TRYAGAIN ", "CLUSTERDOWN ", "MASTERDOWN ", "UNBLOCKED ")
_MOVING_CLASSES = (
    redis_errors.AskError,
    redis_errors.TryAgainError,
    redis_errors.ClusterDownError,
    redis_errors.ReadOnlyError,
)

_SANDBOX_VARIABLES = ("SANDBOX_RUNTIME", "CODEX_SANDBOX_NETWORK_DISABLED")

# What the server's error says -> code, what it means, the fix.
_SERVER_SAYS = {
    ("maxmemory",): (
        "server_full",
        "The server is out of memory.",
        "raise maxmemory on the server",
    ),
    ("MISCONF",): (
        "server_disk",
        "The server cannot write to its disk.",
        "free space on the server's disk",
    ),
    ("read only", "readonly", "READONLY", "MASTERDOWN", "NOREPLICAS"): (
        "server_read_only",
        "The server takes no writes now.",
        "point HANDSOFF_URL at the primary, or wait for the failover to end",
    ),
    ("permissions", "NOPERM", "ACL failure", "can't access", "can't run this command"): (
        "forbidden",
        "This user may not do that in this workspace.",
        "use a HANDSOFF_URL whose user has the right to it",
    ),
    ("BUSY",): ("unreachable", "The server is busy with a script.", "try again"),
}


class Moving(redis_errors.RedisError):
    """The servers answer, but none is the workspace's primary just now."""


class Uncopied(redis_errors.RedisError):
    """The primary has the write, and a replica that could replace it may not."""


class NoReplica(Unreachable):
    code = "no_replica"

    @property
    def is_temporary(self) -> bool:
        return True


def is_moving(error: Exception) -> bool:
    return isinstance(error, (Moving, *_MOVING_CLASSES)) or str(error).startswith(_MOVING_WORDS)


def is_denied(error: object) -> bool:
    """Whether the server lacks the command, or keeps it from this user."""
    return isinstance(error, redis_errors.NoPermissionError) or "unknown command" in str(error)


def _cause(error: Exception) -> BaseException | None:
    return error if isinstance(error, OSError) else error.__context__


def _said(error: Exception) -> str:
    # A server quotes the arguments of a command that it does not know, even if that is AUTH.
    return str(error).partition(" script: ")[0].partition(", with args")[0][:200]


def wrong_login(where: str, fix: str = "correct them in HANDSOFF_URL") -> Unreachable:
    return Unreachable(
        "The server refused the login.",
        f"{where} did not accept the user name and password",
        fix,
        code="login_refused",
    )


def wrong_kind(where: str, kind: str) -> Unreachable:
    what, scheme = {
        "single": ("a single server", "redis"),
        "sentinel": ("a Sentinel", "redis+sentinel"),
        "cluster": ("a node of a Cluster", "redis+cluster"),
    }[kind]
    scheme = scheme.replace("redis", "rediss") if where.startswith("rediss") else scheme
    return Unreachable(
        "The URL names another kind of server.",
        f"{where} is {what}",
        f"start HANDSOFF_URL with {scheme}://",
        code="wrong_server_kind",
    )


def _is_sandbox(cause: BaseException | None) -> bool:
    if not isinstance(cause, OSError) or isinstance(cause, TimeoutError):
        return False
    # A sandbox with a network of its own denies nothing: there is just no server in it.
    return cause.errno == errno.EPERM or any(map(os.environ.get, _SANDBOX_VARIABLES))


def lost(where: str, error: Exception, *, answered: bool, ours: bool) -> Unreachable:
    cause = _cause(error)
    fix = "start the server or correct HANDSOFF_URL, then try again"
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Unreachable(
            "The server's certificate cannot be trusted.",
            f"{where}: {cause.verify_message.rstrip('.')}",
            "use a host name that the certificate has, and for a private CA add "
            "?ssl_ca_certs=FILE to HANDSOFF_URL",
            code="certificate_refused",
        )
    if isinstance(cause, ssl.SSLError):
        fix = "check that the port speaks TLS, and HANDSOFF_URL's ssl_ files, then try again"
    elif _is_sandbox(cause) and not answered:
        return Unreachable(
            "A sandbox keeps this command from reaching the relay.",
            f"the sandbox denies the connection to {where}",
            "use the handsoff MCP tools, which run outside the sandbox",
            code="sandboxed",
        )
    if isinstance(error, SILENT):
        what = "does not answer"
    elif isinstance(error, LOST):
        what = f"cannot be reached ({getattr(cause, 'strerror', None) or _said(error)})"
    else:
        what = f"has no primary for this workspace just now ({_said(error)})"
        fix = "wait for the failover or the slot's move to end, then try again"
    fix = "run `handsoff server stop`, then try again" if ours else fix
    return Unreachable("The relay is out of reach.", f"{where} {what}", fix)


def no_replica(where: str, error: Uncopied) -> NoReplica:
    return NoReplica(
        "No replica has confirmed the write.",
        f"{where} has applied it, but {error}, so a failover could undo it",
        "bring the replica back, or add ?replicas=0 to HANDSOFF_URL to do without",
    )


def refused(where: str, error: Exception) -> HandsoffError:
    if isinstance(error, redis_errors.InvalidResponse):
        return Unreachable(
            "What answers there is not Redis.",
            f"{where} does not speak Redis's protocol",
            "correct HANDSOFF_URL",
        )
    said = _said(error)
    for words, (code, message, fix) in _SERVER_SAYS.items():
        if any(word in said for word in words):
            return Unreachable(message, f"{where} said: {said}", fix, code=code)
    return HandsoffError(
        "The server answered with an error.", f"{where} said: {said}", "run `handsoff doctor`"
    )
