"""Sends what is queued for one webhook in one workspace. Only a 2xx counts as sent."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING

import handsoff
from handsoff.client.alerts import Webhook
from handsoff.store import alerts
from handsoff.store.records import Event
from handsoff.store.steps import Steps
from handsoff.store.store import Store
from handsoff_workers.alerts import news, payloads
from handsoff_workers.alerts.news import Alert
from handsoff_workers.server import Server

if TYPE_CHECKING:
    import httpx2

# It logs the URL of each request.
logging.getLogger("httpx2").setLevel(logging.WARNING)

_PATIENCE_SECONDS = 10
# With one request's time, this fits in a job's.
_STARTING_SECONDS = 15
_PAGE = 500
# These may be about one alert, which must not keep those behind it from going out.
_REFUSALS = (400, 413, 422)
_MOST_REFUSALS = 10
"""After this many in one round, only alerts that have never been refused are sent."""

_refused: defaultdict[tuple[str, str], set[bytes]] = defaultdict(set)
"""By workspace and webhook: the places in its queue that the receiver has refused."""


class Undelivered(Exception):
    """Its text never holds the URL, nor anything that the receiver said."""

    def __init__(self, why: str, status: int = 0, retry_after: int = 0) -> None:
        super().__init__(why)
        self.status, self.retry_after = status, retry_after


@cache
def _client() -> "httpx2.AsyncClient":
    import httpx2  # Most workers never send anything.

    agent = f"handsoff/{handsoff.__version__}"
    headers = {"content-type": "application/json", "user-agent": agent}
    return httpx2.AsyncClient(headers=headers, timeout=None, follow_redirects=False)


async def _post(webhook: Webhook, payload: payloads.Payload) -> None:
    url, headers = str(webhook.url.get_secret_value()), payloads.headers(payload, webhook.key)
    try:
        # Streamed, so that the answer's body is never read, however long it is.
        async with (
            asyncio.timeout(_PATIENCE_SECONDS),
            _client().stream("POST", url, content=payload.body, headers=headers) as answer,
        ):
            status, wait = answer.status_code, answer.headers.get("retry-after", "")
    except Exception as error:  # Any error's text may quote the URL or a proxy's.
        raise Undelivered(type(error).__name__) from None
    if not 200 <= status < 300:
        raise Undelivered(f"HTTP {status}", status, int(wait[:9]) if wait.isdecimal() else 0)


def _payload(store: Store, webhook: Webhook, batch: Sequence[Alert]) -> Steps[payloads.Payload]:
    baton = None
    if webhook.baton and len({alert.event.ref for alert in batch}) == 1:
        reply = yield from store.ask("read/work", ref=batch[0].event.ref, current=True)
        baton = reply.revision.body.text if reply.revision else None
    if webhook.format == "slack":
        return payloads.as_slack(batch, baton)
    return payloads.as_json(batch[0], baton)


def _unqueue_the_void(
    store: Store, name: str, entries: Mapping[bytes, Event | None]
) -> Steps[dict[bytes, Alert]]:
    """Gives up those that are too old, unreadable or of purged work. Returns the rest."""
    oldest = datetime.now(UTC) - alerts.QUEUE_LIFE
    events = {place: event for place, event in entries.items() if event and event.at > oldest}
    found = {one.event.id: one for one in (yield from news.with_works(store, events.values()))}
    kept = {place: found[event.id] for place, event in events.items() if event.id in found}
    yield from alerts.unqueue(store, name, list(entries.keys() - kept.keys()))
    return kept


async def _requests(
    server: Server, store: Store, name: str, webhook: Webhook
) -> AsyncIterator[dict[bytes, Alert]]:
    """The alerts for each request, by their places in the queue, the oldest first."""
    after = b"0"
    while entries := await server.run(alerts.queued(store, name, _PAGE, after)):
        *_, after = entries
        page = await server.run(_unqueue_the_void(store, name, entries))
        # A program gets each alert by itself. People get one message for all that has gathered.
        if webhook.format == "json":
            for place, alert in page.items():
                yield {place: alert}
        elif page:
            yield page


async def send_queued(server: Server, workspace: str, name: str, webhook: Webhook) -> bool:
    """True if the queue is empty, False if time is up. Raises Undelivered."""
    store, last_start = server.store(workspace), time.monotonic() + _STARTING_SECONDS
    refused_before, refusals = _refused[workspace, name], list[Undelivered]()
    async for batch in _requests(server, store, name, webhook):
        if time.monotonic() > last_start:
            break
        if len(refusals) >= _MOST_REFUSALS and batch.keys() <= refused_before:
            continue
        try:
            await _post(webhook, await server.run(_payload(store, webhook, [*batch.values()])))
        except Undelivered as failure:
            if failure.status not in _REFUSALS:
                raise
            refusals.append(failure)
            refused_before.update(batch)
        else:
            await server.run(alerts.unqueue(store, name, list(batch)))
    if refusals:
        raise refusals[0]
    refused_before.clear()
    return time.monotonic() <= last_start
