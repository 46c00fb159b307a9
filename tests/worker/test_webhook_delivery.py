"""A webhook gets each alert at least once, whatever fails."""

import os
from contextlib import ExitStack

import pytest

from handsoff import Relay
from handsoff.local import paths
from handsoff.store import keys, users
from tests.support.servers import running_worker
from tests.support.waiting import until
from tests.team.topologies import is_primary
from tests.web.failovers import with_a_replica
from tests.worker.stand_ins.receiver import Receiver
from tests.worker.support import KEY, configure, flip, hears, hook


def test_failures_are_retried_with_back_off_and_leak_nothing(
    receiver, listen, server, relay, capfd
):
    elsewhere, gone = listen(), Receiver()
    gone.close()
    answers = iter([500, (307, {"location": elsewhere.url})])
    receiver.answer = lambda request: next(answers, 200)
    configure(main=hook(receiver), gone=hook(gone))
    with running_worker(server.url):
        flip(relay("build"), "A-1")
        hears(receiver, "A-1")
    first, second, third = receiver.requests
    assert second.at - first.at > 0.9 and third.at - second.at > 1.9
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 1
    assert not elsewhere.requests
    logged = capfd.readouterr().err
    assert "Webhook main in default: HTTP 500" in logged and "Webhook gone" in logged
    stored = b"".join(file.read_bytes() for file in server.folder.rglob("*.aof"))
    assert b"webhook:main" in stored
    for private in (KEY, "private-path", "127.0.0.1"):
        assert private not in logged and private.encode() not in stored


def test_doctor_reports_a_webhook_for_as_long_as_it_fails(receiver, worker, relay, cli):
    def reported():
        checks = cli("doctor", "--json", code=None).json["checks"]
        return [(one["ok"], one["detail"]) for one in checks if one["name"] == "webhooks"]

    receiver.answer = lambda request: 404
    configure(main=hook(receiver))
    flip(relay("build"), "A-1")
    assert until(reported) == [(False, "main takes no alerts: HTTP 404")]
    receiver.answer = lambda request: 200
    until(lambda: not reported(), seconds=60)


def test_an_alert_that_is_refused_does_not_block_the_next(receiver, worker, relay):
    receiver.answer = lambda request: 422 if request.json["ref"] == "A-1" else 200
    configure(main=hook(receiver))
    flip(relay("build"), "A-1")
    flip(relay("build"), "A-2")
    hears(receiver, "A-2")
    receiver.answer = lambda request: 200
    hears(receiver, "A-1")


def test_no_number_of_refused_alerts_blocks_the_next(receiver, server, relay):
    receiver.answer = lambda request: 422 if request.json["type"] == "dropped" else 200
    configure(main=hook(receiver))
    server.client.config_set("appendfsync", "no")
    agent = relay("build")
    for number in range(520):
        agent.open(f"A-{number}", title="t").end()
    flip(agent, "BEHIND")
    with running_worker(server.url):
        hears(receiver, "BEHIND", 60)
        flip(agent, "LATER")
        hears(receiver, "LATER", 60)
        # The refused ones are tried again, but a few at a time.
        assert 522 < len(receiver.requests) < 700
        receiver.answer = lambda request: 200
        until(lambda: len(receiver.news) == 522, 90)


def test_a_dead_endpoint_holds_up_neither_another_nor_a_drop(listen, worker, relay):
    dead, live = listen(), listen()
    dead.awake.clear()
    configure(dead=hook(dead), live=hook(live))
    for number in range(12):
        flip(relay("build", workspace=f"w{number}"), f"A-{number}")
    until(lambda: dead.requests)
    relay("build", workspace="w0").open("LAPSE", title="t", lease="100ms")
    until(lambda: len(live.news) == 13)
    assert ("dropped", "LAPSE") in live.news
    assert len(dead.requests) <= 3


