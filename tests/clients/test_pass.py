"""`pass`, with the real clients in real tmux."""

import json
import shlex

import pytest

from tests.clients.harness.steps import mcp, say, shell
from tests.support.batons import baton
from tests.support.waiting import until

pytestmark = pytest.mark.full

OPEN = "handsoff open A-1 --title Export --baton baton.md"
TAKING_OVER = "You are taking over A-1"
CATCH = "handsoff continue A-1"


@pytest.fixture
def owner(box, relay, scratch):
    (scratch / "baton.md").write_text(baton())
    return relay("owner")


def prompts(model):
    return max(request.text.count(TAKING_OVER) for request in model.requests)


@pytest.mark.parametrize(
    ("name", "flags"),
    [("claude", ["--model", "sonnet"]), ("codex", ["-s", "danger-full-access"])],
)
def test_an_agent_hands_over_to_a_fresh_one_like_itself(
    request, box, owner, model, tmux, name, flags
):
    client = request.getfixturevalue(name)
    model.script(shell(CATCH), say("I have taken over"), when=TAKING_OVER)
    model.script(shell(f"{OPEN} && handsoff pass A-1"), say("stopping"), when="hand it off")
    giver = client.open(*flags)
    giver.submit("hand it off")
    giver.shows("stopping")

    assert "Stop work on A-1 now" in model.saw("has caught A-1").results[-1]
    successor = tmux.panes()[1]
    successor.shows("I have taken over")
    assert "Export month 7." in model.saw("Caught A-1").results[0]
    opened, caught = (event for event in owner.log("A-1") if event.act in ("open", "catch"))
    assert opened.by == caught.by
    assert opened.session != caught.session
    assert prompts(model) == 1
    first, second = (one.cmdline() for one in box.processes(name) if flags[0] in one.cmdline())
    assert second[:-2] == first


def test_a_trust_prompt_is_shown_and_the_successor_catches_once_it_is_answered(
    box, owner, model, claude, tmux
):
    state = json.loads((claude.home / ".claude.json").read_text())
    (claude.home / ".claude.json").write_text(json.dumps(state | {"projects": {}}))
    model.script(shell(CATCH), when=TAKING_OVER)
    box.run(*OPEN.split())
    options = ["--terminal=tmux", "--cli=claude", f"--flags={shlex.join(claude.interactive)}"]

    ran = box.run("handsoff", "pass", "A-1", *options, "--timeout=8s", code=8)

    assert "trust" in ran.err
    assert owner.show("A-1").state == "offered"
    (pane,) = tmux.panes()
    if "❯ No" in pane.screen:
        pane.press("Down")
        pane.shows("❯ Yes")
    pane.press("Enter")
    until(lambda: owner.show("A-1").state == "held", 90)
    assert prompts(model) == 1


def test_a_successor_that_fails_is_reported_without_waiting_out_the_time(box, owner):
    box.run(*OPEN.split())
    launch = "--launch=echo no such model; exit 1"
    ran = box.run("handsoff", "pass", "A-1", "--terminal=tmux", launch, "--timeout=1h", code=8)
    assert "| no such model" in ran.err
    assert owner.show("A-1").state == "offered"


def test_a_successor_outlives_a_giver_that_was_under_run(box, owner, tmux):
    box.run(*OPEN.split())
    passing = ["handsoff", "pass", "A-1", "--terminal=tmux", f"--launch={CATCH}; sleep 600"]
    assert "Stop work on A-1" in box.run("handsoff", "run", "A-1", "--", *passing).out
    until(lambda: box.processes("sleep"))
    assert owner.show("A-1").state == "held"
    assert "HANDSOFF_SESSION" not in tmux("show-environment", "-g")


def test_a_sandboxed_codex_takes_over_from_claude_through_mcp(box, owner, model, claude, codex):
    for name in ("claude", "codex"):
        box.run("handsoff", "setup", name, "--user")
    passing = "handsoff pass A-1 --to review-agent --terminal tmux --cli codex"
    passing += " --flags=--dangerously-bypass-hook-trust"
    model.script(shell(f"{OPEN} && {passing}"), say("stopping"), client="claude")
    model.script(mcp("handsoff", "catch", ref="A-1"), when=TAKING_OVER, client="codex")

    claude.run("hand it off")

    assert "Stop work on A-1 now" in model.saw("review-agent has caught A-1").results[-1]
    assert "Export month 7." in model.saw("Caught A-1", "codex").results[-1]
    assert owner.show("A-1").carrier == "review-agent"
