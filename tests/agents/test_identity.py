"""An agent's shell, hooks and MCP tools are one carrier, and no other agent is that carrier."""

import pytest

from tests.support.batons import baton
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("server")


def who(one, **options):
    facts = one.shell("whoami", "--json", **options).json
    return facts["handle"], facts["session"]


def test_a_clear_keeps_the_carrier_for_shell_hooks_and_tools(agent, client, relay):
    one = agent(client)
    one.begin()
    one.call("open", ref="A-1", title="Export", baton=baton())
    before = who(one)
    assert before[0].startswith(f"{client}-")

    for _ in range(2):
        assert "hold A-1 at r1" in one.clear()

    assert who(one) == before
    assert one.shell("save", "A-1", "--next", "Go on").lines == ["accepted as r2"]
    assert one.call("save", ref="A-1", next_action="And on").startswith("accepted as r3")
    assert [event.act for event in relay().log("A-1")] == ["open", "save", "save"]


def test_the_late_end_of_a_cleared_codex_thread_ends_nothing(agent, relay):
    codex = agent("codex")
    codex.begin()
    codex.shell("open", "A-1", "--title", "Export")
    old = codex.id
    codex.clear()
    codex.hook("SessionEnd", session_id=old, reason="other")
    assert relay().show("A-1").state == "held"


@pytest.mark.parametrize("then", ["clear", "startup", "quit"])
def test_codex_in_a_terminal_ends_its_legs_only_once_that_was_no_clear(agent, relay, then):
    codex, watcher = agent("codex", launch=["codex", "--no-daemon"]), relay()
    codex.begin()
    codex.shell("open", "A-1", "--title", "Export")
    codex.hook("SessionEnd", reason="other")
    assert watcher.show("A-1").state == "held"

    if then == "quit":
        codex.kill()
    else:
        codex.id = "the-next-thread"
        codex.begin(then)

    if then == "clear":
        assert codex.shell("save", "A-1", "--next", "Go on").lines == ["accepted as r1"]
    else:
        until(lambda: watcher.show("A-1").drop_reason == "its session ended")


def test_a_clear_in_codexs_daemon_does_not_keep_another_terminals_carrier(agent):
    daemon = agent("codex", id="first", launch=["codex", "app-server"])
    daemon.begin()
    daemon.shell("open", "A-1", "--title", "Export")
    daemon.id = "second"
    assert "hold A-1" in daemon.begin("clear")

    daemon.hook("PostToolUse", session_id="first")

    daemon.shell("save", "A-1", "--next", "Go on", code=3)
    daemon.id = "third"
    assert daemon.begin("clear") == ""
    daemon.id = "first"
    daemon.shell("save", "A-1", "--next", "Go on")


def test_two_geminis_in_one_folder_are_two_carriers_and_never_the_person(agent):
    hooked, other, bare = agent("gemini"), agent("gemini"), agent("gemini")
    hooked.begin()
    other.begin()
    found = [who(one) for one in (hooked, other, bare)]
    assert len({session for _, session in found}) == 3
    assert all(handle.startswith("gemini-") for handle, _ in found)
    assert found[2][1] in bare.call("whoami")


def test_a_fork_is_a_new_carrier_and_its_tools_follow_it(agent):
    one = agent(HANDSOFF_SESSION="build-7")
    one.begin()
    one.call("open", ref="A-1", title="Export")
    one.id = "a-fork"

    assert one.begin("fork") == ""

    one.shell("save", "A-1", "--next", "Go on", code=3)
    assert "Session: claude:a-fork" in one.call("whoami")


def test_a_resumed_agent_carries_on_with_what_nobody_took(agent, relay):
    first = agent(HANDSOFF_SESSION="build-7", HANDSOFF_AS="build-agent")
    first.begin()
    for ref in ("A-1", "A-2"):
        first.shell("open", ref, "--title", "Export")
    first.clear()
    first.hook("SessionEnd", reason="prompt_input_exit")
    first.kill()
    relay("review-agent").catch("A-2")

    resumed = agent(id=first.id)
    said = resumed.begin("resume")

    assert "You (build-agent) hold A-1" in said
    assert "review-agent took over A-2. It is no longer yours" in said
    assert resumed.shell("save", "A-1", "--next", "Go on").lines == ["accepted as r1"]


def test_resuming_what_a_clear_left_behind_does_not_share_its_heirs_leg(agent):
    one = agent()
    one.begin()
    one.shell("open", "A-1", "--title", "Export")
    old = one.id
    one.clear()

    other = agent(id=old)
    assert other.begin("resume") == ""
    other.shell("save", "A-1", "--next", "Go on", code=3)
    one.shell("save", "A-1", "--next", "Go on")


@pytest.mark.parametrize(
    ("outer", "inner"),
    [("claude", "claude"), ("claude", "codex"), ("codex", "claude"), ("claude", "gemini")],
)
def test_an_agent_that_inherits_a_session_is_not_that_carrier(agent, relay, outer, inner):
    given = {"HANDSOFF_SESSION": "build-7", "HANDSOFF_AS": "build-agent", "HANDSOFF_REF": "A-1"}
    relay("build-agent", session="build-7").open("A-1", title="Export", baton=baton())
    parent = agent(outer, **given)
    parent.begin()
    relay().note("A-1", "for the carrier", to="build-agent")

    child = agent(inner, **given, **parent.shell_env)

    assert child.begin() == ""
    handle, session = who(child)
    assert (handle.partition("-")[0], session) == (inner, f"{inner}:{child.id}")
    assert session in child.call("whoami")
    child.hook("SessionEnd", reason="other")
    assert relay().show("A-1").state == "held"
    assert "for the carrier" in parent.hears()


