"""After `handsoff setup`, the real clients run our hooks, and their models hear what those say."""

import json
from contextlib import suppress

import psutil
import pytest

from tests.clients.harness.steps import mcp, say, shell
from tests.support.batons import baton
from tests.support.histories import acts
from tests.support.waiting import is_waiting, until

pytestmark = pytest.mark.full


@pytest.fixture(params=["claude", "codex"])
def client(request, server, cli):
    client = request.getfixturevalue(request.param)
    cli("setup", client.name)
    return client


def approve_project_server(claude):
    (claude.home / "settings.json").write_text(json.dumps({"enabledMcpjsonServers": ["handsoff"]}))


def opened_by(client, model):
    """An interactive client that holds A-1."""
    if client.name == "claude":
        approve_project_server(client)
    opening = mcp("handsoff", "open", ref="A-1", title="Export", baton=baton())
    model.script(shell("true"), opening, say("it is open"), when="open it")
    pane = client.open()
    pane.submit("open it")
    pane.shows("it is open")
    return pane


def command(pane, text, done):
    """Codex turns a command down while its stop hook runs, so it may have to be given again."""
    while True:
        refusals = pane.screen.count("is disabled")
        pane.submit(text)
        until(lambda seen=refusals: done() or pane.screen.count("is disabled") > seen, 60)
        if done():
            return


def test_claude_opens_and_offers_from_its_shell(server, cli, relay, model, claude, scratch):
    cli("setup", "claude")
    (scratch / "baton.md").write_text(baton())
    model.script(
        shell("handsoff open A-1 --title Export --baton baton.md"),
        shell("handsoff offer A-1 --to review-agent"),
    )
    claude.run("go")

    assert "Stop work on A-1" in model.requests[-1].results[1]
    work = relay().show("A-1")
    assert work.offered_by.startswith("claude-")
    assert (work.offered_to, work.carrier) == ("review-agent", None)
    assert work.end_reason == "its session ended"


def test_an_offer_made_in_a_turn_is_told_at_the_next_tool_call(client, relay, model):
    def offer_meanwhile(_request):
        relay("review-agent").open("A-1", title="Export", baton=baton(), to="build-agent")
        return shell("exit 3")

    model.script(offer_meanwhile, shell("true"), shell("true"))
    client.run("go", env={"HANDSOFF_AS": "build-agent"})

    assert [request.text.count("Offered to you: A-1") for request in model.requests] == [0, 1, 1, 1]


def test_an_idle_claude_is_woken_by_each_offer(server, cli, relay, model, claude, box):
    cli("setup", "claude")
    approve_project_server(claude)
    giver = relay("review-agent")
    giver.open("A-0", title="The workspace's first")
    pane = claude.open(env={"HANDSOFF_AS": "build-agent"})
    for ref in ("A-1", "A-2"):
        model.script(shell(f"handsoff continue {ref}"), say(f"on {ref}"), when=f"you: {ref}")
        until(lambda: is_waiting(giver, "build-agent"), 60)

        assert giver.open(
            ref, title="Export", baton=baton(), to="build-agent"
        ).brief.receiver.waiting

        pane.shows(f"on {ref}")
        assert giver.show(ref).carrier == "build-agent"

    pane.submit("/exit")
    until(lambda: pane.has_ended)
    until(lambda: not box.processes("handsoff"))
    assert {giver.show(ref).state for ref in ("A-1", "A-2")} == {"dropped"}


def test_a_clear_keeps_the_carrier(client, relay, model):
    pane = opened_by(client, model)
    before = relay().show("A-1")
    steps = (shell("handsoff whoami"), mcp("handsoff", "save", ref="A-1", true_now="Cleared."))
    model.script(*steps, say("it is saved"), when="go on")

    command(pane, "/clear", lambda: "it is open" not in "".join(pane.screen.splitlines()[-50:]))
    pane.submit("go on")
    pane.shows("it is saved")

    last = model.requests[-1]
    assert "open it" not in last.text
    assert last.text.count("hold A-1 at r1") == 1
    assert before.carrier in last.results[0]
    assert "accepted as r2" in last.results[1]
    assert acts(relay()) == ["open", "save"]


def test_codexs_work_drops_when_it_quits(server, cli, relay, model, codex, box):
    cli("setup", "codex")
    pane, watcher = opened_by(codex, model), relay()
    command(pane, "/quit", lambda: pane.has_ended)
    until(lambda: watcher.show("A-1").drop_reason == "its session ended")
    until(lambda: not box.processes("handsoff"))


@pytest.mark.parametrize("victim", ["pane", "process tree"])
def test_the_work_drops_when_the_whole_terminal_goes(client, relay, model, tmux, box, victim):
    pane, watcher = opened_by(client, model), relay()
    if victim == "pane":
        tmux("kill-pane", "-t", pane.name)
    else:
        agent = box.processes(client.name)[0]
        for process in (*agent.children(recursive=True), agent):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    until(lambda: watcher.show("A-1").state == "dropped")
    until(lambda: not box.processes("handsoff"))


def test_the_baton_comes_back_once_after_a_compaction(client, relay, model):
    pane = opened_by(client, model)
    model.script(shell("true"), say("going on"), when="go on")

    command(pane, "/compact", lambda: "ompacted" in pane.screen)
    pane.submit("go on")
    pane.shows("going on")

    assert model.requests[-1].text.count("hold A-1 at r1") == 1
    assert acts(relay()) == ["open"]


def test_a_resumed_agent_carries_on(client, relay, model):
    model.script(shell("true"), mcp("handsoff", "open", ref="A-1", title="Export", baton=baton()))
    client.run("go")
    assert relay().show("A-1").state == "dropped"

    model.script(shell("true"), mcp("handsoff", "save", ref="A-1", true_now="Back."), when="again")
    client.run("again", *{"claude": ["--continue"], "codex": ["resume", "--last"]}[client.name])

    assert "hold A-1 at r1" in model.requests[-1].text
    assert "accepted as r2" in model.requests[-1].results[-1]


def test_a_fork_is_a_new_carrier(server, cli, relay, model, claude):
    cli("setup", "claude")
    model.script(shell("handsoff open A-1 --title Export"))
    claude.run("go")
    model.script(shell("handsoff save A-1 --next Steal"), when="again")
    claude.run("again", "--continue", "--fork-session")

    assert "not_carrier" in model.requests[-1].results[-1]
    assert relay().show("A-1").state == "dropped"


def test_an_agent_inside_another_is_not_its_carrier(server, cli, model, claude, codex):
    cli("setup", "claude")
    cli("setup", "codex")
    inner = " ".join(codex.command("inner-task"))
    model.script(shell("handsoff whoami"), mcp("handsoff", "whoami"), client="codex")
    model.script(shell(f"{inner} </dev/null >/dev/null"), shell("handsoff whoami"), client="claude")
    claude.run("go", env={"HANDSOFF_SESSION": "build-7", "HANDSOFF_AS": "build-agent"})

    assert "Session: build-7" in model.requests[-1].results[1]
    for answer in [one for one in model.requests if one.client == "codex"][-1].results:
        assert "Session: codex:" in answer
        assert "build-agent" not in answer


def test_claude_is_reminded_once_to_save(server, cli, model, claude, scratch):
    cli("setup", "claude")
    model.script(
        shell("handsoff open A-1 --title Export && handsoff save A-1 --next Export"),
        shell("echo 1 > export.py"),
    )
    claude.run("go")

    assert len(model.requests) == 4
    assert "has changed since the last save of A-1" in model.requests[-1].text
