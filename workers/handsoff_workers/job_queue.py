"""The connection to arq's queue, which needs one primary: arq has no Cluster support."""

from typing import Any

import orjson
from arq import ArqRedis
from redis.asyncio import Connection, ConnectionPool, Sentinel
from redis.exceptions import ConnectionError

from handsoff.errors import UsageError
from handsoff.local.lifetime import WORKER_NAME
from handsoff.store.connection import urls
from handsoff.store.connection.connect import pool

QUEUE = "handsoff:jobs"


class _Nowhere(Connection):
    async def connect(self) -> None:
        raise ConnectionError("HANDSOFF_QUEUE_URL is not set")


def open_queue(url: str | None, timeout: float) -> ArqRedis:
    """With no URL, a queue that is always out of reach."""
    connections = _pool(url, timeout) if url else ConnectionPool(connection_class=_Nowhere)
    # JSON, never arq's pickle: with that, whoever can write to the queue can run code here.
    return ArqRedis(connections, orjson.dumps, orjson.loads, QUEUE)


def _pool(url: str, timeout: float) -> Any:
    server = urls.parse(url)
    if server.kind == "cluster":
        raise UsageError(
            "The job queue cannot be kept on a Cluster.",
            "HANDSOFF_QUEUE_URL names a Cluster, which arq does not support",
            "point it at a single server or at Sentinels",
        )
    if server.kind == "single":
        return pool(url, timeout, awaited=True, name=WORKER_NAME)
    shared = {"socket_timeout": timeout, "socket_connect_timeout": timeout, "lib_name": None}
    shared |= {"lib_version": None, "ssl": bool(server.tls), **server.tls}
    sentinels = Sentinel(
        [(node.host, node.port) for node in server.nodes],
        sentinel_kwargs=shared | server.sentinel_login,
        client_name=WORKER_NAME,
        **shared | server.login,
    )
    return sentinels.master_for(server.service).connection_pool
