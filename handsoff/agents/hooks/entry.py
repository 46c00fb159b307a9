"""Reads the event, finds out whose it is, and never lets anything go wrong for the agent."""

import os
from contextlib import suppress

from handsoff.agents import CLIENTS
from handsoff.agents.hooks import ending, protocol, waker
from handsoff.agents.hooks.handlers import Hook
from handsoff.agents.hooks.protocol import HookEvent
from handsoff.agents.hooks.relay import HookRelay, TimeUp, time_limit
from handsoff.agents.session import conversations
from handsoff.client.who import agent_records, processes, surroundings
from handsoff.client.who.agent_records import Conversation
from handsoff.client.who.processes import Process

_SECONDS_TO_READ = 0.5


def run(client: str, *, wake: bool, handle: str | None, workspace: str | None) -> int:
    """Always 0, which lets the agent go on; except that a waker's 2 starts a turn."""
    try:
        if client not in CLIENTS or os.isatty(0):
            names = ", ".join(CLIENTS)
            return _complain(f"it takes a client ({names}), and that client's event on its input")
        with time_limit(_SECONDS_TO_READ):
            event = protocol.read_event()
        key = f"{client}:{event.session_id}"
        if wake:
            return waker.watch(key, event, _process(client), handle, workspace)
        agent = _conversation(client, key, event)
        with HookRelay(agent, handle, workspace) as relay:
            if event.kind == "end":
                ending.on_end(relay, event, _process(client))
            else:
                Hook(relay, event).run()
        if event.kind == "start":
            ending.end_the_abandoned(agent)
            agent_records.forget_the_old()
    except (Exception, TimeUp) as error:
        if os.environ.get("HANDSOFF_DEBUG"):
            raise
        # Only its kind: the text could quote the event.
        return _complain(f"the event was passed over ({type(error).__name__})")
    return 0


def _complain(what: str) -> int:
    with suppress(OSError):
        protocol.write(2, f"handsoff hook: {what}".encode())
    return 0


def _process(client: str) -> Process | None:
    return (surroundings.claude_process() if client == "claude" else None) or processes.starter()


def _conversation(client: str, key: str, event: HookEvent) -> Conversation:
    known = None if event.kind == "start" else agent_records.conversation(key)
    if known is None or (event.kind == "prompt" and (known.left or not known.hooked)):
        source = event.source if event.kind == "start" else None
        return conversations.start(key, source, _process(client), protocol.working_folder(event))
    if client == "codex" and event.kind in ("prompt", "tool"):
        conversations.reclaim(known)
    if event.kind and event.cwd and event.cwd != known.cwd:
        return conversations.amend(known, cwd=event.cwd)
    return known
