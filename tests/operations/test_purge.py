import os
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from handsoff import Relay
from handsoff.client.kept import drafts
from handsoff.client.upkeep import backups, purge
from handsoff.errors import NotFound
from handsoff.store import alerts, keys, stream
from tests.local.support import deny_sockets
from tests.operations.stores import SLIP, dump, everything, fill, holding, leak
from tests.support.batons import baton
from tests.support.repositories import git, new_repository
from tests.support.waiting import until

SANDBOXED = Path(__file__).parents[1] / "agents" / "sandboxed.py"


def events(relay, after="0-0"):
    return relay.driver.run(stream.read(relay.context.store, after, blocking=False))


def test_nothing_in_the_home_has_the_text_afterwards(cli, home):
    with Relay(handle="owner") as owner:
        review = leak(lambda handle, session: Relay(handle=handle, session=session))
        owner.driver.run(backups.take(owner.context.store, keep=5))
        review.done("Leak/1", f"Proved by {SLIP}")
        last = owner.driver.run(backups.take(owner.context.store, keep=5))
    cli("open", "Leak/1", "--title", "Again", "--baton", "-", stdin=baton(SLIP), code=3)
    cli("save", "leak/1", stdin=baton(SLIP), preexec_fn=deny_sockets, code=6)
    cli("save", "OTHER-1", stdin=baton("This one stays."), preexec_fn=deny_sockets, code=6)
    (home / "server" / "torn-1.aof").write_text(f"revisions:leak/1 {SLIP}")
    (home / "server" / "temp-rewriteaof-1.aof").write_text(SLIP)
    assert len(holding(home)) >= 7

    result = cli("purge", "LEAK/1", "--yes", "--json").json

    assert holding(home) == []
    assert (result["backups"], len(result["files"]), result["remains"]) == (2, 2, [])
    assert "Pending write for OTHER-1" in cli("pending").err
    assert "Restored 1 work " in cli("restore", str(last), "-w", "copy").out
    cli("server", "stop")
    cli("show", "Leak/1", code=3)
    assert cli("baton", "OTHER-1", "--rev", "1").out == baton()
    assert holding(home) == []


def leave_a_draft(cli, text, *flags, **options):
    again = ("open", "A-1", "--title", "Again", "--baton", "-", *flags, "--json")
    return Path(cli(*again, stdin=baton(text), code=None, **options).json["error"]["draft"])


def test_namesakes_in_other_workspaces_and_on_other_servers_are_spared(server, cli, home):
    away = {"HANDSOFF_URL": f"unix://{home}/nobody.sock"}
    for workspace in ("billing", "payroll"):
        cli("open", "A-1", "--title", "One", "-w", workspace)
    own = leave_a_draft(cli, SLIP, "-w", "billing")
    others = [
        leave_a_draft(cli, "Payroll's.", "-w", "payroll"),
        leave_a_draft(cli, "Another server's.", "-w", "billing", env=away),
        leave_a_draft(cli, "Mistyped.", "-w", "payroll", "--no-such-option"),
    ]
    cli("save", "A-1", "-w", "billing", stdin=baton(), env=away, code=6)
    others += home.glob("pending/*/*.json")

    result = cli("purge", "A-1", "--yes", "-w", "billing", "--json").json

    assert result["files"] == [str(own)] and not own.exists()
    assert sorted(result["spared"]) == sorted(map(str, others))
    assert all(file.exists() for file in others)
    assert str(others[0]) in cli("purge", "A-1", "--yes", "-w", "billing").out


def test_the_piped_note_that_a_work_was_imported_from_goes_with_it(server, cli, home):
    for ref in ("A-1", "A-2"):
        note = f"## Status\nOf {ref}.\n\n" + "One more paragraph of it.\n\n" * 400
        cli("open", ref, "--title", "t", "--baton", "-", stdin=cli("import", "-", stdin=note).out)
    cli("save", "A-1", stdin=baton())
    cli("purge", "A-1", "--yes")
    (draft,) = home.glob("drafts/*")
    assert "Of A-2." in draft.read_text()


