"""The link to a store: its handshake, what is sent again, and when a write counts as stored."""

import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from redis import exceptions as redis_errors

from handsoff.errors import HandsoffError
from handsoff.store import keys
from handsoff.store.connection import failures, urls
from handsoff.store.connection.server_facts import ServerFacts
from handsoff.store.scripts import script
from handsoff.store.steps import Args, Command, Local, Node, Pause, Steps

if TYPE_CHECKING:
    from handsoff.store.connection.routing import Router

# These store no text and give no work, so they need not wait: a failover can undo nothing of
# theirs that the next call does not redo.
_NEED_NO_COPY = {"renew", "check_in", "leave", "acknowledge", "refusal"}

_FACTS_SECONDS = 60
"""How long a long-lived client may go without noticing a server's first replica."""

_REPLICA_MEMORY_SECONDS = 3600

# Threads and tasks share a link, and each must hear about its own write.
_last_write: ContextVar[tuple["Link", ServerFacts] | None] = ContextVar("write", default=None)


class Link:
    """`patience` is how long to keep at a server that was answering: a write may have landed.

    `start` is called before each handshake, to bring up a server that is ours. Without
    `confirms`, no write waits for a disk or a replica.
    """

    def __init__(
        self,
        url: str,
        *,
        patience: float,
        start: Callable[[], object] | None = None,
        shebang: bool = True,
        confirms: bool = True,
    ) -> None:
        server = None if url == "memory://" else urls.parse(url)
        self.where = server.public if server else url
        self.kind = server.kind if server else "single"
        self._replicas = server.replicas if server else None
        self._has_user = bool(server and server.login["username"])
        self._router: Router | None = None
        if server and server.kind != "single":
            from handsoff.store.connection.routing import router

            self._router = router(server)
        self._patience = patience
        self._start = start
        self._shebang = shebang
        self._confirms = confirms and not start
        # Whether a write needs more than its own reply. Never, on a plain single server.
        self._checks = self._confirms and bool(self._router or self._replicas)
        self._ready: dict[Node | None, ServerFacts] = {}
        self._facts: ServerFacts | None = None
        self._facts_until = time.monotonic() + _FACTS_SECONDS
        self._replicated_until: dict[Node | None, float] = {}
        self._was_served = False

    @property
    def facts(self) -> ServerFacts | None:
        """Of the server that took the caller's last write, else of the last one reached."""
        last = _last_write.get()
        return last[1] if last and last[0] is self else self._facts

    def run_script(self, name: str, workspace: str, call: bytes, body: bytes) -> Steps[bytes]:
        lua = script(name, shebang=self._shebang)
        confirm = self._confirms and lua.writes and name not in _NEED_NO_COPY
        if confirm and time.monotonic() > self._facts_until:
            self._ready, self._facts_until = {}, time.monotonic() + _FACTS_SECONDS
        by_sha = Command(self.script_args(name, workspace, call, body))
        return bytes((yield from self._send(by_sha, confirm, lua.source)))

    def script_args(self, name: str, workspace: str, call: bytes, body: bytes = b"") -> Args:
        lua = script(name, shebang=self._shebang)
        verb = "EVALSHA" if lua.writes else "EVALSHA_RO"
        return (verb, lua.sha, 2, *keys.declared(workspace), call, body)

    def send(self, command: Command) -> Steps[Any]:
        """Every command is safe to repeat: it reads, or it carries a request id."""
        return self._send(command, False, None)

    def command(self, *args: str | bytes | int) -> Steps[Any]:
        """Sends a command that neither blocks nor is for a particular node."""
        return self.send(Command(args))

    def _send(self, command: Command, confirm: bool, source: str | None) -> Steps[Any]:
        give_up_at = None
        answered, in_doubt = self._was_served, False
        try:
            while True:
                node, sent = command.node, False
                try:
                    if self._router and not node:
                        node = yield from self._router.locate(command.args)
                    facts = self._ready.get(node) or (yield from self._shake_hands(node))
                    if self._router and not command.node and not facts.is_primary:
                        raise failures.Moving(f"{node} is a replica")
                    sent = answered = True
                    routed = command._replace(node=node) if node else command
                    if confirm and self._checks:
                        reply = yield from self._write(routed, facts)
                    else:
                        reply = yield routed
                    self._was_served = True
                    return reply
                except (redis_errors.RedisError, OSError) as error:
                    if source and isinstance(error, redis_errors.NoScriptError):
                        name = str(command.args[0]).replace("SHA", "")
                        command, source = Command((name, source, *command.args[2:])), None
                        continue
                    # Only the server's own refusal shows that a command did nothing.
                    in_doubt |= sent and not isinstance(error, redis_errors.ResponseError)
                    self._recover(error, node)
                    first = give_up_at is None
                    # The wall clock, so that a machine that slept does not go on as if it had not.
                    give_up_at = give_up_at or time.time() + self._patience_with(error, answered)
                    # An idle connection may have closed, or a slot moved, long before this call.
                    at_once = first and answered and not isinstance(error, failures.SILENT)
                    if not at_once and time.time() >= give_up_at:
                        self._was_served = False
                        raise self._gave_up(error, node, answered=answered) from None
                if not first:
                    yield Pause(0.05 if self._router else 0.02)
        except HandsoffError as failure:
            if in_doubt and not isinstance(failure, failures.NoReplica):
                failure.detail += ", so what was last sent may or may not have been applied"
            raise

    def primaries(self) -> Steps[list[Node | None]]:
        """For `Command.node`: one for each shard. None stands for a server that is the only one."""
        return (yield from self._nodes(self._router.primaries() if self._router else None))

    def members(self) -> Steps[list[Node | None]]:
        """The same, with the replicas that Sentinel or the Cluster knows of."""
        return (yield from self._nodes(self._router.members() if self._router else None))

    def _nodes(self, lookup: Steps[list[Node]] | None) -> Steps[list[Node | None]]:
        try:
            return [*(yield from lookup)] if lookup else [None]
        except (redis_errors.RedisError, OSError) as error:
            self._recover(error, None)
            raise self._gave_up(error, None, answered=False) from None

    def _shake_hands(self, node: Node | None) -> Steps[ServerFacts]:
        if self._start:
            yield Local(self._start)
        info = yield Command(("INFO",), node=node)
        facts = ServerFacts.from_info(info)
        facts.require_usable(self.where)
        if facts.kind != ("cluster" if self.kind == "cluster" else "single"):
            raise failures.wrong_kind(self.where, facts.kind)
        if facts.appends and not self._start:
            # Hosted servers and least-privilege users may have neither command.
            with suppress(redis_errors.ResponseError):
                setting = yield Command(("CONFIG GET", "appendfsync"), node=node)
                facts = facts._replace(fsync=setting[1].decode() if setting else None)
            if self._has_user:
                with suppress(redis_errors.ResponseError):
                    trial = ("ACL DRYRUN", "default", "DEL", keys.key("any", "meta"))
                    facts = facts._replace(replays=(yield Command(trial, node=node)) == b"OK")
        # A primary that has just restarted knows nothing of the replicas that are about to return.
        if facts.replicated:
            self._replicated_until[node] = time.monotonic() + _REPLICA_MEMORY_SECONDS
        elif time.monotonic() < self._replicated_until.get(node, 0):
            facts = facts._replace(replicated=True)
        self._checks |= self._confirms and (facts.replicated or _hides_fsync(facts))
        self._facts = self._ready[node] = facts
        return facts

    def _write(self, command: Command, facts: ServerFacts) -> Steps[Any]:
        """Sends a script, and has the disk and the replicas confirm it where that is in doubt."""
        node, router = command.node, self._router
        expected = facts.replicated or bool(router and node and router.expects_replica(node))
        wanted = int(expected) if self._replicas is None else self._replicas
        waits: dict[str, Args] = {}
        if _hides_fsync(facts):
            waits["disk"] = ("WAITAOF", 1, 0)
        if wanted and facts.replicas:
            waits["copies"] = ("WAIT", wanted)
        result = yield command._replace(waits=tuple(waits.values()))
        reply, *answers = result if waits else [result]
        answer = dict(zip(waits, answers, strict=True))

        doubts = []
        if isinstance(disk := answer.get("disk"), list) and not disk[0]:
            doubts.append("not yet on disk: the server does not sync each write")
        copies = answer.get("copies", 0)
        if failures.is_denied(copies) and self._replicas is None:
            doubts.append("perhaps on no replica: the server does not allow WAIT")
        elif isinstance(copies, Exception):
            raise failures.Uncopied("it refused WAIT")
        elif copies < wanted and not _gave_nothing(reply):
            self._ready.pop(node, None)  # So that the next write notices a replica's return.
            if self._replicas or (yield from self._may_be_replaced(node)):
                raise failures.Uncopied(f"{copies} of {wanted} replicas confirmed it")
            doubts.append("on one server only: no replica is up")
        _last_write.set((self, facts._replace(unconfirmed="; ".join(doubts) or None)))
        return reply

    def _may_be_replaced(self, node: Node | None) -> Steps[bool]:
        try:
            if self._router and node:
                return (yield from self._router.may_be_replaced(node))
            return bool((yield from self._shake_hands(node)).replicas)
        except (redis_errors.ResponseError, HandsoffError):
            return True  # Raised from here, it would read as a refusal of the write.

    def _recover(self, error: Exception, node: Node | None) -> None:
        """Readies the link for another try, or raises the error if that cannot cure it."""
        if isinstance(error, redis_errors.AuthenticationError):
            raise failures.wrong_login(self.where) from None
        # With one address, a replica's refusal lasts until someone changes the URL.
        is_moving = failures.is_moving(error) and (self._router or "UNBLOCKED" in str(error))
        is_temporary = is_moving or isinstance(error, (*failures.LOST, failures.Uncopied))
        if is_temporary or isinstance(
            error, redis_errors.InvalidResponse | redis_errors.ReadOnlyError
        ):
            self._ready.pop(node, None)
        if not is_temporary:
            raise failures.refused(self.where, error) from None
        if self._router:
            self._router.forget(node if is_moving else None)

    def _patience_with(self, error: Exception, answered: bool) -> float:
        """A server that was never reached is reported at once. One that is changing is awaited."""
        is_down = isinstance(error, failures.LOST)
        is_loading = isinstance(error, redis_errors.BusyLoadingError)
        return self._patience if answered or is_loading or not is_down else 0

    def _gave_up(self, error: Exception, node: Node | None, *, answered: bool) -> Exception:
        where = f"{self.where} (at {node})" if node else self.where
        if isinstance(error, failures.Uncopied):
            return failures.no_replica(where, error)
        return failures.lost(where, error, answered=answered, ours=bool(self._start))


def _hides_fsync(facts: ServerFacts) -> bool:
    """Whether only WAITAOF can tell that a write is on disk."""
    return facts.appends and facts.fsync is None and facts.has_waitaof


def _gave_nothing(reply: bytes) -> bool:
    """A waiter's look that found no work, and only says where to block."""
    return b'"cursors":{' in reply
