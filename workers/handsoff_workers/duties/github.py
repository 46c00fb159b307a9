"""Refreshes the GitHub status of the anchors that someone is looking at. It changes no work."""

import asyncio
import time
from contextlib import suppress

from handsoff.client.arguments import anchors
from handsoff.errors import HandsoffError
from handsoff.store import github
from handsoff.store.steps import LONGEST_BLOCK_MS, Steps
from handsoff.store.store import Store
from handsoff_workers import gh, outages
from handsoff_workers.registry import in_each_workspace, job
from handsoff_workers.server import JobContext, Server

_AT_ONCE = 6
# With gh's own time, this fits in a job's.
_STARTING_SECONDS = 8
_RECHECK_MS = 1000

# A gh that hangs must leave the queue's other slots to the other jobs.
_slots = asyncio.Semaphore(2)


def _open_asks(store: Store) -> Steps[tuple[str, list[str]]]:
    cursor, named = yield from github.recent_asks(store)
    cached = yield from github.read(store, [text for text in named if anchors.stored(text)])
    return cursor, cached.due(asked=True)


@in_each_workspace
async def hear_github_asks(server: Server, workspace: str) -> None:
    store = server.store(workspace)

    async def step() -> None:
        cursor, wanted = await server.run(_open_asks(store))
        asks = {store.key("github_asks"): cursor}
        if wanted:
            name = refresh_github.__name__
            await server.jobs.enqueue_job(name, workspace, _job_id=f"github:{workspace}")
            # If that job was already running, it may end without having seen these.
            await server.run(store.block(asks, _RECHECK_MS))
            return
        while not await server.run(store.block(asks, LONGEST_BLOCK_MS)):
            pass

    await outages.repeat("GitHub status", workspace, step)


async def _refresh(server: Server, store: Store, text: str) -> None:
    anchor = anchors.stored(text)
    assert anchor, "only well-formed asks are open"
    try:
        answer = github.answer(store, text, await gh.status(anchor))
    except gh.GhFailed as failure:
        answer = github.answer_failure(store, text, str(failure))
    await server.run(answer)


@job()
async def refresh_github(ctx: JobContext, workspace: str) -> None:
    """What it leaves undone stays asked for, and the workspace's duty queues it again."""
    if _slots.locked():
        return
    server: Server = ctx["server"]
    store = server.store(workspace)
    last_start = time.monotonic() + _STARTING_SECONDS

    async def take_from(wanted: list[str]) -> None:
        with suppress(HandsoffError):
            while wanted and time.monotonic() < last_start:
                await _refresh(server, store, wanted.pop(0))

    async with _slots:
        with suppress(HandsoffError):
            _, wanted = await server.run(_open_asks(store))
            if wanted and await gh.has_calls_to_spare():
                await asyncio.gather(*(take_from(wanted) for _ in range(_AT_ONCE)))
                return
            for text in wanted:
                await server.run(github.answer_failure(store, text, "sparing GitHub's rate limit"))
