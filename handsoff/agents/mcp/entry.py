"""The server's life: it serves until its client lets go of it, or its agent has gone."""

import asyncio
import os
import signal
from contextlib import suppress
from typing import NoReturn

from handsoff.agents import CLIENTS
from handsoff.agents.mcp import renewal
from handsoff.agents.mcp.agent import Agent
from handsoff.client.arguments import choices

# For a cancelled call to undo its catch. A client that has signalled will not wait much longer.
_SECONDS_TO_LEAVE = 0.2


def serve(client: str | None, handle: str | None, workspace: str | None) -> NoReturn:
    choices.one_of("client", client, CLIENTS)
    agent = Agent(client, handle, workspace)
    if not os.isatty(0):
        # Out of the agent's process group, so that a Ctrl-C there does not stop the renewals.
        with suppress(OSError):
            os.setsid()
        agent.watch_for_exit()
    asyncio.run(_serve(agent))


async def _serve(agent: Agent) -> NoReturn:
    # Only now, so that the exit watch was forked without the SDK in its memory.
    from handsoff.agents.mcp.server import Server

    signalled = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    jobs = Server(agent).run_stdio_async(), renewal.keep_leases(agent), signalled.wait()
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=_SECONDS_TO_LEAVE)
    finally:
        # The SDK's reader is a thread that nothing but more input would end.
        os._exit(0)
