"""The `handsoff-worker` command."""

import argparse
import asyncio
import logging
import os
import signal
import sys

import handsoff
from handsoff.client import settings
from handsoff.errors import HandsoffError, UsageError
from handsoff.local import lifetime, paths
from handsoff.local import server as embedded_server
from handsoff_workers import jobs, registry
from handsoff_workers.duties import deadlines
from handsoff_workers.server import Server
from handsoff_workers.workspaces import Workspaces

# Nobody waits on the worker's own calls, so it can give a busy server longer than a command does.
_LEAST_TIMEOUT = 5


async def _serve(server: Server) -> None:
    registry.load()
    workspaces = Workspaces(server, registry.DUTIES)

    async def has_live_leg() -> bool:
        try:
            return any([await deadlines.has_live_leg(server, name) for name in workspaces.names])
        except HandsoffError:
            return True

    stopped = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    parts = [stopped.wait(), workspaces.follow(), jobs.work(server, workspaces)]
    if server.embedded:
        parts.append(lifetime.watch(paths.home(), has_live_leg))
    tasks = [asyncio.create_task(part) for part in parts]
    finished, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await server.close()
    for task in finished:
        task.result()


def _settings(embedded: bool) -> settings.Settings:
    try:
        return settings.load()
    except UsageError as error:
        if not embedded and not os.environ.get("HANDSOFF_URL"):
            raise
        # The server is known without the file, and a slip in it must not stop the deadlines.
        chosen = settings.load(with_file=False)
        logging.error("Going on without the config file. %s", error.detail)
        return chosen


def main() -> int:
    parser = argparse.ArgumentParser(
        "handsoff-worker",
        description="Drops lapsed work on time and runs background jobs, for every workspace on "
        "the server that HANDSOFF_URL names. Any number may run. On a Cluster, "
        "HANDSOFF_QUEUE_URL names a single server for the jobs.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {handsoff.__version__}")
    parser.add_argument("--embedded", action="store_true", help=argparse.SUPPRESS)
    embedded = parser.parse_args().embedded
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    try:
        chosen = _settings(embedded)
        url = None if embedded else chosen.url
        if url is None and not embedded:
            embedded_server.ensure(paths.home())
        timeout = max(chosen.timeout, _LEAST_TIMEOUT)
        server = Server(
            url or embedded_server.url(paths.home()),
            timeout,
            embedded=embedded,
            queue_url=chosen.queue_url if url else None,
        )
        print(f"handsoff-worker serves {server.link.where}", file=sys.stderr, flush=True)
        asyncio.run(_serve(server))
    except HandsoffError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
