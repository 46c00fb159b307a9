"""Packs old revisions, so that keeping every one of them costs little memory."""

import asyncio
from contextlib import suppress

from handsoff.errors import HandsoffError
from handsoff.store import packs
from handsoff_workers.registry import in_each_workspace
from handsoff_workers.server import Server

_ROUND_SECONDS = 60


@in_each_workspace
async def pack_revisions(server: Server, workspace: str) -> None:
    while True:
        # The duty that keeps time reports a server in trouble; packing can wait.
        with suppress(HandsoffError):
            await server.run(packs.pack_workspace(server.store(workspace)))
        await asyncio.sleep(_ROUND_SECONDS)
