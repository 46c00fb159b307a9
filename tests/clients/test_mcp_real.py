"""The real clients use our MCP server, as `handsoff setup` installs it."""

import subprocess

import pytest

from tests.clients.harness.steps import mcp, shell
from tests.support.batons import baton
from tests.support.waiting import until

pytestmark = pytest.mark.full


@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["project", "user"])
def test_codex_catches_and_saves_from_its_sandbox(server, cli, relay, model, codex, scope):
    cli("setup", "codex", *scope)
    giver = relay("review-agent")
    giver.open("A-1", title="Export", baton=baton(), to="build-agent")
    model.script(
        shell("handsoff continue A-1"),
        mcp("handsoff", "catch", ref="A-1"),
        mcp("handsoff", "save", ref="A-1", true_now="Month 7 is exported."),
        shell("handsoff save A-1 --add-trap 'July is slow.'"),
        shell("true"),
    )
    codex.run("go", env={"HANDSOFF_AS": "build-agent"})

    last = model.requests[-1]
    denied, caught, saved, kept, _ = last.results
    assert "sandbox" in denied
    assert "Caught A-1 at r1 from review-agent" in caught
    assert "accepted as r2" in saved
    assert "pending write" in kept
    assert "accepted" not in kept
    assert "Pending write for A-1 accepted as r3" in last.text
    assert "July is slow." in giver.baton("A-1").traps
    listed = subprocess.check_output(["git", "status", "--porcelain", "-uall"], text=True)
    assert ".handsoff-" not in listed


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_killed_agents_work_drops_at_once(name, request, server, cli, relay, model, box):
    client = request.getfixturevalue(name)
    cli("setup", name, "--user")
    opening = mcp("handsoff", "open", ref="A-1", title="Export", baton=baton())
    script = model.script(shell("true"), opening, model.hang)
    agent = client.start("go")
    script.wait()
    assert relay().show("A-1").state == "held"

    box.inner(agent).kill()

    caught = relay("review-agent").catch_next(timeout=30, drops=True)
    assert caught.work.handover == "its agent's process died"
    until(lambda: not box.processes("handsoff"))
