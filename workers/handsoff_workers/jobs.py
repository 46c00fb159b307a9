"""The arq worker, for all that need not happen on the instant. Drops never wait on it."""

import asyncio
import logging
import time

import orjson
from arq import Worker

from handsoff_workers import registry
from handsoff_workers.job_queue import QUEUE
from handsoff_workers.server import Server
from handsoff_workers.workspaces import Workspaces

log = logging.getLogger(__name__)

_REPORT_SECONDS = 300


def _worker(server: Server, workspaces: Workspaces) -> Worker:
    return Worker(
        functions=registry.JOBS,
        cron_jobs=registry.SCHEDULED,
        redis_pool=server.jobs,
        queue_name=QUEUE,
        job_serializer=orjson.dumps,
        job_deserializer=orjson.loads,
        ctx={"server": server, "workspaces": workspaces},
        handle_signals=False,
        # A killed worker's jobs stay locked for this long and ten seconds more.
        job_timeout=30,
        keep_result=0,
        poll_delay=1,
        log_results=False,
    )


async def work(server: Server, workspaces: Workspaces) -> None:
    """Runs until cancelled, through any outage of the server."""
    if not server.has_queue:
        log.error(
            "A Cluster cannot hold the job queue. Work drops on time, but background jobs such as "
            "webhooks and GitHub status wait until HANDSOFF_QUEUE_URL names a single server."
        )
        await asyncio.Event().wait()
    report_at = time.monotonic()
    while True:
        # A new one each time: arq loses a job slot for good if the queue fails as a job starts.
        worker = _worker(server, workspaces)
        try:
            await worker.main()
        except Exception as error:  # Whatever befalls the queue, the deadlines must be kept.
            if time.monotonic() >= report_at:
                log.warning("The job queue cannot be used (%s)", type(error).__name__)
                report_at = time.monotonic() + _REPORT_SECONDS
        await asyncio.gather(asyncio.sleep(1), *worker.tasks.values(), return_exceptions=True)