def test_an_open_editor_loses_its_file_only_to_a_purge_of_its_own_work(server, cli, home):
    for workspace in ("billing", "payroll"):
        cli("open", "A-1", "--title", "One", "-w", workspace)
    cli.start("edit", "A-1", "-w", "payroll", env={"EDITOR": "read line #"})
    (file,) = until(lambda: list(home.glob("editing/*/baton.md")))
    for workspace, left in ("billing", True), ("payroll", False):
        cli("purge", "A-1", "--yes", "-w", workspace)
        assert file.exists() == left


def test_an_admin_purges_the_drafts_made_under_another_login(server, cli):
    server.client.execute_command("ACL SETUSER", "member", "on", ">sesame-1", "~*", "&*", "+@all")
    member = {"HANDSOFF_URL": server.url.replace("://", "://member:sesame-1@")}
    cli("open", "A-1", "--title", "One", env=member)
    draft = leave_a_draft(cli, SLIP, env=member)
    cli("purge", "A-1", "--yes")
    assert not draft.exists()


@pytest.mark.parametrize("purged_from", ["main", "nowhere"])
def test_what_a_sandbox_kept_is_found_in_every_worktree(server, cli, scratch, purged_from):
    main, deep = new_repository(scratch / "main"), scratch / "side" / "src" / "deep"
    git(main, "worktree", "add", scratch / "side")
    for folder in (deep, scratch / "nowhere"):
        folder.mkdir(parents=True)
    saving = ("--baton", "-") * (purged_from == "nowhere")
    cli("open", "A-1", "--title", "One", "-w", "billing", *saving, stdin=baton(), cwd=main)
    save = ["handsoff", "save", "A-1", "--next", SLIP, "-w", "billing"]
    subprocess.run(
        [sys.executable, "-BP", SANDBOXED, *save],
        env=os.environ | {"WRITABLE": str(deep)},
        stdin=subprocess.DEVNULL,
        cwd=deep,
    )
    assert holding(deep)

    cli("purge", "A-1", "--yes", "-w", "billing", cwd=scratch / purged_from)
    assert holding(scratch) == []


@pytest.mark.parametrize("restarted", [False, True])
def test_snapshots_lose_the_text_even_of_deleted_entries(start_server, monkeypatch, cli, restarted):
    server = start_server(rdbcompression="no")
    monkeypatch.setenv("HANDSOFF_URL", server.url)
    leak(lambda handle, session: Relay(handle=handle, session=session))
    server.client.save()
    assert "dump.rdb" in holding(server.folder)
    if restarted:
        server.restart()

    cli("purge", "Leak/1", "--yes")
    assert holding(server.folder) == []


def test_a_server_with_no_files_is_given_none(start_server, cli):
    server = start_server(appendonly="no")
    there = {"HANDSOFF_URL": server.url}
    cli("open", "A-1", "--title", "One", env=there)
    cli("purge", "A-1", "--yes", env=there)
    assert sorted(file.name for file in server.folder.iterdir()) == ["log", "s"]


def test_only_the_event_and_its_notice_still_name_the_work(server, relay, advance):
    fill(relay, advance)
    before = everything(relay)["works"]
    carrier = leak(relay)
    relay().amend("Leak/1", after=["POOL-2"], add_labels=["leaky"])

    relay().perform(purge.purge, "Leak/1")

    left = dump(server)
    assert SLIP not in str(left)
    naming = {key for key, value in left.items() if "leak" in f"{key}{value}".lower()}
    assert {key for key in naming if not key.startswith("request:")} == {
        "events",
        "purged",
        "notices:review-agent:r",
    }
    (event,) = [event for event in events(carrier).events if event.ref == "Leak/1"]
    assert event.model_dump(exclude_none=True).keys() == {"id", "at", "ref", "act", "by"}
    assert [(n.event.act, n.event.ref) for n in carrier.notices()][-2:] == [
        ("note", "OTHER-1"),
        ("purge", "Leak/1"),
    ]
    assert everything(relay)["works"][:-1] == before


