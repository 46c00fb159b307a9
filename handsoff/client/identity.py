"""Who is calling: a handle in a session."""

import getpass
import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from handsoff.client import names
from handsoff.client.settings import Settings
from handsoff.local import caller, paths

_AGENT_SESSIONS = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
    "gemini": "GEMINI_SESSION_ID",
}


class Identity(NamedTuple):
    handle: str
    session: str
    terminal: str | None
    """Set for a plain terminal: they share a session, and this tells them apart."""
    person: str
    """The handle of the person at this machine."""
    source: str
    """Where the handle came from."""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _agent() -> tuple[str, str] | None:
    for client, variable in _AGENT_SESSIONS.items():
        if session := os.environ.get(variable):
            return client, f"{client}:{session}"
    return None


def _user() -> str:
    try:
        return names.slug(getpass.getuser(), "person")
    except (KeyError, OSError):  # a container's user may have no name
        return f"user-{os.getuid()}"


def _chosen_file(session: str) -> Path:
    return paths.home() / "handles" / _digest(session)[:32]


def choose_handle(session: str, handle: str) -> None:
    """From now on this session goes by `handle`, wherever no other is given."""
    paths.write_private(_chosen_file(session), names.handle(handle).encode())


def resolve(
    settings: Settings, handle: str | None, session: str | None, *, fresh: bool = False
) -> Identity:
    """With `fresh`, a caller that is given no session gets a new one, not its surroundings'."""
    agent = _agent()
    terminal = None
    session = session or os.environ.get("HANDSOFF_SESSION")
    if not session and fresh:
        session = f"sdk:{os.urandom(6).hex()}"
    elif not session and agent:
        session = agent[1]
    elif not session:
        session = f"terminal:{_user()}@{names.slug(os.uname().nodename, 'host')}"
        terminal = str(caller.terminal())
    session = names.session(session)
    person = names.handle(settings.handle) if settings.handle else _user()

    if handle is not None:
        source = "--as"
    elif handle := os.environ.get("HANDSOFF_AS"):
        source = "HANDSOFF_AS"
    elif (chosen := _chosen_file(session)).exists():
        handle, source = chosen.read_text("utf-8"), "whoami"
    elif agent:
        handle, source = f"{agent[0]}-{_digest(session)[:4]}", "generated"
    else:
        handle, source = person, "config" if settings.handle else "user name"
    return Identity(names.handle(handle), session, terminal, person, source)
