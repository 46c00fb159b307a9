"""The worker drops on time, with nobody else about to do it."""

import json

from handsoff.store import keys
from tests.support.batons import baton
from tests.support.servers import running_worker
from tests.support.waiting import until


def stored_acts(server, ref, workspace="default"):
    """What is written, as against what a read would settle in passing."""
    history = server.client.lrange(keys.key(workspace, "history", ref.lower()), 0, -1)
    return [json.loads(event)["act"] for event in history]


def test_a_lapsed_lease_is_dropped(server, worker, relay):
    relay("build").open("A-1", title="t", lease="200ms")
    until(lambda: "drop" in stored_acts(server, "A-1"))


def test_an_earlier_deadline_wakes_the_worker(server, worker, relay):
    builder = relay("build")
    builder.open("LONG", title="t", lease="2h")
    until(lambda: builder.board().worker_until)
    builder.open("SHORT", title="t", lease="200ms")
    # Left asleep, it would not look again for ten seconds.
    until(lambda: "drop" in stored_acts(server, "SHORT"), seconds=7)
    assert stored_acts(server, "LONG") == ["open"]


def test_an_offer_expires_and_goes_back(server, worker, relay):
    leg = relay("build").open("A-1", title="t", baton=baton())
    leg.offer("review", expires="200ms")
    until(lambda: "expire" in stored_acts(server, "A-1"))
    assert relay().show("A-1").state == "held"


def test_workers_find_workspaces_old_and_new_and_drop_each_lease_once(server, relay):
    relay("build", workspace="old").open("A-1", title="t", lease="100ms")
    server.client.delete(keys.WORKSPACES)
    with running_worker(server.url), running_worker(server.url):
        until(lambda: "drop" in stored_acts(server, "A-1", "old"))
        builder = relay("build", workspace="new")
        for number in range(100):
            builder.open(f"B-{number}", title="t", lease="300ms")
        until(lambda: not server.client.zcard(keys.key("new", "deadlines")))
    assert {tuple(stored_acts(server, f"B-{n}", "new")) for n in range(100)} == {("open", "drop")}
    assert builder.workspaces() == ["new", "old"]


def test_the_worker_outlasts_a_restart_of_the_server(server, worker, relay):
    builder = relay("build")
    builder.open("A-1", title="t")
    until(lambda: builder.board().worker_until)
    server.restart()
    relay("build", workspace="later").open("A-2", title="t", lease="200ms")
    builder.open("A-3", title="t", lease="200ms")
    until(lambda: "drop" in stored_acts(server, "A-2", "later"))
    until(lambda: "drop" in stored_acts(server, "A-3"))