@pytest.mark.parametrize("ref", ["OFFERED-1", "POOL-2", "LAPSED-1", "DONE-1", "TAKEN-1"])
def test_work_in_any_state_leaves_every_list(server, relay, advance, ref):
    fill(relay, advance)
    relay().perform(purge.purge, ref)

    lists = {k: v for k, v in dump(server).items() if not k.startswith(("request:", "purged"))}
    assert [key for key, value in lists.items() if ref.lower() in key] == []
    assert [
        k for k, v in lists.items() if f"'{ref.lower()}'" in str(v) and "notices" not in k
    ] == []
    assert all(ref not in work.after + work.blocked_by for work in relay().status(closed=True))


def test_alerts_that_wait_for_a_webhook_go_too(server, relay):
    agent = leak(relay)
    store, waiting = agent.context.store, events(agent).events * 20
    agent.driver.run(alerts.queue(store, "chat", waiting, waiting[-1].id))
    assert SLIP in str(dump(server)["deliveries:chat"])

    agent.perform(purge.purge, "Leak/1")
    left = agent.driver.run(alerts.queued(store, "chat", 10_000))
    assert list(left.values()) == [event for event in waiting if event.ref == "OTHER-1"]
    assert server.client.ttl(store.key("deliveries", "chat")) > 0


def test_what_waited_for_it_is_let_into_the_pool(relay, cli):
    agent = relay()
    agent.open("FIRST", title="First")
    agent.open("SECOND", title="Second", after=["FIRST"])
    assert "Now in the pool: SECOND" in cli("purge", "FIRST", "--yes").out
    assert agent.claim().ref == "SECOND"


def test_a_waiting_carrier_and_a_watcher_hear_at_once(relay, cli):
    carrier = relay("build-agent")
    carrier.open("A-1", title="One")
    watching = relay().watch(carrier.board().cursor)
    waiter = cli.start("wait", "--as", "owner", session="s")
    cli("open", "A-2", "--title", "Two", session="s")
    assert next(watching).ref == "A-2"

    with ThreadPoolExecutor() as pool:
        seen = pool.submit(lambda: [next(watching).act, next(watching).act])
        cli("purge", "A-2", "--yes")
        carrier.renew("A-1")
        assert seen.result() == ["purge", "renew"]
    assert "purged A-2" in cli.finish(waiter).out


def test_retried_calls_neither_bring_the_work_back_nor_take_other_work(relay):
    agent = relay("build-agent")

    def call(script, **args):
        return agent.driver.run(agent.context.store.call(script, request=script, **args))

    calls = {
        "open": {"ref": "A-1", "title": SLIP, "lease_ms": 60_000, "ready": True},
        "claim": {"lease_ms": 60_000},
        "renew": {"ref": "A-1"},
    }
    for script, args in calls.items():
        call(script, **args)
    agent.perform(purge.purge, "A-1")
    agent.open("A-1", title="A namesake", ready=True)

    for script, args in calls.items():
        with pytest.raises(NotFound, match="purged"):
            call(script, **args)
    assert [(work.title, work.state) for work in agent.status()] == [("A namesake", "ready")]


def busy(relay, ref, count):
    leg = relay.open(ref, title="Busy")
    for _ in range(count):
        leg.renew()


def test_a_purge_is_not_taken_for_a_trim(relay):
    agent = relay()
    busy(agent, "A-1", 5)
    cursor = events(agent).events[1].id
    busy(agent, "A-2", stream.BATCH + 5)
    others = [event.id for event in agent.log("A-2")]

    agent.perform(purge.purge, "A-1")
    for after in ("0-0", cursor):
        batch = events(agent, after)
        assert not batch.trimmed
        assert [event.id for event in batch.events] == others[: stream.BATCH]


