"""A workspace's users can do all of their work, and nothing outside it."""

import re
from urllib.parse import quote

import pytest
import redis

from handsoff import Relay
from handsoff.errors import Unreachable
from handsoff.store import keys, users
from tests.support.batons import baton
from tests.support.servers import REPOSITORY, running_worker
from tests.support.waiting import until
from tests.team.programs import await_drop, await_job_queue, await_on_board, start_dashboard

PASSWORDS = {role: f"{role} @:/?#% password" for role in users.PASSWORD_VARIABLES}
VARIABLES = {users.PASSWORD_VARIABLES[role]: password for role, password in PASSWORDS.items()}
NAMES = {"read-write": "handsoff-a-rw", "read-only": "handsoff-a-ro", "worker": "handsoff-worker"}

# Sent by `doctor` and `purge`, which say so when the user may not.
FOR_AN_ADMIN = {"config", "bgrewriteaof", "bgsave"}


def as_user(url, role):
    return url.replace("://", f"://{NAMES[role]}:{quote(PASSWORDS[role], safe='')}@")


@pytest.fixture
def team(start_server, scratch, cli, monkeypatch):
    """Workspace `a` has users. Workspace `b` has work that they must not reach."""
    (scratch / "users.acl").touch()
    server = start_server(tcp=True, aclfile=scratch / "users.acl")
    monkeypatch.setenv("HANDSOFF_WORKSPACE", "a")
    cli("acl", *NAMES, "--apply", env=VARIABLES | {"HANDSOFF_URL": server.url})
    with Relay("b", "owner", url=server.url) as relay:
        relay.open("B-1", title="theirs", baton=baton())
    return server


def refused_commands(server):
    """All that the server denied, but for what a client tries and does without."""
    denied = {entry["object"] for entry in server.client.acl_log(1000)}
    return denied - {"config|get", "acl|dryrun", keys.WORKSPACES}


def test_the_rules_cover_every_command_in_the_source():
    sent = set()
    for file in (REPOSITORY / "handsoff").rglob("*.lua"):
        sent |= set(re.findall(r"(?:redis\.p?call|\bwrite)\(\s*'(\w+)'", file.read_text()))
    for file in (REPOSITORY / "handsoff").rglob("*.py"):
        sent |= set(re.findall(r'[Cc]ommand\([\s(]*"([A-Z]+)', file.read_text()))
    assert {"XADD", "XREAD", "TIME", "ZMSCORE"} <= sent
    rights = users.user("read-write", "a", None).rights
    allowed = {right[1:].partition("|")[0] for right in rights if right.startswith("+")}
    assert {command.lower() for command in sent} - allowed <= FOR_AN_ADMIN


def test_every_ordinary_command_works_for_its_user(team, cli, scratch, monkeypatch):
    monkeypatch.setenv("HANDSOFF_URL", as_user(team.url, "read-write"))
    monkeypatch.setenv("HANDSOFF_WARM", "1")
    (scratch / "b.md").write_text(baton())
    with running_worker(as_user(team.url, "worker")):
        for line in (
            "open A-1 --title Invoices --baton b.md --as build",
            "save A-1 --add-trap Slow --as build",
            "renew A-1 --as build",
            "rename A-1 --title Bills --as build",
            "anchor A-1 --github example/billing#1 --as build",
            "offer A-1 --to review --as build",
            "withdraw A-1 --as build",
            "offer A-1 --to review --as build",
            "decline A-1 --reason Busy --as review",
            "note A-1 Hello --to review",
            "flip A-1 review Yours --as build",
            "wait --catch --timeout 1s --as review",
            "release A-1 --as review",
            "claim --as build",
            "end A-1 --as build",
            "continue A-1 --as review",
            "done A-1 --as review",
            "reopen A-1",
            "close A-1 --status merged",
            "open A-2 --title Lapses --lease 200ms",
        ):
            ran = cli(*line.split(), code=None)
            assert ran.code == 0, f"{line}: {ran.err}"
        await_drop(team, "a", "A-2")
        await_job_queue(team)
        cli("wait", "--timeout", "100ms", "--as", "nobody", code=7)
        await_on_board(start_dashboard(cli), "a", "A-2")
    assert not refused_commands(team)

    reader = {"HANDSOFF_URL": as_user(team.url, "read-only")}
    reads = ["status", "status --all", "mine", "handles", "whoami", "search Bills", "export"]
    reads += [f"{command} A-1" for command in ("show", "baton", "log", "diff")]
    for line in reads:
        assert cli(*line.split(), env=reader).out
    assert cli.start("watch", "--since", "0", env=reader).stdout.readline()
    await_on_board(start_dashboard(cli, **reader), "a", "A-2")
    # A reader asks the worker for a fresh GitHub status, and does without.
    assert refused_commands(team) <= {"evalsha"}
    team.client.acl_log_reset()

    (scratch / "backup").write_text(cli("export").out)
    assert "may not rewrite" in str(cli("purge", "A-2", "--yes", code=None))
    assert refused_commands(team) <= FOR_AN_ADMIN
    team.client.flushall()
    cli("restore", "backup")
    assert cli("show", "A-1", "--json").json["title"] == "Bills"


