"""Webhooks: a duty queues each one's alerts in the workspace, and a job sends them."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from arq import Retry

from handsoff.errors import HandsoffError
from handsoff.store import alerts, stream
from handsoff.store.steps import LONGEST_BLOCK_MS, Steps
from handsoff.store.stream import position
from handsoff_workers import outages
from handsoff_workers.alerts import config, delivery, news
from handsoff_workers.registry import in_each_workspace, job
from handsoff_workers.server import JobContext, Server

log = logging.getLogger(__name__)

_LONGEST_BACK_OFF_SECONDS = 300

# One job at a time for each webhook, so that one which hangs takes one of the queue's slots.
_turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)


@dataclass
class _Reader:
    cursor: str
    unstored: int = 0
    """Events read since the cursor was stored."""
    has_queue: bool = True


class _Collector:
    def __init__(self, server: Server, workspace: str) -> None:
        self._server = server
        self._store = server.store(workspace)
        self._readers: dict[str, _Reader] = {}

    async def step(self) -> None:
        run, store = self._server.run, self._store
        newest = await run(stream.last_id(store))
        chosen = config.current()
        found_news = await run(self._collect(chosen, position(newest)))
        for name in chosen.alerts.webhooks:
            await self._call_job(name)
        # A job that was just ending may have missed the news, so the queues get a second look.
        if not found_news:
            await run(store.block({store.key("events"): newest}, LONGEST_BLOCK_MS))
        await asyncio.sleep(news.LINGER_SECONDS)

    def _collect(self, chosen: config.Config, newest: tuple[int, ...]) -> Steps[bool]:
        store, webhooks, found_news = self._store, chosen.alerts.webhooks, False
        for name in webhooks.keys() - self._readers.keys():
            cursor = yield from alerts.webhook_cursor(store, name, chosen.saved_at)
            self._readers[name] = _Reader(cursor)
        behind = {
            name: reader
            for name, reader in self._readers.items()
            if name in webhooks and position(reader.cursor) < newest
        }
        while behind:
            # Webhooks that are level share a read.
            after = min((reader.cursor for reader in behind.values()), key=position)
            page = yield from news.read(store, after)
            for name in [name for name, reader in behind.items() if reader.cursor == after]:
                found_news |= yield from self._queue(name, chosen, page)
                if page.is_last or position(page.up_to) >= newest:
                    del behind[name]
        return found_news

    def _queue(self, name: str, chosen: config.Config, page: news.Page) -> Steps[bool]:
        store, reader, webhook = self._store, self._readers[name], chosen.alerts.webhooks[name]
        kinds = webhook.on if webhook.serves(store.workspace) else ()
        found = yield from news.for_people(
            store, page.events, kinds, chosen.person, webhook.handles
        )
        reader.unstored += page.length
        # Also past what the filters left out, or widening them would bring that back.
        if page.events or reader.unstored >= news.EVENTS_PER_CURSOR:
            yield from alerts.queue(store, name, [one.event for one in found], page.up_to)
            reader.unstored = 0
        reader.cursor = page.up_to
        reader.has_queue |= bool(found)
        return bool(found)

    async def _call_job(self, name: str) -> None:
        reader, workspace = self._readers[name], self._store.workspace
        if reader.has_queue:
            reader.has_queue = bool(await self._server.run(alerts.queued(self._store, name, 1)))
        if reader.has_queue:
            # While a job of this id runs or backs off, no second one is queued.
            await self._server.jobs.enqueue_job(
                send_webhook.__name__, workspace, name, _job_id=f"webhook:{name}:{workspace}"
            )


@in_each_workspace
async def queue_webhooks(server: Server, workspace: str) -> None:
    await outages.repeat("webhooks", workspace, _Collector(server, workspace).step)


@job(max_tries=1_000_000)
async def send_webhook(ctx: JobContext, workspace: str, name: str) -> None:
    """The job holds no alert, so none is lost with it: the duty calls for another."""
    webhook = config.current().alerts.webhooks.get(name)
    if webhook is None:
        return
    back_off = min(2 ** min(ctx["job_try"] - 1, 16), _LONGEST_BACK_OFF_SECONDS)
    try:
        await asyncio.wait_for(_turns[name].acquire(), 1)
    except TimeoutError:
        raise Retry(min(back_off, 10)) from None
    server: Server = ctx["server"]
    store = server.store(workspace)
    try:
        is_empty = await delivery.send_queued(server, workspace, name, webhook)
        await server.run(alerts.clear_failure(store, name))
        if not is_empty:
            raise Retry
    except delivery.Undelivered as failure:
        wait = min(max(back_off, failure.retry_after), _LONGEST_BACK_OFF_SECONDS)
        log.warning("Webhook %s in %s: %s; next try in %d s", name, workspace, failure, wait)
        with suppress(HandsoffError):
            shown_for = 2 * _LONGEST_BACK_OFF_SECONDS
            await server.run(alerts.set_failure(store, name, str(failure), shown_for))
        raise Retry(wait) from None
    except HandsoffError:
        raise Retry(back_off) from None
    finally:
        _turns[name].release()
