"""The worker's way to the server: one link and one driver for all of its workspaces."""

from functools import partial
from typing import Any

from handsoff.local.lifetime import WORKER_NAME as NAME
from handsoff.store.connection.connect import connect
from handsoff.store.connection.drivers import AsyncDriver
from handsoff.store.connection.link import Link
from handsoff.store.steps import Steps, T
from handsoff.store.store import Store
from handsoff_workers.job_queue import open_queue


class Server:
    def __init__(
        self, url: str, timeout: float, *, embedded: bool = False, queue_url: str | None = None
    ) -> None:
        self.embedded = embedded
        self.link = Link(url, patience=0, confirms=False)
        self.connect = partial(connect, url, awaited=True, name=NAME)
        self._driver = AsyncDriver(self.connect, timeout)
        queue_url = queue_url or (None if self.link.kind == "cluster" else url)
        self.has_queue = queue_url is not None
        self.jobs = open_queue(queue_url, timeout)

    def store(self, workspace: str) -> Store:
        return Store(self.link, workspace, {"handle": NAME, "session": NAME})

    async def run(self, steps: Steps[T]) -> T:
        return await self._driver.run(steps)

    async def close(self) -> None:
        await self._driver.close()
        await self.jobs.aclose(close_connection_pool=True)


JobContext = dict[str, Any]
"""What arq hands a job. `ctx["server"]` is the `Server`, `ctx["workspaces"]` its `Workspaces`."""
