"""Who is calling: a handle in a session."""

import getpass
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from handsoff.client.arguments import names
from handsoff.client.settings import Settings
from handsoff.client.who import agent_records, processes, seats, surroundings
from handsoff.client.who.agent_records import Conversation, Owner, digest
from handsoff.client.who.processes import Process
from handsoff.local import caller, paths


class Identity(NamedTuple):
    handle: str
    session: str
    terminal: str | None
    """Set for a plain terminal: they share a session, and this tells them apart."""
    person: str
    """The handle of the person at this machine."""
    source: str
    """Where the handle came from."""


def _user() -> str:
    try:
        return names.slug(getpass.getuser(), "person")
    except (KeyError, OSError):  # a container's user may have no name
        return f"user-{os.getuid()}"


def _chosen_file(session: str) -> Path:
    return paths.home() / "handles" / digest(session)[:32]


def choose_handle(session: str, handle: str) -> None:
    """From now on this session goes by `handle`, wherever no other is given."""
    paths.write_private(_chosen_file(session), names.handle(handle).encode())


def remember(who: Identity, workspace: str) -> None:
    """Tells the session's hooks and MCP server that it acts under this name, in this workspace."""
    if who.terminal is None:
        seats.take(who.session, seats.Seat(workspace, who.handle))


def unrecorded(key: str, process: Process | None) -> Conversation:
    """An agent with no hooks. HANDSOFF_SESSION goes to the first that uses it, while it lives."""
    given = os.environ.get("HANDSOFF_SESSION")
    if not given:
        return Conversation(key=key, session=key)
    owner = agent_records.owner(given)
    if owner is None or not (key == owner.key or process == owner.process):
        if owner and _may_be_alive(owner):
            return Conversation(key=key, session=key, given=given, foreign_handle=owner.handle)
        if process := process or processes.starter():
            claim = Owner(key=key, process=process, handle=os.environ.get("HANDSOFF_AS"))
            with suppress(OSError):
                agent_records.write("owners", given, claim)
    return Conversation(key=key, session=given, given=given)


def _may_be_alive(owner: Owner) -> bool:
    # Codex's sandbox hides every process outside it.
    return bool(owner.living()) or "CODEX_SANDBOX_NETWORK_DISABLED" in os.environ


def surrounding_agent() -> Conversation | None:
    key = surroundings.innermost()
    if key is None:
        return None
    if known := agent_records.conversation(key):
        return known
    may_claim = key.startswith("claude:") and "HANDSOFF_SESSION" in os.environ
    return unrecorded(key, surroundings.claude_process() if may_claim else None)


def agent_is_gone(session: str) -> Callable[[], bool]:
    """For a command that may outlive the agent as whose session it runs. False if in doubt."""
    agent = surrounding_agent()
    if agent is None or agent.session != session:
        return lambda: False
    claude = surroundings.claude_process() if agent.client == "claude" else None

    def lives() -> bool:
        owner = agent_records.owner(session)
        return bool((claude and claude.is_alive()) or (owner and owner.living()))

    # A sandbox may hide its process, and only hooks record a new one at a resume.
    can_tell = lives() or bool(agent.hooked and agent.init and agent.init.is_alive())
    return lambda: can_tell and not lives()


def resolve(
    settings: Settings,
    handle: str | None,
    session: str | None,
    *,
    fresh: bool = False,
    agent: Conversation | None = None,
) -> Identity:
    """With `fresh`, a caller that is given no session gets a new one, not its surroundings'.

    `agent` is for hooks and the MCP server, which are told whom they serve.
    """
    agent = agent or surrounding_agent()
    terminal = None
    given = os.environ.get("HANDSOFF_SESSION")
    if not session and given:
        # What the agent was started under was judged then. Anything else was set on purpose.
        session = agent.session if agent and given == agent.given else given
    if not session and fresh:
        session = f"sdk:{os.urandom(6).hex()}"
    elif not session and agent:
        session = agent.session
    elif not session:
        session = f"terminal:{_user()}@{names.slug(os.uname().nodename, 'host')}"
        terminal = str(caller.terminal())
    session = names.session(session)
    person = names.handle(settings.handle) if settings.handle else _user()
    itself = agent if agent and session == agent.session else None

    named = os.environ.get("HANDSOFF_AS")
    if handle is not None:
        source = "--as"
    elif named and not (itself and named == itself.foreign_handle):
        handle, source = named, "HANDSOFF_AS"
    elif (chosen := _chosen_file(session)).exists():
        handle, source = chosen.read_text("utf-8"), "whoami"
    elif itself and itself.handle:
        handle, source = itself.handle, "HANDSOFF_AS"
    elif agent:
        handle, source = f"{agent.client}-{digest(session)[:4]}", "generated"
    else:
        handle, source = person, "config" if settings.handle else "user name"
    return Identity(names.handle(handle), session, terminal, person, source)