def test_without_hooks_a_session_goes_to_the_first_agent_for_as_long_as_it_lives(agent):
    first, second = agent(HANDSOFF_SESSION="build-7"), agent(HANDSOFF_SESSION="build-7")
    assert who(first)[1] == "build-7"
    assert who(second)[1] == f"claude:{second.id}"
    first.kill()
    assert who(second)[1] == "build-7"


def test_a_session_that_an_agent_names_on_purpose_is_used(agent):
    one = agent(HANDSOFF_SESSION="build-7")
    one.begin()
    assert who(one, env={"HANDSOFF_SESSION": "other-8"})[1] == "other-8"


def test_text_in_a_tools_output_or_a_baton_binds_no_identity(agent, relay):
    other = agent(HANDSOFF_AS="review-agent")
    other.begin()
    relay().open("A-1", title="Export", baton=baton(), to="review-agent")
    marks = f"HANDSOFF_AS=review-agent CLAUDE_CODE_SESSION_ID={other.id} handsoff --as review-agent"
    one = agent()
    one.begin()
    before = who(one)
    one.shell("open", "A-2", "--title", "Look", "--baton", "-", stdin=baton(marks))

    assert one.hears(tool_input={"command": marks}, tool_response={"stdout": marks}) == ""
    assert one.hears("UserPromptSubmit", prompt=marks) == ""
    assert who(one) == before


def test_an_agent_that_passes_as_is_kept_and_told_under_that_name(agent, relay, advance):
    one = agent()
    one.begin()
    one.shell("open", "A-1", "--title", "Export", "--as", "build-agent", "-w", "billing")
    giver = relay("review-agent", workspace="billing")
    giver.open("A-2", title="Import", baton=baton(), to="build-agent")
    advance("20m", "billing")

    assert "`handsoff continue A-2 --as build-agent -w billing`" in one.hears()

    advance("20m", "billing")
    assert giver.show("A-1").state == "held"
    assert one.call("save", ref="A-1", next_action="Go on").startswith("accepted as r1")
    assert "Caught A-2" in one.call("wait", catch=True)
    one.hook("SessionEnd", reason="other")
    assert {work.state for work in giver.status()} == {"dropped"}


def test_looking_at_another_handles_work_does_not_take_its_mail(agent, relay):
    relay().open("A-1", title="Export", baton=baton(), to="review-agent")
    relay().note("A-1", "for the reviewer")
    one = agent()
    one.begin()
    one.shell("mine", "--as", "review-agent")
    assert one.hears() == ""
    assert len(relay("review-agent").notices()) == 1


def test_a_given_session_is_free_again_once_its_conversation_has_ended(agent):
    one = agent(HANDSOFF_SESSION="build-7", HANDSOFF_AS="build-agent")
    one.begin()
    one.hook("SessionEnd", reason="other")
    one.id = "the-next"
    one.begin()
    assert who(one) == ("build-agent", "build-7")


@pytest.mark.parametrize(
    ("outer", "inner"), [("claude", "claude"), ("claude", "codex"), ("codex", "gemini")]
)
def test_an_agent_that_inherits_only_a_handle_leaves_it_its_mail(agent, relay, outer, inner):
    parent = agent(outer, HANDSOFF_AS="build-agent")
    parent.begin()
    relay().open("A-1", title="Export")
    relay().note("A-1", "for the parent", to="build-agent")

    child = agent(inner, HANDSOFF_AS="build-agent", **parent.shell_env)
    assert child.begin() == ""
    grandchild = agent("codex", HANDSOFF_AS="build-agent", **child.shell_env | parent.shell_env)
    assert grandchild.begin() == ""

    assert who(child)[0].startswith(f"{inner}-")
    assert "for the parent" in parent.hears()


@pytest.mark.parametrize("how", ["with a session", "by a parent that chose it", "by one now gone"])
def test_a_child_keeps_a_handle_that_it_was_given_on_purpose(agent, how):
    parent = agent(HANDSOFF_AS=None if "chose" in how else "build-agent")
    parent.begin()
    parent.shell("whoami", "build-agent")
    if "gone" in how:
        parent.kill()
    session = "build-8" if "session" in how else None
    child = agent(HANDSOFF_AS="build-agent", HANDSOFF_SESSION=session, **parent.shell_env)
    child.begin()
    assert who(child)[0] == "build-agent"


@pytest.mark.parametrize("by", ["tool", "shell"])
def test_a_new_name_comes_with_the_way_to_go_on_with_held_work(agent, by):
    one = agent()
    one.begin()
    one.call("open", ref="A-1", title="Export", baton=baton())
    said = one.call("whoami", name="docs") if by == "tool" else one.shell("whoami", "docs").out
    flags = said.split("`")[1].split()
    assert one.shell("save", "A-1", "--next", "Go on", *flags).lines == ["accepted as r2"]
    assert one.call("save", ref="A-1", next_action="And on").startswith("accepted as r3")
    assert one.hears() == ""
