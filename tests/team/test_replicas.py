"""Where there is a replica, `accepted` waits for it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from handsoff import AsyncRelay, Relay
from handsoff.errors import SavePending, Unreachable
from handsoff.store import keys
from tests.support.batons import baton
from tests.support.servers import frozen
from tests.support.waiting import until
from tests.team.topologies import await_copies, cut_replication, mend_replication

ALONE = "on one server only: no replica is up"


def has(server, ref, rev):
    return server.client.hexists(keys.key("default", "revisions", ref.lower()), rev)


def test_a_single_server_is_sent_one_command_a_save(server, relay):
    leg = relay("build").open("A-1", title="t")
    leg.save(baton())
    server.client.config_resetstat()
    for _ in range(5):
        assert leg.save(baton()).caveat is None
    stats = server.client.info("commandstats")
    assert stats["cmdstat_evalsha"]["calls"] == 5
    assert not {"cmdstat_wait", "cmdstat_waitaof", "cmdstat_info"} & set(stats)


def test_no_thread_or_task_is_told_accepted_while_the_replica_is_frozen(pair):
    primary, replica = pair

    async def save_all(refs):
        async with AsyncRelay(handle="build", session="s", url=primary.url, patience=0) as relay:
            saves = (relay.save(ref, baton()) for ref in refs)
            return await asyncio.gather(*saves, return_exceptions=True)

    with Relay(handle="build", session="s", url=primary.url, patience=0) as relay:
        refs = [relay.open(f"A-{number}", title="t").ref for number in range(8)]
        with frozen(replica.process.pid), ThreadPoolExecutor(5) as threads:
            awaited = threads.submit(asyncio.run, save_all(refs[4:]))
            blocking = [threads.submit(relay.save, ref, baton()) for ref in refs[:4]]
            outcomes = [save.exception() for save in blocking] + awaited.result()
        assert {type(outcome) for outcome in outcomes} == {SavePending}
        await_copies(primary, 1)
        assert [relay.show(ref).rev for ref in refs] == [1] * 8
        assert all(has(replica, ref, 1) for ref in refs)


def test_a_replayed_save_waits_too(pair, cli, monkeypatch):
    primary, replica = pair
    monkeypatch.setenv("HANDSOFF_URL", primary.url)
    monkeypatch.setenv("HANDSOFF_TIMEOUT", "1")
    cli("open", "A-1", "--title", "t")
    with frozen(replica.process.pid):
        kept = cli("save", "A-1", stdin=baton(), code=6)
        assert "accepted" not in kept.out + kept.err
        # On a new connection, the pending write gets its stored reply and changes nothing.
        sent = []
        with Relay(patience=0, on_sent=sent.append) as relay:
            assert relay.show("A-1").rev == 1
        assert not sent
    await_copies(primary, 1)
    assert "accepted as r1" in cli("status").err
    assert has(replica, "A-1", 1) and not has(primary, "A-1", 2)


def test_with_no_replica_up_accepted_says_so_until_one_is_back(pair):
    primary, replica = pair
    with Relay(handle="build", url=primary.url) as relay:
        leg = relay.open("A-1", title="t")
        cut_replication(primary)
        assert [leg.save(baton()).caveat for _ in range(2)] == [ALONE, ALONE]
        with Relay(handle="build", url=primary.url) as newcomer:
            assert newcomer.open("A-2", title="t", baton=baton()).brief.caveat == ALONE
        mend_replication(primary)
        assert leg.save(baton()).caveat is None
        assert has(replica, "A-1", 3)


def test_a_restart_of_the_primary_does_not_make_a_client_forget_its_replica(pair):
    primary, replica = pair
    with Relay(handle="build", url=primary.url) as relay:
        leg = relay.open("A-1", title="t")
        with frozen(replica.process.pid):
            primary.restart()
            assert leg.save(baton()).caveat == ALONE


def test_the_url_can_ask_for_more_replicas_or_none(pair):
    primary, replica = pair
    with (
        Relay(handle="build", url=f"{primary.url}?replicas=2", patience=0) as relay,
        pytest.raises(Unreachable, match="1 of 2 replicas"),
    ):
        relay.open("A-1", title="t")
    with frozen(replica.process.pid), Relay(handle="b", url=f"{primary.url}?replicas=0") as relay:
        assert relay.open("A-2", title="t").save(baton()).caveat is None


def test_a_stalled_replica_costs_nobody_a_lease_or_a_read(pair):
    primary, replica = pair
    with Relay(handle="build", url=primary.url, patience=0) as relay:
        leg = relay.open("A-1", title="t")
        with frozen(replica.process.pid):
            assert leg.renew().state == relay.show("A-1").state == "held"
            assert relay.wait(timeout=0) is None


def test_a_server_that_forbids_wait_gets_no_plain_accepted(pair):
    primary, _ = pair
    primary.client.execute_command("ACL SETUSER", "default", "-wait")
    with Relay(handle="build", url=primary.url) as relay:
        assert "does not allow WAIT" in relay.open("A-1", title="t").save(baton()).caveat


def test_a_client_outlasts_a_restart_even_with_no_patience(server, relay):
    leg = relay("build", patience=0).open("A-1", title="t")
    server.restart()
    until(lambda: not server.client.info("persistence")["loading"])
    assert leg.save(baton()).rev == 1
