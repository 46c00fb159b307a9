"""Clients, the worker and the dashboard follow the primary that the Sentinels name."""

import pytest

from handsoff import Relay
from handsoff.errors import NotCarrier, SavePending, Unreachable
from tests.support.batons import baton
from tests.support.servers import free_port, frozen, running_worker
from tests.support.waiting import until
from tests.team.load import Load, eventually
from tests.team.programs import await_drop, await_job_queue, await_on_board, start_dashboard
from tests.team.topologies import Watched, cut_replication, mend_replication, raw


def test_commands_reach_the_primary_past_a_dead_sentinel(watched, cli, monkeypatch):
    hosts = f"127.0.0.1:{free_port()},{watched.hosts}"
    monkeypatch.setenv("HANDSOFF_URL", f"redis+sentinel://{hosts}/relay/3")
    cli("open", "A-1", "--title", "t")
    assert cli("save", "A-1", stdin=baton()).lines[0] == "accepted as r1"
    assert list(watched.replica.client.info("keyspace")) == ["db3"]


def test_mistakes_in_a_sentinel_url_are_named(watched, cli):
    for url, said in {
        f"redis+sentinel://{watched.hosts}/other": "no primary is named other",
        f"redis://{watched.hosts}": "redis+sentinel://",
        f"redis+sentinel://127.0.0.1:{watched.first.port}/relay": "is a single server",
        f"redis+cluster://127.0.0.1:{watched.first.port}": "is a single server",
    }.items():
        assert said in cli("status", env={"HANDSOFF_URL": url}, code=5).err


def test_sentinels_have_a_login_of_their_own(stack, cli):
    needs = ("get-master-addr-by-name", "replicas", "ckquorum", "masters")
    rights = " ".join(f"+sentinel|{name}" for name in needs)
    lines = ["user default on >other +@all", f"user client on >a+b&c {rights}"]
    servers = Watched(stack, sentinel_lines=lines)
    refused = cli("status", env={"HANDSOFF_URL": servers.url}, code=5)
    assert "sentinel_password" in refused.err
    url = f"{servers.url}?sentinel_username=client&sentinel_password=a+b%26c"
    with running_worker(url):
        await_job_queue(servers.first)
    servers.replica.kill()
    with Relay(handle="build", url=url) as relay:
        assert "one server only" in relay.open("A-1", title="t").save(baton()).caveat


@pytest.mark.full
def test_a_sentinel_that_is_cut_off_is_not_believed_that_no_replica_is_up(stack):
    servers = Watched(stack, sentinels=3)
    with Relay(handle="build", url=servers.url, patience=0) as relay:
        leg = relay.open("A-1", title="t")
        for server in (servers.replica, *servers.sentinels[1:]):
            server.kill()
        alone = servers.sentinels[0].client
        until(lambda: alone.sentinel_slaves("relay")[0]["is_sdown"])
        until(lambda: all(one["is_sdown"] for one in alone.sentinel_sentinels("relay")))
        with pytest.raises(SavePending, match="No replica has confirmed"):
            leg.save(baton())


@pytest.mark.full
@pytest.mark.parametrize("fault", ["killed", "frozen"])
def test_everything_carries_on_when_the_primary_fails(stack, cli, monkeypatch, fault):
    servers = Watched(stack, replicas=2, sentinels=3)
    monkeypatch.setenv("HANDSOFF_URL", servers.url)
    monkeypatch.setenv("HANDSOFF_TIMEOUT", "2")
    stack.enter_context(running_worker(servers.url))
    dashboard = start_dashboard(cli, "-w", "billing")
    waiter = cli.start("wait", "--as", "deploy", "-w", "billing", "--timeout", "170s")
    load = Load(servers.url, "billing")
    until(lambda: any(one.waiting and one.handle == "deploy" for one in load.relay.handles()))

    if fault == "killed":
        servers.first.kill()
    else:
        stack.enter_context(frozen(servers.first.process.pid))
    primary = servers.await_failover()
    load.await_progress()
    load.finish_and_check()

    with Relay("later", "build") as relay:
        relay.open("A-1", title="t", lease="200ms")
    await_drop(primary, "later", "A-1")
    with Relay("billing", "build") as relay:
        relay.open("A-2", title="t", baton=baton(), to="deploy")
    assert "A-2" in cli.finish(waiter).out
    await_on_board(dashboard, "billing", "A-2")
    until(lambda: any(one["cmd"] == "zrangebyscore" for one in primary.client.client_list()))


@pytest.mark.full
def test_nothing_is_lost_to_an_old_primary_that_still_takes_writes(watched):
    load = Load(watched.url, "billing")
    raw(watched.sentinels[0], "SENTINEL", "FAILOVER", "relay")
    watched.await_failover()
    load.await_progress()
    load.finish_and_check()


@pytest.mark.full
def test_a_save_that_a_failover_would_undo_is_kept_and_sent_again(watched):
    with Relay(handle="build", patience=0) as relay:
        leg = relay.open("A-1", title="t")
        cut_replication(watched.first)
        with pytest.raises(SavePending, match="No replica has confirmed"):
            leg.save(baton("Only the old primary had this."))
        watched.first.kill()
        watched.await_failover()
        assert eventually(lambda: relay.show("A-1")).rev == 1
        assert relay.baton("A-1").true_now == "Only the old primary had this."
    with Relay(handle="build", session=relay.session) as patient:
        saved = patient.save("A-1", baton())
    assert (saved.rev, saved.caveat) == (2, "on one server only: no replica is up")


def test_a_catch_that_a_failover_would_undo_gives_no_brief(watched):
    with Relay(handle="build", patience=0) as relay:
        relay.open("A-1", title="t", ready=True)
        cut_replication(watched.first)
        with pytest.raises(Unreachable, match="no_replica"):
            relay.claim()
        mend_replication(watched.first)
        assert relay.show("A-1").state == "ready"


@pytest.mark.full
def test_a_leg_number_issued_twice_gives_one_carrier(watched):
    # One handle in one session, and no wait for a replica: only the token tells the legs apart.
    carrier = {"handle": "build", "session": "one", "url": f"{watched.url}?replicas=0"}
    with Relay(handle="owner") as owner, Relay(**carrier) as early, Relay(**carrier) as late:
        owner.open("A-1", title="t", ready=True)
        cut_replication(watched.first)
        undone = early.claim()
        watched.first.kill()
        watched.await_failover()
        real = eventually(late.claim)
        assert real.number == undone.number

        with pytest.raises(NotCarrier) as refusal:
            undone.save(baton("From the leg that the failover undid."))
        assert refusal.value.late_save == 1
        for act in (undone.renew, undone.end, undone.release):
            with pytest.raises(NotCarrier):
                act()
        assert real.save(baton()).rev == 1
