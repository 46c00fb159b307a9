"""The worker's way to the server: one link and one driver for all of its workspaces."""

from functools import partial
from typing import Any

import orjson
from arq import ArqRedis

from handsoff.local.lifetime import WORKER_NAME as NAME
from handsoff.store.connect import connect
from handsoff.store.drivers import AsyncDriver
from handsoff.store.link import Link
from handsoff.store.steps import Steps, T
from handsoff.store.store import Store

QUEUE = "handsoff:jobs"


class Server:
    def __init__(self, url: str, timeout: float, *, embedded: bool = False) -> None:
        self.url = url
        self.embedded = embedded
        self.link = Link(url, patience=0)
        self.connect = partial(connect, url, awaited=True, name=NAME)
        self._driver = AsyncDriver(self.connect, timeout)
        pool = ArqRedis.from_url(url, client_name=NAME, socket_timeout=timeout).connection_pool
        # JSON, never arq's pickle: with that, whoever can write to the queue can run code here.
        self.jobs = ArqRedis(pool, orjson.dumps, orjson.loads, QUEUE)

    def store(self, workspace: str) -> Store:
        return Store(self.link, workspace, {"handle": NAME, "session": NAME})

    async def run(self, steps: Steps[T]) -> T:
        return await self._driver.run(steps)

    async def close(self) -> None:
        await self._driver.close()
        await self.jobs.aclose(close_connection_pool=True)


Context = dict[str, Any]
"""What arq hands a job. `ctx["server"]` is the `Server`, and `ctx["workspaces"]` its `Workspaces`."""
