"""Keeps rotating backups of the embedded relay. A team's server is its operator's to back up."""

import asyncio
import logging
from contextlib import suppress

from handsoff.client.upkeep import backups
from handsoff.errors import HandsoffError
from handsoff.store.store import Store
from handsoff_workers.registry import in_each_workspace
from handsoff_workers.server import Server

log = logging.getLogger(__name__)

_LOOK_SECONDS = 60


@in_each_workspace
async def back_up(server: Server, workspace: str) -> None:
    while server.embedded:
        try:
            schedule = backups.schedule()
        except HandsoffError:
            schedule = backups.Schedule()  # `doctor` reports the setting; backups must go on.
        # First, so that a backup does not slow the command that has just started the relay.
        await asyncio.sleep(min(_LOOK_SECONDS, schedule.every))
        with suppress(HandsoffError):
            await _if_due(server, server.store(workspace), schedule)


async def _if_due(server: Server, store: Store, schedule: backups.Schedule) -> None:
    if not schedule.keep or not await server.run(backups.is_due(store, schedule.every)):
        return
    failure = ""
    try:
        await server.run(backups.take(store, schedule.keep))
    except TimeoutError:
        return  # A purge is going through the backups.
    except OSError as error:
        failure = error.strerror or type(error).__name__
    if failure != await server.run(backups.last_failure(store)):
        if failure:
            log.error("Workspace %s cannot be backed up: %s", store.workspace, failure)
        await server.run(backups.note_failure(store, failure))