def test_the_read_only_user_cannot_write(team):
    with (
        Relay(handle="build", url=as_user(team.url, "read-only")) as relay,
        pytest.raises(Unreachable, match="forbidden"),
    ):
        relay.open("A-1", title="t")
    assert not team.client.keys(keys.prefix("a") + "*")


@pytest.mark.parametrize("role", ["read-write", "read-only"])
def test_a_user_cannot_leave_its_workspace(team, role):
    before = {key: team.client.dump(key) for key in team.client.scan_iter()}
    with Relay("b", "build", url=as_user(team.url, role)) as relay:
        for act in (relay.status, lambda: relay.open("B-2", title="t"), relay.watch().__next__):
            with pytest.raises(Unreachable, match="forbidden"):
                act()
    with Relay("a", "build", url=as_user(team.url, role)) as relay:
        assert relay.workspaces() == ["a"]

    theirs, ours = keys.key("b", "work", "b-1"), keys.key("a", "meta")
    with redis.Redis.from_url(as_user(team.url, role)) as client:
        for command in (
            ("GET", theirs),
            ("SET", theirs, "x"),
            ("RENAME", theirs, ours),
            ("EVAL_RO", "return redis.call('GET', ARGV[1])", 1, ours, theirs),
            ("EVAL", "return redis.call('DEL', ARGV[1])", 1, ours, theirs),
            ("EVAL_RO", "return redis.call('KEYS', '*')", 1, ours),
            ("SCAN", 0),
            ("KEYS", "*"),
            ("RANDOMKEY",),
            ("SMEMBERS", keys.WORKSPACES),
            ("PUBLISH", keys.key("b", "worker_calls"), ""),
            ("PSUBSCRIBE", "*"),
            ("ZRANGE", "handsoff:jobs", 0, -1),
            ("ZADD", "handsoff:jobs", 1, "job"),
            ("SET", "arq:job:job", "{}"),
            ("CONFIG", "GET", "appendfsync"),
            ("CLIENT", "LIST"),
            ("ACL", "LIST"),
            ("FLUSHALL",),
        ):
            with pytest.raises(redis.ResponseError, match=r"permission|ACL|can't (access|run)"):
                client.execute_command(*command)
    assert {key: team.client.dump(key) for key in team.client.scan_iter()} == before


def test_without_config_a_lazy_disk_is_found_out_or_warned_of(team, cli):
    with Relay(handle="build", url=as_user(team.url, "read-write")) as relay:
        leg = relay.open("A-1", title="t")
        assert leg.save(baton()).caveat is None
        team.client.config_set("appendfsync", "no")
        can_ask = not team.client.info()["redis_version"].startswith("7.0.")
        assert ("not yet on disk" in (leg.save(baton()).caveat or "")) == can_ask
    assert "appendfsync no" in cli("acl", "--apply", env={"HANDSOFF_URL": team.url}).err


