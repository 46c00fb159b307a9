import asyncio
import os
import shutil

import pytest
import redis

from handsoff.local import lifetime, server
from tests.local.support import ask, kill
from tests.support.waiting import is_gone, until

IDLE = 0.4


@pytest.fixture
def started(own_home):
    server.ensure(own_home)
    return server.status(own_home)


def test_the_worker_leaves_with_its_server_and_does_not_bring_it_back(own_home, started):
    until(lambda: "handsoff-worker" in repr(ask(own_home, "CLIENT LIST")))
    kill(started.pid)
    until(lambda: is_gone(started.worker_pid))
    assert not server.is_running(own_home)


@pytest.mark.parametrize("worker_is_up", [False, True])
def test_deleting_the_home_ends_the_relay(own_home, started, worker_is_up):
    if worker_is_up:
        until(lambda: "handsoff-worker" in repr(ask(own_home, "CLIENT LIST")))
    shutil.rmtree(own_home)
    until(lambda: is_gone(started.pid) and is_gone(started.worker_pid))
    assert not own_home.exists()


def test_an_idle_relay_stops_and_the_next_command_finds_the_data(own_home):
    os.environ["HANDSOFF_IDLE_SECONDS"] = str(IDLE)
    server.ensure(own_home)
    ask(own_home, "SET", "note", "kept")
    started = server.status(own_home)
    until(lambda: is_gone(started.pid) and is_gone(started.worker_pid))
    server.ensure(own_home)
    assert ask(own_home, "GET", "note") == b"kept"


@pytest.mark.parametrize("use", ["a live leg", "an open connection", "short calls"])
def test_a_relay_in_use_runs_until_the_use_ends(own_home, started, use):
    kill(started.worker_pid)
    os.environ["HANDSOFF_IDLE_SECONDS"] = str(IDLE)
    client = redis.Redis.from_url(server.url(own_home))
    in_use = True

    async def has_live_leg():
        return in_use and use == "a live leg"

    async def scenario():
        nonlocal in_use
        watching = asyncio.create_task(lifetime.watch(own_home, has_live_leg))
        if use == "an open connection":
            client.ping()
        for _ in range(20):
            if use == "short calls":
                ask(own_home, "PING")
            await asyncio.sleep(IDLE / 8)
        assert not watching.done()
        in_use = False
        client.close()
        await asyncio.wait_for(watching, 30)

    asyncio.run(scenario())
    assert not server.is_running(own_home)
