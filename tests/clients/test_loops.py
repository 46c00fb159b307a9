"""`run` and `loop`, with the real clients."""

import pytest

from tests.clients.harness.steps import mcp, say, shell
from tests.support.batons import baton
from tests.support.waiting import is_waiting, until

pytestmark = pytest.mark.full

DONE = "handsoff done A-1 --evidence 'Twelve files.'"


@pytest.fixture
def owner(box, relay, monkeypatch):
    """It has offered A-1 to build-agent, which the commands in the box go by."""
    owner = relay("owner")
    owner.open("A-1", title="Export", baton=baton(), to="build-agent")
    monkeypatch.setenv("HANDSOFF_AS", "build-agent")
    return owner


def test_a_killed_claudes_work_reaches_a_waiting_loop(box, owner, model, claude, codex):
    saving = shell("handsoff save A-1 --next 'Export month 8.'")
    model.script(saving, shell("sleep 600"), client="claude")
    model.script(shell(DONE), say("finished"), when="Export month 8.", client="codex")
    running = box.start("handsoff", "run", "A-1", "--", *claude.command(None))
    (build,) = until(lambda: box.processes("sleep"), 90)
    assert "Export month 7." in model.requests[0].text
    looping = box.start(
        "handsoff", "loop", "--max=1", "--", *codex.command(None, "-s", "danger-full-access")
    )
    until(lambda: is_waiting(owner, "build-agent"))

    box.processes("claude")[0].kill()

    box.finish(running, code=137)
    box.finish(looping)
    assert "Dropped: its command was killed by SIGKILL" in model.saw("month 8", "codex").text
    assert owner.show("A-1").status == "done"
    assert not build.is_running()


def test_an_agent_that_ends_its_turn_without_a_word_is_flagged(box, owner, claude):
    box.run("handsoff", "loop", "--max=1", "--", *claude.command(None))
    assert owner.show("A-1").flagged == "stalled"


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_interactive_agent_keeps_its_terminal(request, box, owner, model, tmux, name):
    client = request.getfixturevalue(name)
    flags = client.interactive if name == "claude" else ("-s", "danger-full-access")
    model.script(shell("handsoff continue A-1"), say("got it"), when="carry on")
    pane = tmux.open("handsoff", "run", "A-1", "--", name, *flags)
    pane.shows(client.ready)
    pane.submit("carry on")
    pane.shows("got it")
    assert "You hold A-1 at r1" in model.requests[-1].results[0]

    pane.submit("/exit")
    until(lambda: pane.has_ended)
    assert owner.show("A-1").drop_reason == "its command exited 0"
    until(lambda: [process.name() for process in box.processes()] == ["tmux: server"])


def test_a_shell_gets_its_terminal_back_from_an_agent_whose_work_is_taken(owner, claude, tmux):
    script = 'before=$(stty -g); handsoff run A-1 -- claude; echo "$? $before" | grep "$(stty -g)"'
    pane = tmux.open("sh", "-c", script.replace("claude", "claude --permission-mode manual"))
    pane.shows(claude.ready)
    owner.catch("A-1", take=True, reason="urgent")
    pane.shows("A-1 was taken from its command")
    until(lambda: any(line.startswith("3 ") for line in pane.screen.splitlines()))


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_interactive_agent_gets_its_brief_from_the_start_hook(
    request, box, owner, model, tmux, name
):
    client = request.getfixturevalue(name)
    box.run("handsoff", "setup", name, "--user")
    saving = mcp("handsoff", "save", ref="A-1", baton=baton("Month 7 is exported."))
    model.script(saving, say("saved it"), when="carry on")
    pane = tmux.open("handsoff", "run", "A-1", "--", name, *client.interactive)
    pane.shows(client.ready)
    pane.submit("carry on")
    pane.shows("saved it")
    assert "Export month 7." in model.requests[0].text
    assert owner.show("A-1").rev == 2

    pane.submit("/exit")
    until(lambda: pane.has_ended)
    assert owner.show("A-1").drop_reason == "its command exited 0"
    until(lambda: [process.name() for process in box.processes()] == ["tmux: server"])


@pytest.mark.parametrize(
    ("name", "prompt"), [("claude", None), ("claude", "carry on"), ("codex", None)]
)
def test_a_one_shot_agent_with_hooks_gets_its_brief_once(request, box, owner, model, name, prompt):
    client = request.getfixturevalue(name)
    box.run("handsoff", "setup", name, "--user")
    box.run("handsoff", "run", "A-1", "--", *client.command(prompt))
    assert model.requests[0].text.count("Export month 7.") == 1