def test_a_worker_killed_while_sending_loses_nothing(receiver, server, relay):
    configure(main=hook(receiver))
    receiver.awake.clear()
    with running_worker(server.url):
        flip(relay("build"), "SENDING")
        until(lambda: receiver.requests)
    receiver.awake.set()
    server.restart()
    flip(relay("build"), "NO-WORKER")
    flip(relay("build", workspace="new"), "NEW-WORKSPACE")
    os.utime(paths.config_file())
    # Instead of waiting out the dead worker's lock on its job.
    assert server.client.delete("arq:in-progress:webhook:main:default")
    with running_worker(server.url):
        until(lambda: len(receiver.news) == 3)
    assert {ref for _, ref in receiver.news} == {"SENDING", "NO-WORKER", "NEW-WORKSPACE"}


def test_several_workers_send_each_alert_once_and_in_order(receiver, server, relay):
    configure(main=hook(receiver))
    agent, refs = relay("build"), [f"A-{number}" for number in range(60)]
    with running_worker(server.url), running_worker(server.url), running_worker(server.url):
        for ref in refs[:-1]:
            flip(agent, ref)
        hears(receiver, refs[-2])
        flip(agent, refs[-1])
        hears(receiver, refs[-1])
    assert [ref for _, ref in receiver.news] == refs


def test_what_the_stream_lost_while_no_worker_ran_is_still_told(receiver, server, relay):
    configure(main=hook(receiver))
    agent = relay("build")
    flip(agent, "TRIMMED")
    leg = agent.open("BUSY", title="t")
    for _ in range(1001):
        leg.renew()
    flip(agent, "KEPT")
    server.client.xtrim(keys.key("default", "events"), maxlen=1001, approximate=False)
    with running_worker(server.url):
        hears(receiver, "KEPT")
    assert receiver.news == [("offered", "TRIMMED"), ("offered", "KEPT")]


def test_the_workers_own_user_has_the_rights_to_send(receiver, server, relay):
    user = users.user("worker", "default", b"pw")
    server.client.execute_command("ACL SETUSER", user.name, *user.rules)
    configure(main=hook(receiver, baton=True))
    with running_worker(server.url.replace("://", f"://{user.name}:pw@")):
        flip(relay("build"), "A-1")
        hears(receiver, "A-1")
        until(lambda: not server.client.xlen(keys.key("default", "deliveries", "main")))


@pytest.mark.full
def test_a_queue_that_fails_again_and_again_as_jobs_start_is_used_once_it_is_mended(
    receiver, server, relay
):
    def refusals():
        return sum(entry["count"] for entry in server.client.acl_log())

    configure(main=hook(receiver))
    server.client.execute_command("ACL SETUSER", "worker", "on", ">pw", "~*", "&*", "+@all")
    with running_worker(server.url.replace("://", "://worker:pw@")):
        receiver.answer = lambda request: 500
        flip(relay("build"), "A-1")
        until(lambda: receiver.requests)
        # arq sends WATCH just after it has taken one of its ten slots for the job.
        server.client.execute_command("ACL SETUSER", "worker", "-watch")
        until(lambda: refusals() >= 30, 90)
        server.client.execute_command("ACL SETUSER", "worker", "+watch")
        receiver.answer = lambda request: 200
        hears(receiver, "A-1")


@pytest.mark.full
@pytest.mark.parametrize("kind", ["sentinel", "cluster"])
def test_alerts_go_on_through_a_failover(receiver, start_server, kind):
    configure(main=hook(receiver))
    with ExitStack() as stack:
        url, primary, replica = with_a_replica(stack, kind)
        queue = {"HANDSOFF_QUEUE_URL": start_server().url} if kind == "cluster" else {}
        stack.enter_context(running_worker(url, **queue))
        agent = stack.enter_context(Relay(handle="build", url=url, patience=60))
        receiver.answer = lambda request: 500
        flip(agent, "BEFORE")
        until(lambda: receiver.requests)

        primary.kill()
        until(lambda: is_primary(replica), 90)
        receiver.answer = lambda request: 200
        flip(agent, "AFTER")
        # A job that the failover cut short stays locked for 40 seconds.
        hears(receiver, "AFTER", 120)
    assert receiver.news == [("offered", "BEFORE"), ("offered", "AFTER")]
