"""Workspaces spread over a Cluster's shards, and move between them."""

import pytest
import redis

from handsoff import Relay
from handsoff.errors import SavePending, Unreachable
from handsoff.store import keys
from tests.support.batons import baton
from tests.support.servers import running_worker
from tests.support.waiting import until
from tests.team.load import Load
from tests.team.programs import await_drop, await_job_queue, await_on_board, start_dashboard
from tests.team.topologies import Move, cut_replication, is_primary, raw

SPREAD = ("b", "c", "a")
"""One workspace on each shard."""


def other_shard(cluster, shard):
    return cluster.shards[cluster.shards.index(shard) - 1]


def test_the_worker_finds_workspaces_on_every_shard_with_no_queue(cluster, cli, capfd):
    assert [cluster.shard_of(name) for name in SPREAD] == cluster.shards
    for name in SPREAD:
        cli("open", "OLD", "--title", "t", "--lease", "200ms", "-w", name)
    for shard in cluster.shards:  # As if their users were not allowed to list them.
        try:
            shard.client.delete(keys.WORKSPACES)
        except redis.ResponseError as error:
            assert str(error).startswith("MOVED")
    with running_worker(cluster.url):
        for name in SPREAD:
            await_drop(cluster.shard_of(name), name, "OLD")
        for name in ("f", "g", "e"):
            with Relay(name, "build") as relay:
                relay.open("NEW", title="t", lease="200ms")
            await_drop(cluster.shard_of(name), name, "NEW")
    assert "HANDSOFF_QUEUE_URL" in capfd.readouterr().err
    assert cli("save", "OLD", "-w", "a", stdin=baton()).lines[0] == "accepted as r1"
    assert "but workspace e has it" in cli("show", "NEW", "-w", "a", code=3).err
    one_node = {"HANDSOFF_URL": f"redis://127.0.0.1:{cluster.shards[0].port}"}
    assert "redis+cluster://" in cli("status", env=one_node, code=5).err


def test_the_queue_has_its_own_server_and_drops_outlast_it(cluster, start_server):
    queue = start_server()
    with running_worker(cluster.url, HANDSOFF_QUEUE_URL=queue.url), Relay("a", "build") as relay:
        await_job_queue(queue)
        queue.kill()
        relay.open("A-1", title="t", lease="200ms")
        await_drop(cluster.shard_of("a"), "a", "A-1")


def test_no_script_runs_on_half_a_workspace(cluster):
    source = cluster.shard_of("a")
    work = keys.key("a", "work", "a-1")
    with Relay("a", "build", patience=0) as relay:
        leg = relay.open("A-1", title="t")
        move = Move(cluster, "a", source, other_shard(cluster, source))
        move.carry([work])

        # With only a key that is there declared, a script runs and finds the work missing.
        meta, absent = keys.declared("a")
        look = "#!lua\nreturn redis.call('EXISTS', KEYS[1])"
        assert raw(source, "EVAL", look, 1, meta) == 1
        with pytest.raises(redis.ResponseError, match="TRYAGAIN"):
            raw(source, "EVAL", look, 2, meta, absent)

        with pytest.raises(Unreachable, match="TRYAGAIN"):
            relay.open("A-1", title="A second work of the same name")
        with pytest.raises(SavePending):
            leg.save(baton("Saved in the middle of the move."))
        move.carry(move.remaining())
        with pytest.raises(Unreachable, match="ASK"):
            relay.show("A-1")
        move.finish()
        assert (relay.show("A-1").title, relay.show("A-1").rev) == ("t", 1)


@pytest.mark.full
def test_a_replica_that_has_copied_nothing_yet_counts_as_up(cluster):
    primary = cluster.shard_of("a")
    primary.client.config_set("repl-ping-replica-period", 3600)  # A ping would count as copied.
    replica = cluster.add_blank_replica(primary)
    cut_replication(primary)
    with Relay("a", "build", patience=0) as relay:
        with pytest.raises(Unreachable) as refused:
            relay.open("A-1", title="A failover would lose this")
        assert refused.value.code == "no_replica"

        replica.kill()
        until(lambda: all(b"slave,fail " in raw(s, "CLUSTER", "NODES") for s in cluster.shards))
        assert relay.open("A-2", title="t").brief.caveat == "on one server only: no replica is up"


@pytest.mark.full
def test_everything_carries_on_while_a_slot_moves(cluster, cli, stack):
    stack.enter_context(running_worker(cluster.url))
    dashboard = start_dashboard(cli, "-w", "a")
    load = Load(cluster.url, "a")
    shard = cluster.shard_of("a")
    for _ in range(4):
        source, shard = shard, other_shard(cluster, shard)
        move = Move(cluster, "a", source, shard)
        for key in move.remaining():
            move.carry([key])
        move.finish()
        load.await_progress()
    load.finish_and_check()
    assert all(all(saves.values()) for saves in load.saves.values())

    cli("open", "A-1", "--title", "t", "--lease", "200ms", "-w", "a")
    await_drop(shard, "a", "A-1")
    await_on_board(dashboard, "a", "A-1")


@pytest.mark.full
def test_everything_carries_on_when_a_shard_fails_over(cluster, cli, stack):
    primary = cluster.shard_of("b")
    replica = cluster.add_replica(primary)
    # The one node that the URL names is the one that will die.
    url = f"redis+cluster://127.0.0.1:{primary.port}"
    stack.enter_context(running_worker(url))
    dashboard = start_dashboard(cli, "-w", "b", HANDSOFF_URL=url)
    load = Load(url, "b")
    until(lambda: load.relay.board().worker_until)
    assert not any(saved.caveat for saved in list(load.saves["SYNC"].values()))

    primary.kill()
    until(lambda: is_primary(replica), seconds=90)
    load.await_progress()
    load.finish_and_check()
    assert list(load.saves["SYNC"].values())[-1].caveat == "on one server only: no replica is up"

    for name, server in (("b", replica), ("a", cluster.shard_of("a"))):
        cli("open", "A-1", "--title", "t", "--lease", "200ms", "-w", name)
        await_drop(server, name, "A-1")
    await_on_board(dashboard, "b", "A-1")


@pytest.mark.full
@pytest.mark.parametrize("kind", ["watched", "cluster"])
def test_a_workspace_can_be_exported_purged_and_restored_on_several_servers(
    request, cli, scratch, kind
):
    request.getfixturevalue(kind)
    cli("open", "A-1", "--title", "t", "-w", "a")
    (scratch / "backup").write_text(cli("export", "-w", "a").out)
    cli("restore", "backup", "-w", "b")
    cli("purge", "A-1", "--yes", "-w", "a", code=None)
    cli("show", "A-1", "-w", "a", code=3)
    cli("show", "A-1", "-w", "b")
