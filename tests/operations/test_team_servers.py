"""Upkeep on a Cluster, and as the least-privilege users that `acl` makes."""

from contextlib import ExitStack
from functools import partial

from handsoff import Relay
from handsoff.store import users
from tests.operations.stores import everything, fill, holding, leak
from tests.support.batons import baton
from tests.team.topologies import Cluster


def test_a_workspace_moves_to_a_cluster_and_is_purged_there(relay, advance, cli):
    fill(relay, advance)
    leak(relay)
    data = cli("export").out
    with ExitStack() as stack:
        cluster = Cluster(stack)
        there = {"HANDSOFF_URL": cluster.url}
        # These three names fall on different shards.
        for workspace in ("a", "b", "c"):
            cli("restore", "-", "-w", workspace, stdin=data, env=there)
            moved = everything(partial(relay, workspace=workspace, url=cluster.url))
            assert moved == everything(relay)
        assert all(holding(shard.folder) for shard in cluster.shards)

        for workspace in ("a", "b", "c"):
            cli("purge", "Leak/1", "--yes", "-w", workspace, env=there)
        assert not any(holding(shard.folder) for shard in cluster.shards)


def test_a_workspace_user_restores_and_purges_and_a_reader_exports(server, relay, advance, cli):
    fill(relay, advance)
    leak(relay)
    passwords = dict.fromkeys(users.PASSWORD_VARIABLES.values(), "open-sesame-open-sesame")
    cli("acl", "read-write", "read-only", "--apply", "-w", "copy", env=passwords)
    writer, reader = (
        server.url.replace("://", f"://handsoff-copy-{role}:open-sesame-open-sesame@")
        for role in ("rw", "ro")
    )

    def as_user(url, *args, **options):
        return cli(*args, "-w", "copy", env={"HANDSOFF_URL": url}, **options)

    as_user(writer, "restore", "-", stdin=cli("export").out)
    assert as_user(reader, "export").lines[1:] == cli("export", "-w", "copy").lines[1:]
    for url in (reader, writer):
        checks = as_user(url, "doctor", "--json", code=1).json["checks"]
        assert [check["name"] for check in checks if not check["ok"]] == ["worker"]
    assert "forbidden" in as_user(reader, "purge", "Leak/1", "--yes", code=5).err
    assert "BGREWRITEAOF" in as_user(writer, "purge", "Leak/1", "--yes", code=1).out
    with Relay("copy", url=writer) as member:
        assert "Leak/1" not in [work.ref for work in member.status()]


def test_a_save_is_never_stranded_by_the_login_that_it_was_made_under(server, cli, home):
    passwords = dict.fromkeys(users.PASSWORD_VARIABLES.values(), "open-sesame-open-sesame")
    cli("acl", "--apply", "-w", "billing", env=passwords)
    writer, mistyped = (
        {"HANDSOFF_URL": server.url.replace("://", f"://{user}:open-sesame-open-sesame@")}
        for user in ("handsoff-billing-rw", "handsoff-biling-rw")
    )
    cli("open", "A-1", "--title", "t", "-w", "billing", env=writer)

    refused = cli("save", "A-1", stdin=baton("no -w"), env=writer, code=5).err
    assert "in workspace default" in refused
    assert "name it with -w" in refused
    assert [file.read_text() for file in home.glob("drafts/*")] == [baton("no -w")]

    cli("save", "A-1", "-w", "billing", stdin=baton("kept"), env=mistyped, code=6)
    assert cli("baton", "A-1", "-w", "billing", env=writer).out == baton("kept")
    assert cli("pending", "--json", env=writer).json == []
