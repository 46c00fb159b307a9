"""Starts the agents, kills one, and tells what happens."""

import multiprocessing
import textwrap
import time
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from handsoff import HandsoffError, Relay
from handsoff.demo.story import agents
from handsoff.demo.story.agents import LEASE, PATIENCE, REF, WORKSPACE
from handsoff.views import events


def _failed(what: str) -> HandsoffError:
    return HandsoffError("The demo did not finish.", what, "run `handsoff doctor`")


def _start(stack: ExitStack, agent: Callable[[Connection], None]) -> tuple[BaseProcess, Connection]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=agent, args=(theirs,))
    process.start()
    theirs.close()
    stack.callback(process.join)
    stack.callback(process.kill)
    return process, ours


def _report(pipe: Connection) -> Any:
    try:
        if pipe.poll(PATIENCE):
            return pipe.recv()
    except EOFError:
        pass
    raise _failed("an agent stopped without reporting")


def _until_two_wait(relay: Relay) -> None:
    give_up_at = time.monotonic() + PATIENCE
    while sum(one.waiting for one in relay.handles()) < 2:
        if time.monotonic() > give_up_at:
            raise _failed("the agents did not start")
        time.sleep(0.02)


def run(say: Callable[[str], None]) -> dict[str, float]:
    """Tells what happens as it does. Returns the times that it measured, in milliseconds."""
    with Relay(WORKSPACE, "you") as relay, ExitStack() as stack:
        say("Starting a private relay in a throw-away home.")
        relay.status()
        exporter, from_exporter = _start(stack, agents.export)
        rescuer, from_rescuer = _start(stack, agents.rescue)
        _until_two_wait(relay)
        say(f"export-agent (pid {exporter.pid}) waits for an offer.")
        say(f"rescue-agent (pid {rescuer.pid}) waits for dropped work.\n")

        builder, from_builder = _start(stack, agents.build)
        offered_at = _report(from_builder)
        say(f"build-agent (pid {builder.pid}) opens {REF} and offers it to export-agent.")
        caught_at, headline, rev = _report(from_exporter)
        times = {"offer_to_caught_ms": (caught_at - offered_at) * 1000}
        say(f"export-agent: {headline}, {times['offer_to_caught_ms']:.1f} ms after the offer.")
        say(f"export-agent saves r{rev} and works on, renewing a lease of {LEASE}.\n")

        killed_at = time.time()
        exporter.kill()
        say("export-agent is killed with SIGKILL. Nothing renews its lease now.")
        rescued_at, text = _report(from_rescuer)
        history = relay.log(REF)
        due = [event.due for event in history if event.act == "drop"][-1]
        assert due
        times["kill_to_caught_ms"] = (rescued_at - killed_at) * 1000
        times["deadline_to_caught_ms"] = (rescued_at - due.timestamp()) * 1000
        say(
            f"rescue-agent holds the baton {times['deadline_to_caught_ms']:.1f} ms after the lease "
            f"ran out, {times['kill_to_caught_ms']:.0f} ms after the kill. Its brief:\n"
        )
        say(textwrap.indent(text, "    "))
        say(f"\nrescue-agent finishes. `handsoff log {REF}` has the whole story:\n")
        say(textwrap.indent("\n".join(map(events.line, history)), "    "))
        return times