def test_a_trim_is_still_reported_after_a_purge(server, relay):
    agent = relay()
    busy(agent, "A-1", 20)
    ids = [event.id for event in events(agent).events]
    server.client.xtrim(keys.key("default", "events"), 10, approximate=False)

    for ref in ("A-1", "A-1"):
        agent.perform(purge.purge, ref)
        assert events(agent, ids[3]).trimmed
        assert not events(agent, ids[15]).trimmed


def test_events_written_during_a_purge_are_all_kept(relay):
    agent, other = relay(), relay("build-agent")
    busy(agent, "A-1", 700)
    busy(other, "A-2", 0)
    with ThreadPoolExecutor() as pool:
        purges = [pool.submit(relay().perform, purge.purge, "A-1") for _ in range(2)]
        while not all(one.done() for one in purges):
            other.renew("A-2")
    assert sorted(one.result().again for one in purges) == [False, True]
    kept = [event.id for event in events(agent).events if event.act != "purge"]
    assert kept == [event.id for event in other.log("A-2")][: len(kept)]
    assert len(kept) in (stream.BATCH - 1, stream.BATCH, len(other.log("A-2")))


def test_an_interrupted_purge_is_reported_and_can_be_finished(server, relay, cli):
    agent = leak(relay)
    agent.driver.run(agent.context.store.call("purge", ref="Leak/1"))
    assert "handsoff purge leak/1 --yes" in cli("doctor", code=1).out

    assert "was purged before" in cli("purge", "leak/1", "--yes").out
    assert SLIP not in str(dump(server))
    assert "handsoff purge" not in cli("doctor", code=None).out


def test_a_user_who_may_not_rewrite_is_told_what_remains(server, relay, cli):
    leak(relay)
    server.client.execute_command(
        "ACL", "SETUSER", "member", "on", ">sesame-1", "~*", "&*", "+@all", "-@admin", "-scan"
    )
    url = server.url.replace("unix://", "unix://member:sesame-1@")

    said = cli("purge", "Leak/1", "--yes", env={"HANDSOFF_URL": url}, code=1).out
    assert "append-only file" in said and "redis-cli BGREWRITEAOF" in said
    assert "sesame-1" not in said and SLIP not in str(dump(server))
    assert holding(server.folder)
    server.client.bgrewriteaof()
    until(lambda: not server.client.info()["aof_rewrite_in_progress"])
    until(lambda: not holding(server.folder))


def test_a_full_server_can_still_purge(server, relay, cli):
    leak(relay)
    server.client.config_set("maxmemory", 1)
    cli("purge", "Leak/1", "--yes")
    assert holding(server.folder) == []


def test_after_a_move_the_embedded_copy_is_named(start_server, cli, home):
    there = {"HANDSOFF_URL": start_server().url}
    cli("open", "A-1", "--title", SLIP)
    with Relay() as owner:
        owner.driver.run(backups.take(owner.context.store, keep=1))
    cli("restore", "-", stdin=cli("export").out, env=there)
    assert "the embedded relay" in cli("purge", "A-1", "--yes", env=there, code=1).out
    assert holding(home / "backups"), "the embedded relay's work may be only a namesake"

    cli("purge", "A-1", "--yes")
    cli("purge", "A-1", "--yes", env=there)
    assert holding(home) == []


def test_it_asks_on_a_terminal_and_nowhere_else(relay, cli):
    agent = relay()
    agent.open("A-1", title="One")
    assert "handsoff purge A-1 --yes" in cli("purge", "A-1", stdin="y\n", code=2).err

    for answer, code, left in (b"\n", 1, 1), (b"y\n", 0, 0):
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        assert "for good?" in cli.finish(cli.start("purge", "A-1", stdin=theirs), code=code).err
        assert len(agent.status()) == left
        os.close(ours)
        os.close(theirs)


def test_an_unknown_name_deletes_nothing(relay, cli):
    relay(workspace="other").open("A-1", title="Elsewhere")
    draft = drafts.keep("A-1", baton())
    assert "-w other" in cli("purge", "A-1", "--yes", code=3).err
    assert draft.exists()
