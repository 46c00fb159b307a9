"""Decides which carrier a conversation is when it starts, and records that for all to read.

A conversation is what a client gives an id. A session outlasts it: at a clear, the new conversation
is the heir of the old one, and becomes its session's owner.
"""

import os
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from handsoff.client.who import agent_records as records
from handsoff.client.who import processes, surroundings
from handsoff.client.who.agent_records import Conversation, Host, Owner
from handsoff.client.who.processes import Process
from handsoff.local import daemon, paths


def _turn(subject: Process | str) -> AbstractContextManager[None]:
    """A lock for each process or session: under one for all, a fleet could not start at once."""
    folder = paths.private_dir(records.root() / "locks")
    return daemon.turn(folder / records.digest(str(subject))[:32], patience=0.5)


def start(
    key: str, source: str | None, process: Process | None, folder: str, *, hooked: bool = True
) -> Conversation:
    """`source` is the client's word for why it starts: startup, resume, clear, compact or fork."""
    around = tuple(one for one in surroundings.visible() if one != key)
    with _turn(process or key), _turn_to_claim(key, source, process):
        known = records.conversation(key)
        if known and source == "compact":
            return known
        replaced = _replaced(key, source, process, folder)
        heir = replaced if source == "clear" else None
        here = {"key": key, "process": process, "around": around, "hooked": hooked, "left": None}
        started = heir or _carrier(key, source, process, known).model_copy(
            update={"folder": folder}
        )
        started = started.model_copy(update=here | {"cwd": folder, "init": processes.find(1)})
        beside = tuple(one for one in _active(started.session) if one.process != process)
        records.write("conversations", key, started)
        if process:
            owner = Owner(key=key, process=process, handle=started.handle, beside=beside)
            records.write("owners", started.session, owner)
            gone = replaced.key if replaced else key
            before = records.host(process).now
            now = {old: key if new == gone else new for old, new in before.items() if old != key}
            records.write("hosts", str(process), Host(now=now | {key: key}))
    return started


def _turn_to_claim(
    key: str, source: str | None, process: Process | None
) -> AbstractContextManager[None]:
    """Of the agents that start under one HANDSOFF_SESSION, only the first may have it."""
    given = os.environ.get("HANDSOFF_SESSION")
    if given and ((owner := records.owner(given)) is None or _yields(owner, key, source, process)):
        return _turn(f"session {given}")
    return nullcontext()


def _replaced(
    key: str, source: str | None, process: Process | None, folder: str
) -> Conversation | None:
    """The conversation of the same process whose place this one takes."""
    if process is None or source not in ("clear", "resume", "fork"):
        return None
    client = key.partition(":")[0]
    found = (one for one in reversed(of_process(process)) if one.key != key)
    others = [one for one in found if one.client == client and one.hooked]
    # Codex's daemon serves many terminals, so there only the folder tells them apart.
    if client == "codex" and _is_daemon(process):
        others = [one for one in others if one.folder == folder and not _ended_long_ago(one)]
        return others[0] if source == "clear" and len(others) == 1 else None
    if source == "clear":
        return next((one for one in others if one.left == "clear"), others[0] if others else None)
    is_sole = client == "claude" and process == surroundings.claude_process()
    return next((one for one in others if one.left or is_sole), None)


def _is_daemon(process: Process) -> bool:
    return "app-server" in processes.arguments(process)


def _ended_long_ago(conversation: Conversation) -> bool:
    changed = records.file("conversations", conversation.key).stat().st_mtime
    return bool(conversation.left) and time.time() - changed > 3600


def reclaim(conversation: Conversation) -> None:
    """A conversation that still acts was not cleared: its heir was another terminal's."""
    owner = records.owner(conversation.session)
    if owner is None or owner.key == conversation.key or owner.process != conversation.process:
        return
    if conversation.left or not _is_daemon(owner.process):
        return
    with _turn(owner.process):
        if heir := records.conversation(owner.key):
            alone = {"session": heir.key, "handle": None, "foreign_handle": heir.handle}
            records.write("conversations", heir.key, heir.model_copy(update=alone))
            records.write("owners", heir.key, owner.model_copy(update={"handle": None}))
        mine = owner.model_copy(update={"key": conversation.key})
        records.write("owners", conversation.session, mine)
        now = records.host(owner.process).now | {conversation.key: conversation.key}
        records.write("hosts", str(owner.process), Host(now=now))


