"""One caller's way into one workspace: sends a script and reads its reply."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from handsoff.errors import Unreachable
from handsoff.store import keys
from handsoff.store.connection.link import Link
from handsoff.store.records import Reply
from handsoff.store.refusals import error_for
from handsoff.store.steps import Args, Command, Steps


def request_id() -> str:
    return os.urandom(8).hex()


@dataclass(frozen=True)
class Store:
    link: Link
    workspace: str
    caller: Mapping[str, str | None]
    """Sent with every call: handle, session, terminal, person; and a Leg's token and writer."""
    flags: str = ""
    """The --as and -w that a command named in a fix must repeat."""

    def raw(self, script: str, body: bytes = b"", /, **args: Any) -> Steps[bytes]:
        """Runs `lua/SCRIPT.lua`, whose header lists its arguments."""
        call = self.encode(script, args)
        try:
            answer = yield from self.link.run_script(script, self.workspace, call, body)
        except Unreachable as error:
            if error.code == "forbidden":
                error.message = f"This user may not do that in workspace {self.workspace}."
                error.fix = f"if you meant another workspace, name it with -w; else {error.fix}"
            raise
        if answer.startswith(b'{"outcome":{"refused":"newer_format"'):
            self.accept(Reply.model_validate_json(answer), args)
        return answer

    def ask(self, script: str, body: bytes = b"", /, **args: Any) -> Steps[Reply]:
        """The same, with its reply read. A refusal is in the reply."""
        return Reply.model_validate_json((yield from self.raw(script, body, **args)))

    def call(self, script: str, body: bytes = b"", /, **args: Any) -> Steps[Reply]:
        """As `ask`, but a refusal is raised."""
        return self.accept((yield from self.ask(script, body, **args)), args)

    def accept(self, reply: Reply, args: Mapping[str, object]) -> Reply:
        if reply.outcome.refused:
            raise error_for(reply, {**self.caller, **args}, self.workspace, self.flags)
        return reply

    def block(self, cursors: Mapping[str, str], milliseconds: int) -> Steps[bool]:
        """Sleeps until one of the streams has an entry past its cursor, or the time is up."""
        return bool((yield from self.link.send(_blocking_read(cursors, milliseconds))))

    def block_then(
        self, cursors: Mapping[str, str], milliseconds: int, script: str, /, **args: Any
    ) -> Steps[Reply | None]:
        """Has the server run a script the moment the sleep ends, which saves a round trip.

        It runs even if this process is suspended by then, so it must take nothing. None if it did
        not go through; `call` then says why.
        """
        then = self.link.script_args(script, self.workspace, self.encode(script, args))
        answer = yield from self.link.send(_blocking_read(cursors, milliseconds, then))
        reply = Reply.model_validate_json(answer) if isinstance(answer, bytes) else None
        return None if reply is None or reply.outcome.refused else reply

    def encode(self, script: str, args: Mapping[str, Any]) -> bytes:
        call = {"act": script, "request": request_id(), **self.caller, **args}
        # Lua has no use for null or for an empty list, and takes both as true.
        return orjson.dumps(
            {name: value for name, value in call.items() if value or type(value) is int}
        )

    def key(self, name: str, *parts: str) -> str:
        return keys.key(self.workspace, name, *parts)

    def register(self) -> Steps[None]:
        """Lists the workspace, if this user may. For one who may not, a worker does."""
        yield from self._unless_forbidden("SADD", keys.WORKSPACES, self.workspace)

    def workspaces(self) -> Steps[list[str]]:
        """The workspaces that this user can know of."""
        names = yield from self._unless_forbidden("SMEMBERS", keys.WORKSPACES)
        return sorted({self.workspace, *(name.decode() for name in names or ())})

    def _unless_forbidden(self, *args: str) -> Steps[Any]:
        try:
            return (yield from self.link.command(*args))
        except Unreachable as error:
            if error.code != "forbidden":
                raise
            return None


def _blocking_read(cursors: Mapping[str, str], milliseconds: int, then: Args = ()) -> Command:
    streams = (*cursors, *cursors.values())
    read = Command(("XREAD", "COUNT", 1, "BLOCK", milliseconds, "STREAMS", *streams), blocks=True)
    return read._replace(then=then)
