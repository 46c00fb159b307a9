"""Tells a session's real end from a clear, and at a real end gives its work up."""

from contextlib import suppress
from functools import partial

from handsoff.agents.hooks.protocol import HookEvent
from handsoff.agents.hooks.relay import HookRelay
from handsoff.agents.session import conversations, exit_watch, seating
from handsoff.client.who import agent_records, processes
from handsoff.client.who.agent_records import Conversation
from handsoff.client.who.processes import Process
from handsoff.errors import HandsoffError


def on_end(relay: HookRelay, event: HookEvent, process: Process | None) -> None:
    agent = relay.agent
    if not conversations.leave(agent, process):
        return
    if event.reason == "clear":
        conversations.amend(agent, left="clear")
    elif process and _is_codex_in_a_terminal(process) and conversations.is_latest(agent):
        # It says the same on quitting as a minute after a clear. Only its exit tells them apart,
        # and it does not exit until this hook has.
        conversations.amend(agent, left="clear")
        everyone = partial(conversations.of_process, process)
        exit_watch.start(process, "hook", everyone, relay.handle, relay.workspace)
    else:
        _end(relay)


def end_the_abandoned(started: Conversation) -> None:
    """What looked like a clear was the start of something else, such as Codex's /new."""
    if started.client != "codex" or not started.process:
        return
    for key in agent_records.host(started.process).now:
        other = agent_records.conversation(key)
        if other and other.left == "clear" and conversations.leave(other, started.process):
            with HookRelay(other, None, None) as relay:
                _end(relay)


def _end(relay: HookRelay) -> None:
    conversations.amend(relay.agent, left="end")
    with suppress(HandsoffError):
        if relay.has_relay:
            spare = conversations.supervised(relay.agent)
            relay.run(seating.end_legs(relay.context, "exit", spare=spare))


def _is_codex_in_a_terminal(process: Process) -> bool:
    is_headless = not {"exec", "e", "app-server"}.isdisjoint(processes.arguments(process))
    return processes.name_of(process).startswith("codex") and not is_headless
