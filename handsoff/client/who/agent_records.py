"""What this machine knows of the agents that run on it.

A client names a conversation, and renames it at a clear. Hooks and the MCP server record which
session each name stands for; the CLI, even in a sandbox, reads that.
"""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from handsoff.client.who.processes import Process
from handsoff.local import paths

ID_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
    "gemini": "GEMINI_SESSION_ID",
}
AGENT_VARIABLES = (
    *ID_VARIABLES.values(),
    *("CLAUDE_PID", "CLAUDECODE", "CODEX_SESSION_ID", "GEMINI_CLI"),
)
"""By these a program knows that it runs under an agent. A carrier of its own must not see them."""

Shelf = Literal["conversations", "owners", "hosts", "seats", "told", "receipts", "wakers"]
Model = TypeVar("Model", bound=BaseModel)

_KEPT_SECONDS = 90 * 86400


class Conversation(BaseModel):
    key: str
    """The client and its id for the conversation, as in `claude:ID`."""
    session: str
    handle: str | None = None
    """The HANDSOFF_AS that it was started with, for the programs that do not see it."""
    process: Process | None = None
    init: Process | None = None
    """Process 1 as its hooks see it. Whoever sees another cannot see its process either."""
    folder: str | None = None
    """Where it was started, which decides its workspace."""
    cwd: str | None = None
    """Where it works now."""
    hooked: bool = False
    """Whether its hooks run."""
    around: tuple[str, ...] = ()
    """The agents that it was started under."""
    given: str | None = None
    """The HANDSOFF_SESSION that it was started under, be that its own or another agent's."""
    foreign_handle: str | None = None
    """A HANDSOFF_AS that it only inherited from another agent."""
    left: Literal["clear", "end"] | None = None

    @property
    def client(self) -> str:
        return self.key.partition(":")[0]

    @property
    def is_borrower(self) -> bool:
        """Whether it only inherited its HANDSOFF_ variables."""
        return self.given not in (None, self.session)


class Owner(BaseModel):
    """The conversation that a session is at present."""

    key: str
    process: Process
    handle: str | None = None
    beside: tuple["Owner", ...] = ()
    """Earlier processes that still had the session when this one resumed it."""

    def living(self) -> list["Owner"]:
        """Each process that still runs the session, the latest first."""
        everyone = (self.model_copy(update={"beside": ()}), *self.beside)
        return [one for one in everyone if one.process.is_alive() and not one._has_moved_on()]

    def _has_moved_on(self) -> bool:
        known = conversation(self.key)
        is_replaced = host(self.process).now.get(self.key, self.key) != self.key
        return is_replaced or (known is not None and known.left == "end")


class Host(BaseModel):
    """The conversations of one process: each that it has had, and the one now in its place."""

    now: dict[str, str] = {}

    def current(self) -> list[str]:
        """The oldest first."""
        return [key for key, present in self.now.items() if key == present]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()


def root() -> Path:
    return paths.home() / "agents"


def file(shelf: Shelf, name: str) -> Path:
    return Path(paths.home(), "agents", shelf, digest(name)[:32])


def _read(shelf: Shelf, name: str, model: type[Model]) -> Model | None:
    with suppress(OSError, ValidationError):
        return model.model_validate_json(file(shelf, name).read_bytes())
    return None


def write(shelf: Shelf, name: str, record: BaseModel) -> None:
    paths.write_private(file(shelf, name), record.model_dump_json().encode())


def conversation(key: str) -> Conversation | None:
    return _read("conversations", key, Conversation)


def owner(session: str) -> Owner | None:
    return _read("owners", session, Owner)


def host(process: Process | None) -> Host:
    return (process and _read("hosts", str(process), Host)) or Host()


def forget_the_old() -> None:
    """Deletes the records that nothing has changed for 90 days. It looks once a day."""
    stamp, now = root() / "tidied", time.time()
    with suppress(OSError):
        if stamp.exists() and now - stamp.stat().st_mtime < 86400:
            return
        stamp.touch()
        for record in root().glob("*/*"):
            if now - record.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(record) if record.is_dir() else record.unlink()
