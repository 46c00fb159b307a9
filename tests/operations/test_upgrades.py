"""Releases share a server: a newer format is refused, and nothing migrates by itself."""

import json
import shlex
from contextlib import contextmanager

import pytest

from handsoff.cli import app
from handsoff.cli.registry import COMMANDS
from handsoff.client.upkeep import backups
from handsoff.errors import Unreachable
from handsoff.store import keys, packs, scripts
from tests.operations.stores import dump
from tests.support.batons import baton
from tests.support.servers import running_worker
from tests.support.waiting import until

META = keys.key("default", "meta")

# These read nothing of a workspace when they are called as in their examples.
NO_WORKSPACE = {"template", "lint", "import", "whoami", "init", "setup", "server", "acl", "pending"}
# These serve others, through the same scripts.
SERVERS = {"mcp", "ui", "hook", "demo"}
INSTEAD_OF_EXAMPLE = {
    "export": "export",
    "restore": "restore -",
    "purge": "purge BILL-52 --yes",
    "run": "run BILL-52 -- true",
    "loop": "loop -- true",
    "pass": "pass BILL-52 --baton baton.md --launch true --terminal print",
    "anchor": "anchor BILL-52 --github pr/example/billing/490",
}


@pytest.fixture
def newer(server, relay):
    """Marks the store as a later release's. Afterwards, nothing in it may have changed."""
    relay().open("BILL-52", title="Export the invoices", baton=baton())
    server.client.hset(META, "format", scripts.FORMAT + 1)
    before = dump(server)
    yield
    assert dump(server) == before


def test_every_command_refuses_a_newer_format(newer, cli, scratch):
    (scratch / "baton.md").write_text(baton())
    for name in sorted(set(app.commands()) - NO_WORKSPACE - SERVERS):
        ran = cli(
            *shlex.split(INSTEAD_OF_EXAMPLE.get(name, COMMANDS[name].example)),
            env={"EDITOR": "true"},
            code={"doctor": 1, "save": 6}.get(name, 5),
        )
        assert "A newer handsoff wrote this workspace" in ran.out + ran.err, name
        assert "upgrade handsoff-relay" in ran.out + ran.err, name


def test_every_script_refuses_it_before_anything_else(newer, relay):
    agent = relay()
    store = agent.context.store
    operations = [packs.pack_workspace(store), backups.is_due(store, 0)]
    for steps in (*map(store.raw, scripts.names()), *operations):
        with pytest.raises(Unreachable) as refused:
            agent.driver.run(steps)
        assert refused.value.code == "newer_format"


def test_a_worker_says_so_and_leaves_it_alone(newer, server, capfd):
    with running_worker(server.url):
        until(lambda: "A newer handsoff" in capfd.readouterr().err)


def test_a_newer_export_is_refused(server, cli):
    header = {"type": "handsoff-export", "format": scripts.FORMAT + 1, "anything": "else"}
    assert "upgrade handsoff-relay" in cli("restore", "-", stdin=json.dumps(header), code=4).err
    assert server.client.dbsize() == 0


@contextmanager
def as_the_next_release(monkeypatch):
    """The same rules, in a release that knows one more format."""

    def forget():
        for value in vars(scripts).values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()

    with monkeypatch.context() as patch:
        patch.setattr(scripts, "FORMAT", scripts.FORMAT + 1)
        forget()
        assert f"FORMAT = {scripts.FORMAT}" in scripts.script("save").source
        yield
    forget()


def test_the_next_release_migrates_nothing_under_live_leases(server, relay, monkeypatch):
    old = [relay(f"agent-{n}").open(f"W-{n}", title="Live", baton=baton()) for n in range(20)]
    old[0].offer(to="review-agent")

    with as_the_next_release(monkeypatch):
        new = relay("review-agent")
        new.catch().save(baton("By the next release."))
        new.open("NEW-1", title="New", baton=baton())
        new.done("NEW-1")
        new.note("W-1", "From the next release.")
        new.driver.run(packs.pack_workspace(new.context.store))
        new.driver.run(new.context.store.call("sweep", block_ms=0))

    assert int(server.client.hget(META, "format")) == scripts.FORMAT
    assert [leg.save(baton()).rev for leg in old[1:]] == [2] * 19
    assert relay().baton("W-0").true_now == "By the next release."


def test_fields_that_a_later_release_adds_are_kept(server, relay, cli):
    leg = relay().open("A-1", title="One", baton=baton())
    record = keys.key("default", "work", "a-1")
    server.client.set(record, server.client.get(record)[:-1] + b',"colour":"teal"}')

    leg.save(baton())
    cli("restore", "-", "-w", "copy", stdin=cli("export").out)
    assert json.loads(dump(server, "copy")["work:a-1"])["colour"] == "teal"
