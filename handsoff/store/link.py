"""The link to one server: its handshake, what is sent again, and its failures as our errors."""

import errno
import time
from collections.abc import Callable
from typing import Any

from redis import exceptions as redis_errors

from handsoff.errors import HandsoffError, Unreachable
from handsoff.store import keys
from handsoff.store.connect import public_url
from handsoff.store.scripts import script
from handsoff.store.server_facts import ServerFacts
from handsoff.store.steps import Command, Local, Pause, Steps

_LOST = (redis_errors.ConnectionError, redis_errors.TimeoutError, OSError)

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


class Link:
    """`patience` is how long to keep at a server that was answering: a write may have landed.

    `start` is called before each handshake, to bring up a server that is ours.
    """

    def __init__(
        self,
        url: str,
        *,
        patience: float,
        start: Callable[[], object] | None = None,
        shebang: bool = True,
    ) -> None:
        self.where = public_url(url)
        self.facts: ServerFacts | None = None
        self._ready = False
        self._patience = patience
        self._start = start
        self._shebang = shebang

    def run_script(self, name: str, workspace: str, call: bytes, body: bytes) -> Steps[bytes]:
        lua = script(name, shebang=self._shebang)
        suffix = "" if lua.writes else "_RO"
        rest = (2, *keys.declared(workspace), call, body)
        try:
            reply = yield from self.send(Command((f"EVALSHA{suffix}", lua.sha, *rest)))
        except redis_errors.NoScriptError:
            reply = yield from self.send(Command((f"EVAL{suffix}", lua.source, *rest)))
        return bytes(reply)

    def send(self, command: Command) -> Steps[Any]:
        """Every command is safe to repeat: it reads, or it carries a request id."""
        give_up_at = None
        while True:
            answered = self._ready
            try:
                if not answered:
                    yield from self._shake_hands()
                    answered = True
                return (yield command)
            except redis_errors.NoScriptError:
                raise
            except redis_errors.AuthenticationError:
                raise self._wrong_login() from None
            except _LOST as error:
                self._ready = False
                if give_up_at is not None:
                    yield Pause(0.02)
                elif answered or isinstance(error, redis_errors.BusyLoadingError):
                    give_up_at = time.time() + self._patience
                # The wall clock, so that a machine that slept does not go on as if it had not.
                if give_up_at is None or time.time() >= give_up_at:
                    raise self._lost(error, in_doubt=give_up_at is not None) from None
            except redis_errors.RedisError as error:
                raise self._refused(error) from None

    def _shake_hands(self) -> Steps[None]:
        if self._start:
            yield Local(self._start)
        info = yield Command(("INFO",))
        facts = ServerFacts.from_info(info)
        facts.require_usable(self.where)
        if facts.appends and not self._start:
            try:
                setting = yield Command(("CONFIG GET", "appendfsync"))
                facts = ServerFacts.from_info(info, setting[1] if setting else None)
            except redis_errors.ResponseError:
                pass  # Hosted servers and least-privilege users have no CONFIG.
        self.facts, self._ready = facts, True

    def _wrong_login(self) -> Unreachable:
        return Unreachable(
            "The server refused the login.",
            f"{self.where} did not accept the user name and password",
            "correct them in HANDSOFF_URL",
            code="login_refused",
        )

    def _lost(self, error: Exception, *, in_doubt: bool) -> Unreachable:
        cause = error if isinstance(error, OSError) else error.__context__
        if isinstance(cause, OSError) and cause.errno == errno.EPERM:
            return Unreachable(
                "A sandbox keeps this command from reaching the relay.",
                f"the sandbox denies the connection to {self.where}",
                "use the handsoff MCP tools, which run outside the sandbox",
                code="sandboxed",
            )
        if isinstance(error, redis_errors.TimeoutError | TimeoutError):
            what = "does not answer"
        else:
            what = f"cannot be reached ({getattr(cause, 'strerror', None) or error})"
        doubt = ", so what was last sent may or may not have been applied" if in_doubt else ""
        fix = (
            "run `handsoff server stop`, then try again"
            if self._start
            else "start the server or correct HANDSOFF_URL, then try again"
        )
        return Unreachable("The relay is out of reach.", f"{self.where} {what}{doubt}", fix)

    def _refused(self, error: redis_errors.RedisError) -> HandsoffError:
        said = str(error).partition(" script: ")[0][:200]
        if isinstance(error, redis_errors.InvalidResponse):
            self._ready = False
            return Unreachable(
                "What answers there is not Redis.",
                f"{self.where} does not speak Redis's protocol",
                "correct HANDSOFF_URL",
            )
        for words, (code, message, fix) in _SERVER_SAYS.items():
            if any(word in said for word in words):
                return Unreachable(message, f"{self.where} said: {said}", fix, code=code)
        return HandsoffError(
            "The server answered with an error.",
            f"{self.where} said: {said}",
            "run `handsoff doctor`",
        )