def _carrier(
    key: str, source: str | None, process: Process | None, known: Conversation | None
) -> Conversation:
    """The session that it had before, else the HANDSOFF_SESSION if it may, else one of its own."""
    given = os.environ.get("HANDSOFF_SESSION") or None
    handle = os.environ.get("HANDSOFF_AS") or None
    foreign = handle if handle and process and _is_inherited(handle, key, process) else None
    if known and given in (None, known.given) and _is_free(known.session, key):
        foreign = foreign or known.foreign_handle
        handle = known.handle if handle in (None, foreign) else handle
        return known.model_copy(update={"handle": handle, "foreign_handle": foreign})
    owner = records.owner(given) if given else None
    if given and (owner is None or _yields(owner, key, source, process)):
        return Conversation(key=key, session=given, handle=handle, given=given)
    foreign = handle if owner and handle == owner.handle else foreign
    return Conversation(
        key=key,
        # What a clear left behind may be resumed while its heir still goes by its name.
        session=key if _is_free(key, key) else f"{key}:{os.urandom(2).hex()}",
        handle=None if foreign else handle,
        given=given,
        foreign_handle=foreign,
    )


def _is_inherited(handle: str, key: str, process: Process) -> bool:
    """Whether a live agent that started this one has the same HANDSOFF_AS."""
    return any(
        handle in (parent.handle, parent.foreign_handle)
        and any(one.process != process for one in _active(parent.session))
        for parent in map(records.conversation, set(surroundings.above(process)) - {key})
        if parent
    )


def _active(session: str) -> list[Owner]:
    """The processes in which the session runs and has not been left, the latest first."""
    owner = records.owner(session)
    living = ((one, records.conversation(one.key)) for one in (owner.living() if owner else ()))
    return [one for one, known in living if not (known and known.left)]


def _yields(owner: Owner, key: str, source: str | None, process: Process | None) -> bool:
    """Whether a HANDSOFF_SESSION that has an owner goes to this conversation all the same."""
    if owner.key == key:
        return True
    # An MCP server may have spoken for this very process, under an id that it never used.
    if owner.process == process and records.conversation(owner.key) is None:
        return True
    return source != "fork" and not owner.living()


def _is_free(session: str, key: str) -> bool:
    active = [one.key for one in _active(session)]
    return not active or key in active


def amend(conversation: Conversation, **changes: Any) -> Conversation:
    with _turn(conversation.process or conversation.key):
        changed = (records.conversation(conversation.key) or conversation).model_copy(
            update=changes
        )
        records.write("conversations", changed.key, changed)
    return changed


def leave(conversation: Conversation, process: Process | None) -> bool:
    """Takes the process out of the conversation. True if the session's legs are its to end.

    They are not if the session goes on under another id, or in another process.
    """
    with _turn(f"session {conversation.session}"):
        owner = records.owner(conversation.session)
        if owner is None or conversation.process is None:
            return True
        leaving = (conversation.key, process or owner.process)
        rest = [one for one in _active(conversation.session) if (one.key, one.process) != leaving]
        if not rest:
            return conversation.key in (one.key for one in (owner, *owner.beside))
        heir = rest[0].model_copy(update={"beside": tuple(rest[1:])})
        records.write("owners", conversation.session, heir)
    if heir.key == conversation.key:
        amend(conversation, process=heir.process)
    return False


def is_latest(conversation: Conversation) -> bool:
    """Whether the person has started no other conversation in its process since."""
    hooked = [one.key for one in of_process(conversation.process) if one.hooked]
    return hooked[-1:] == [conversation.key]


def of_process(process: Process | None) -> list[Conversation]:
    """Those that nothing has taken the place of, the oldest first."""
    return [one for key in records.host(process).current() if (one := records.conversation(key))]


def enter(conversation: Conversation) -> None:
    """An agent's workspace, and its sandbox's pending writes, are those of its first folder."""
    for folder in filter(None, (conversation.folder, conversation.cwd)):
        with suppress(OSError):
            os.chdir(folder)
            break


def supervised(conversation: Conversation) -> str | None:
    """The work whose leg `handsoff run` keeps and ends for this agent."""
    is_under_run = os.environ.get("HANDSOFF_SUPERVISED") == "1"
    return assigned(conversation) if is_under_run else None


def is_briefed(conversation: Conversation) -> bool:
    """Whether `run` put the brief in its first prompt."""
    return bool(supervised(conversation)) and os.environ.get("HANDSOFF_BRIEFED") == "1"


def takes_offers(conversation: Conversation) -> bool:
    """Not under `loop`, which starts an agent for each: it would exit holding the second."""
    return not (supervised(conversation) and os.environ.get("HANDSOFF_LOOP") == "1")


def assigned(conversation: Conversation) -> str | None:
    """The work that this agent was started for."""
    return None if conversation.is_borrower else os.environ.get("HANDSOFF_REF", "").lower() or None