@pytest.mark.parametrize(("rights", "kept"), [(["off"], True), (["reset"], False)])
def test_a_default_user_that_cannot_reload_the_data_gets_no_plain_accepted(team, cli, rights, kept):
    writer = {"HANDSOFF_URL": as_user(team.url, "read-write")}
    team.client.execute_command("ACL SETUSER", "default", *rights)
    (team.options["aclfile"]).write_text(
        f"user default {'off ~* +@all' if kept else 'off'}\n" + cli("acl", env=VARIABLES).out
    )
    cli("open", "A-1", "--title", "t", env=writer)
    said = cli("save", "A-1", stdin=baton(), env=writer).lines[0]
    assert (said == "accepted as r1") if kept else ("lost at a restart" in said)
    team.restart()
    if kept:
        cli("baton", "A-1", env=writer)


def test_users_outlast_a_restart_and_keep_their_passwords_when_set_again(team, cli):
    admin = {"HANDSOFF_URL": team.url}
    assert "default user needs no password" in cli("acl", "--apply", env=admin).err
    team.restart()
    cli("status", env={"HANDSOFF_URL": as_user(team.url, "read-only")})
    assert "HANDSOFF_RW_PASSWORD" in cli("acl", "--apply", "-w", "new", env=admin, code=2).err
    cli("acl", "--apply", env=admin | {"HANDSOFF_RO_PASSWORD": "another password, as long"})
    cli("status", env={"HANDSOFF_URL": as_user(team.url, "read-only")}, code=5)


def test_what_is_printed_is_an_acl_file_with_no_password_in_it(start_server, cli, scratch):
    printed = cli("acl", *NAMES, "-w", "a", env=VARIABLES)
    assert "password" not in printed.out + printed.err + cli("acl", "--json", env=VARIABLES).out
    (scratch / "users.acl").write_text(printed.out)
    server = start_server(tcp=True, aclfile=scratch / "users.acl")
    url = as_user(server.url, "read-write")
    cli("open", "A-1", "--title", "t", "-w", "a", env={"HANDSOFF_URL": url})
    assert "forbidden" in cli("acl", "--apply", env={"HANDSOFF_URL": url}, code=5).err


def test_bad_uses_of_acl_are_refused(cli):
    assert "read-write" in cli("acl", "root", code=2).err
    assert "16 characters" in cli("acl", env={"HANDSOFF_RW_PASSWORD": "short"}, code=2).err
    assert "embedded" in cli("acl", "--apply", env=VARIABLES, code=2).err


@pytest.mark.parametrize("kind", ["watched", "cluster"])
def test_users_are_set_on_every_server_and_work_there(request, cli, kind):
    servers = request.getfixturevalue(kind)
    nodes = servers.servers if kind == "watched" else servers.nodes
    applied = cli("acl", *NAMES, "-w", "a", "--apply", "--json", env=VARIABLES).json
    assert sorted(applied["servers"]) == sorted(f"127.0.0.1:{node.port}" for node in nodes)
    assert any("restart would forget" in warning for warning in applied["warnings"])
    with (
        running_worker(as_user(servers.url, "worker")),
        Relay("a", "build", url=as_user(servers.url, "read-write")) as relay,
    ):
        assert relay.open("A-1", title="t", lease="200ms").save(baton()).caveat is None
        until(lambda: relay.board().worker_until)
    assert not any(map(refused_commands, nodes))


@pytest.mark.full
def test_a_workspaces_user_goes_on_when_its_shards_replica_is_down(cluster, cli):
    replica = cluster.add_replica(cluster.shard_of("a"))
    cli("acl", *NAMES, "-w", "a", "--apply", env=VARIABLES)
    replica.kill()
    with Relay("a", "build", url=as_user(cluster.url, "read-write"), patience=60) as relay:
        assert relay.open("A-1", title="t").brief.caveat == "on one server only: no replica is up"
    assert not any(map(refused_commands, cluster.shards))
