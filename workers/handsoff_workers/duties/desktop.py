"""Desktop notifications from the embedded worker: few, and only of work that still waits."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from handsoff.errors import HandsoffError
from handsoff.store import alerts
from handsoff.store.records import Event
from handsoff.store.steps import LONGEST_BLOCK_MS
from handsoff_workers import outages
from handsoff_workers.alerts import config, news, notifier, wording
from handsoff_workers.registry import in_each_workspace
from handsoff_workers.server import Server

_READER = "desktop"
_LINES = 4

# Long enough for a burst to arrive whole, and for a waiter to catch a drop by itself.
_GATHER_SECONDS = 2
# After a sleep, each workspace finds its lapses on its own next round.
_GATHER_AFTER_SLEEP_SECONDS = LONGEST_BLOCK_MS / 1000
_QUIET_SECONDS = 20


class _Tray:
    """Gathers the news of all workspaces, so that one burst is one notification."""

    def __init__(self) -> None:
        self.waiting: dict[str, list[Event]] = {}
        self._task: asyncio.Task[None] | None = None

    def add(self, server: Server, workspace: str, events: Sequence[Event]) -> None:
        self.waiting.setdefault(workspace, []).extend(events)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._empty(server))

    async def _empty(self, server: Server) -> None:
        while self.waiting:
            await asyncio.sleep(_GATHER_SECONDS)
            if any(event.grace for events in self.waiting.values() for event in events):
                await asyncio.sleep(_GATHER_AFTER_SLEEP_SECONDS)
            with suppress(HandsoffError):
                if await self._show(server):
                    await asyncio.sleep(_QUIET_SECONDS)

    async def _show(self, server: Server) -> bool:
        taken = {workspace: list(events) for workspace, events in self.waiting.items()}
        standing: list[news.Alert] = []
        for workspace, events in taken.items():
            found = await server.run(news.with_works(server.store(workspace), events))
            standing += [alert for alert in found if alert.stands]
        if standing:
            await notifier.show(wording.message(standing, _LINES))
        for workspace, events in taken.items():
            del self.waiting[workspace][: len(events)]
            if not self.waiting[workspace]:
                del self.waiting[workspace]
        for workspace, events in taken.items():
            # Only a restart reads the cursor, and it then repeats no more than what still stands.
            with suppress(HandsoffError):
                await server.run(alerts.set_cursor(server.store(workspace), _READER, events[-1].id))
        return bool(standing)


_tray = _Tray()


@in_each_workspace
async def notify_desktop(server: Server, workspace: str) -> None:
    if not server.embedded or not notifier.is_installed():
        return
    store = server.store(workspace)
    cursor: str | None = None
    unstored = 0

    async def step() -> None:
        nonlocal cursor, unstored
        cursor = cursor or await server.run(alerts.cursor(store, _READER)) or "0-0"
        page = await server.run(news.read(store, cursor, blocking=True))
        chosen = config.current()
        kinds = chosen.alerts.desktop.on if chosen.alerts.desktop.notify else ()
        mine = news.for_people(store, page.events, kinds, chosen.person, [chosen.person])
        if found := await server.run(mine):
            _tray.add(server, workspace, [alert.event for alert in found])
        cursor, unstored = page.up_to, unstored + page.length
        # What passed while they were off is not kept for when they are back on.
        is_due = unstored >= news.EVENTS_PER_CURSOR or (page.events and not kinds)
        if is_due and workspace not in _tray.waiting:
            await server.run(alerts.set_cursor(store, _READER, cursor))
            unstored = 0
        if page.length and page.is_last:
            await asyncio.sleep(news.LINGER_SECONDS)

    await outages.repeat("desktop notifications", workspace, step)
