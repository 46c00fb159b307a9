"""Keeps one workspace's time: sleeps until its earliest deadline, then settles what is due."""

import asyncio
import logging

from handsoff.errors import HandsoffError
from handsoff.store.steps import LATE_MS, LONGEST_BLOCK_MS
from handsoff_workers.registry import in_each_workspace
from handsoff_workers.server import Server

log = logging.getLogger(__name__)


@in_each_workspace
async def keep_time(server: Server, workspace: str) -> None:
    store = server.store(workspace)
    expected_by, trouble = None, None
    # Redis times a blocking read out only on its next tick, up to 100 ms late. So the read only
    # listens for an earlier deadline, and this process's own timer ends the sleep.
    listener: asyncio.Task[bool] | None = None
    try:
        while True:
            try:
                sweep = store.ask("sweep", block_ms=LONGEST_BLOCK_MS, expected_by=expected_by)
                reply = await server.run(sweep)
                cursors, sleep_ms = reply.outcome.cursors, reply.outcome.block_ms
                if cursors is None:
                    return  # The workspace is gone.
                expected_by, trouble = reply.now + sleep_ms + LATE_MS, None
                if not sleep_ms:
                    continue
                listen = store.block(cursors, LONGEST_BLOCK_MS)
                listener = listener or asyncio.create_task(server.run(listen))
                if (await asyncio.wait([listener], timeout=sleep_ms / 1000))[0]:
                    heard, listener = listener, None
                    heard.result()
            except HandsoffError as error:
                if error.code != trouble:
                    log.warning("Workspace %s: %s (%s)", workspace, error.message, error.detail)
                trouble = error.code
                await asyncio.sleep(0.2 if error.code == "unreachable" else 5)
    finally:
        if listener:
            listener.cancel()


async def has_live_leg(server: Server, workspace: str) -> bool:
    store = server.store(workspace)
    start: int | None = 0
    while start is not None:
        outcome = (await server.run(store.call("read/live", start=start))).outcome
        if outcome.count:
            return True
        start = outcome.next
    return False
