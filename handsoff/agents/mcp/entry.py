"""The server's life: it serves until its client lets go of it, then sees whether the agent died."""

import asyncio
import math
import os
import signal
from contextlib import suppress
from typing import NoReturn

from handsoff.agents.mcp import renewal
from handsoff.agents.mcp.agent import Agent
from handsoff.agents.mcp.server import Server
from handsoff.client import choices
from handsoff.client.who import agent_records

# A dying process closes its pipes a moment before it is gone. A client that signals is impatient.
_SECONDS_AFTER_HANGUP = 1.0
_SECONDS_AFTER_SIGNAL = 0.15
_SECONDS_TO_LEAVE = 5.0


def serve(client: str | None, handle: str | None, workspace: str | None) -> NoReturn:
    if client is not None:
        choices.one_of("client", client, tuple(agent_records.ID_VARIABLES))
    # Out of the agent's process group, to be there still when that whole group is killed.
    if not os.isatty(0):
        with suppress(OSError):
            os.setsid()
    asyncio.run(_serve(Agent(client, handle, workspace)))


async def _serve(agent: Agent) -> NoReturn:
    signalled = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    tasks = [
        asyncio.create_task(one)
        for one in (
            Server(agent).run_stdio_async(),
            renewal.keep_leases(agent),
            renewal.dies_within(agent, math.inf, every=0.5),
            signalled.wait(),
        )
    ]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        async with asyncio.timeout(_SECONDS_TO_LEAVE):
            patience = _SECONDS_AFTER_SIGNAL if signalled.is_set() else _SECONDS_AFTER_HANGUP
            if await renewal.dies_within(agent, patience, every=0.002):
                await renewal.drop_work(agent)
            await agent.disconnect()
    finally:
        # The SDK's reader is a thread that nothing but more input would end.
        os._exit(0)
