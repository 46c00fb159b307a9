"""The arq worker, for all that need not happen on the instant. Drops never wait on it."""

import asyncio
import logging

import orjson
from arq import Worker
from redis.exceptions import RedisError

from handsoff_workers import registry
from handsoff_workers.server import QUEUE, Server
from handsoff_workers.workspaces import Workspaces

log = logging.getLogger(__name__)


async def work(server: Server, workspaces: Workspaces) -> None:
    """Runs until cancelled, through any outage of the server."""
    worker = Worker(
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
    while True:
        try:
            await worker.main()
        except (RedisError, OSError) as error:
            log.debug("The job queue is out of reach (%s)", type(error).__name__)
            await asyncio.sleep(1)
