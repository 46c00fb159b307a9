"""Tells a session's real end from a clear, and at a real end gives its work up."""

import os
import time
from contextlib import suppress

from handsoff.agents.hooks.protocol import HookEvent
from handsoff.agents.hooks.relay import HookRelay
from handsoff.agents.session import conversations, seating
from handsoff.client.who import agent_records, processes
from handsoff.client.who.agent_records import Conversation
from handsoff.client.who.processes import Process
from handsoff.errors import HandsoffError

_SECONDS_TO_QUIT = 10


def on_end(relay: HookRelay, event: HookEvent, process: Process | None) -> None:
    agent = relay.agent
    if not conversations.is_present(agent, process):
        return
    if event.reason == "clear":
        conversations.amend(agent, left="clear")
    elif process and _is_codex_in_a_terminal(process) and conversations.is_latest(agent):
        # It says the same on quitting as a minute after a clear. Only its exit tells them apart,
        # and it does not exit until this hook has.
        conversations.amend(agent, left="clear")
        _end_if_it_exits(relay, process)
    else:
        _end(relay)


def end_the_abandoned(started: Conversation) -> None:
    """What looked like a clear was the start of something else, such as Codex's /new."""
    if started.client != "codex" or not started.process:
        return
    for key in agent_records.host(started.process).now:
        other = agent_records.conversation(key)
        if other and other.left == "clear" and conversations.is_present(other, started.process):
            with HookRelay(other, None, None) as relay:
                _end(relay)


def _end(relay: HookRelay) -> None:
    conversations.amend(relay.agent, left="end")
    with suppress(HandsoffError):
        if relay.has_relay:
            spare = conversations.supervised(relay.agent)
            relay.run(seating.end_legs(relay.context, "exit", spare))


def _is_codex_in_a_terminal(process: Process) -> bool:
    is_headless = not {"exec", "e", "app-server"}.isdisjoint(processes.arguments(process))
    return processes.name_of(process).startswith("codex") and not is_headless


def _end_if_it_exits(relay: HookRelay, process: Process) -> None:
    if os.fork():
        return
    try:
        os.setsid()
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nothing, stream)
        give_up_at = time.monotonic() + _SECONDS_TO_QUIT
        while process.is_alive() and time.monotonic() < give_up_at:
            time.sleep(0.02)
        if not process.is_alive() and conversations.is_present(relay.agent, process):
            _end(relay)
    finally:
        os._exit(0)
