"""The MCP server's tools, and its keeping of the agent's leases."""

import asyncio
import os
import signal
from datetime import timedelta

import mcp
import psutil
import pytest

from tests.support.batons import baton, secret
from tests.support.histories import acts
from tests.support.servers import BIN
from tests.support.waiting import is_gone, is_waiting, until

pytestmark = pytest.mark.usefixtures("server")


def exit_watches(home):
    """Forks of `handsoff mcp` for this home, which are no children of anything that we started."""
    ours = psutil.Process().children(recursive=True)
    return [
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if (process.info["environ"] or {}).get("HANDSOFF_HOME") == str(home)
        and "mcp" in (process.info["cmdline"] or ())
        and process not in ours
    ]


def test_the_sdks_client_sees_described_tools_that_need_no_approval(relay):
    async def use():
        command = mcp.StdioServerParameters(
            command=str(BIN / "handsoff"), args=["mcp"], env=dict(os.environ)
        )
        async with mcp.Client(command) as client:
            tools = (await client.list_tools()).tools
            return tools, await client.call_tool("open", {"ref": "A-1", "title": "Export"})

    tools, opened = asyncio.run(use())

    assert len(tools) <= 12
    for tool in tools:
        assert len(tool.description) > 40
        assert (tool.annotations.destructive_hint, tool.annotations.open_world_hint) == (False,) * 2
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {"status", "baton"}
    assert opened.content[0].text.startswith("Opened A-1")
    assert relay().show("A-1").carrier.startswith("agent-")


def test_the_tools_cover_a_carriers_whole_job(agent, relay):
    builder, reviewer = agent(), agent("codex", HANDSOFF_AS="review-agent")
    assert "You are now build-agent" in builder.call("whoami", name="build-agent")
    builder.call("open", ref="A-1", title="Export", baton=baton("`$(date)` 請求書 🎉"))
    builder.call("save", ref="A-1", add_traps=["July is slow."])
    assert "Stop work on A-1" in builder.call("offer", ref="A-1", to="review-agent")
    assert "Offered to you: A-1" in reviewer.call("status")
    reviewer.call("let_go", ref="A-1", how="decline", reason="too early")
    assert "declined A-1: too early" in builder.call("wait")
    builder.call("flip", ref="A-1", to="review-agent", reason="now it is ready")
    assert "`$(date)` 請求書 🎉" in reviewer.call("catch")
    builder.call("note", ref="A-1", text="mind the mail")
    assert "mind the mail" in reviewer.call("status", everything=True)
    assert "July is slow." not in reviewer.call("baton", ref="A-1", rev=1)
    reviewer.call("let_go", ref="A-1", how="release")
    assert "via pool" in builder.call("catch", from_pool=True)
    assert "Closed A-1 as done" in builder.call("done", ref="A-1")
    assert "Nothing came" in builder.call("wait", timeout=0.1)


def test_a_subagent_that_looks_through_the_shared_server_uses_up_nothing(agent, relay):
    parent = agent(HANDSOFF_AS="build-agent")
    parent.begin()
    relay().open("A-1", title="Export", baton=baton(), to="build-agent")
    relay().note("A-1", "mind the mail")
    for said in (parent.call("status"), parent.hears()):
        assert "Offered to you: A-1" in said
        assert "mind the mail" in said


def test_a_refusal_gives_its_fix_and_keeps_clean_text_but_no_secret(agent, home):
    one = agent()
    for arguments in (
        {"ref": "A-9", "baton": baton("Kept 1.")},
        {"ref": "A-9", "true_now": "Kept 2.", "next": "A misspelt part."},
        {"true_now": "Kept 3."},
    ):
        refusal = one.call("save", fails=True, **arguments)
        assert "; fix: " in refusal
        assert "your text is kept in" in refusal
    assert len([file for file in (home / "drafts").iterdir() if "Kept" in file.read_text()]) == 3

    one.call("open", ref="A-1", title="Export")
    refusal = one.call("save", fails=True, ref="A-1", true_now=f"The token is {secret()}")
    assert "content_refused" in refusal
    transcript = "user: export the invoices\nassistant: they are exported"
    assert "is kept" not in one.call("save", fails=True, ref="A-1", true_now=transcript)
    written = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert secret() not in refusal + one.stop_server().err + written.decode(errors="replace")


def test_it_neither_reads_a_named_file_nor_runs_a_batons_check(agent, scratch):
    (scratch / "private.md").write_text(baton("Private."))
    check = f"- [required] artifact: private.md -- a file (check: touch {scratch}/ran)\n"
    one = agent()
    one.call("open", ref="A-1", title="Export", baton=baton("Month 7."))
    for name in (str(scratch / "private.md"), "private.md", "-"):
        assert "read no file" in one.call("save", fails=True, ref="A-1", baton=name)
    assert "Month 7." in one.call("baton", ref="A-1")
    one.call("save", ref="A-1", baton=baton() + check)
    assert "Private." not in one.call("catch", ref="A-1") + one.begin("compact")
    assert not (scratch / "ran").exists()


def test_a_wait_returns_with_an_offer_and_a_cancelled_one_takes_nothing(agent, relay):
    one, giver = agent(HANDSOFF_AS="build-agent"), relay("review-agent")
    cancelled = one.start_call("wait", catch=True)
    until(lambda: is_waiting(giver, "build-agent"))
    one.notify("notifications/cancelled", params={"requestId": cancelled})
    until(lambda: not is_waiting(giver, "build-agent"))
    leg = giver.open("A-1", title="Export", baton=baton(), to="build-agent")
    assert "Offered to you: A-1" in one.call("status")
    leg.withdraw()

    waiting = one.start_call("wait", catch=True)
    until(lambda: is_waiting(giver, "build-agent"))
    leg.offer("build-agent")
    assert "Caught A-1" in one.result(waiting).text


def test_a_long_command_loses_nothing_and_a_sleep_is_made_good(agent, relay, advance):
    one, watcher = agent("codex"), relay()
    one.begin()
    one.start_server()
    one.shell("open", "A-1", "--title", "Export", "--lease", "4s")
    first = watcher.show("A-1")

    until(lambda: watcher.show("A-1").lease_expires_at > first.since + timedelta(seconds=8))

    assert acts(watcher) == ["open"]
    assert watcher.show("A-1").heard_at == first.heard_at
    advance("90m")
    until(lambda: watcher.show("A-1").via == "resume")


@pytest.mark.parametrize("victim", ["process", "group", "tree", "name"])
def test_the_work_drops_when_the_agent_is_killed(agent, relay, home, victim):
    one = agent(HANDSOFF_AS="build-agent")
    one.begin()
    one.call("open", ref="A-1", title="Export")
    one.clear()

    if victim == "tree":
        for child in psutil.Process(one.process.pid).children(recursive=True):
            child.kill()
    elif victim == "name":
        # As `pkill -f claude` does, which also matches `handsoff mcp --client claude`.
        for process in (psutil.Process(one.server_pid), *exit_watches(home)):
            process.terminate()
        until(lambda: is_gone(one.server_pid))
    (os.killpg if victim == "group" else os.kill)(one.process.pid, signal.SIGKILL)

    caught = relay("build-agent").catch_next(timeout=30)
    assert caught.work.handover == "its agent's process died"
    until(lambda: is_gone(one.server_pid))


@pytest.mark.parametrize("how", ["hangup", "signal"])
def test_a_restart_of_the_server_drops_nothing(agent, relay, how):
    one = agent("codex")
    one.call("open", ref="A-1", title="Export")
    if how == "signal":
        os.kill(one.server_pid, signal.SIGTERM)
        until(lambda: is_gone(one.server_pid))
    assert one.stop_server().code == 0
    assert one.call("save", ref="A-1", next_action="Go on").startswith("accepted as r1")
    assert acts(relay()) == ["open", "save"]


def test_an_agent_has_one_exit_watch_and_none_once_it_is_gone(agent, relay, home):
    one = agent()
    one.call("open", ref="A-1", title="Export")
    (first,) = exit_watches(home)
    one.stop_server()
    one.start_server()
    until(lambda: is_gone(first.pid))
    assert relay().show("A-1").state == "held"

    one.stop_server()
    one.kill()

    until(lambda: not exit_watches(home))
    assert relay().show("A-1").drop_reason == "its agent's process died"


def test_the_wait_of_a_dead_agent_does_not_catch_its_dropped_work(agent, relay, home):
    one = agent(HANDSOFF_AS="build-agent")
    one.call("open", ref="A-1", title="Export")
    one.start_call("wait", catch=True, drops=True)
    until(lambda: is_waiting(relay(), "build-agent"))
    one.kill()
    until(lambda: is_gone(one.server_pid) and not exit_watches(home))
    assert acts(relay(), "A-1") == ["open", "end", "drop"]


def test_the_tools_leave_a_loops_other_offers_to_the_loop(agent, relay):
    relay().open("A-2", title="Import", baton=baton(), to="build-agent")
    given = {"HANDSOFF_AS": "build-agent", "HANDSOFF_SESSION": "build-7", "HANDSOFF_REF": "A-1"}
    one = agent(**given, HANDSOFF_SUPERVISED="1", HANDSOFF_LOOP="1")
    assert "A-2" not in one.call("status")


def test_work_under_run_is_left_for_run_to_end(agent, relay, home):
    relay("build-agent", session="build-7").open("A-1", title="Export", lease="5m")
    given = {"HANDSOFF_AS": "build-agent", "HANDSOFF_SESSION": "build-7", "HANDSOFF_REF": "A-1"}
    one = agent(**given, HANDSOFF_SUPERVISED="1")
    one.call("catch", ref="A-1")
    one.call("open", ref="A-2", title="Import")
    one.kill()
    until(lambda: is_gone(one.server_pid) and not exit_watches(home))
    assert [(w.state, w.lease_ms) for w in relay().status()] == [
        ("held", 300_000),
        ("dropped", 1_800_000),
    ]


def test_the_server_does_not_outlive_its_agent_while_the_relay_is_away(agent, relay, server, home):
    one = agent(HANDSOFF_AS="build-agent", HANDSOFF_TIMEOUT=None)
    one.start_call("wait", timeout="1h")
    until(lambda: is_waiting(relay(), "build-agent"))
    server.kill()
    one.kill()
    until(lambda: is_gone(one.server_pid) and not exit_watches(home))


def test_the_tools_of_a_loops_agent_leave_its_other_offers_to_the_loop(agent, relay):
    relay("build-agent", session="loop:1").open("A-1", title="Export")
    relay().open("A-2", title="Import", baton=baton(), to="build-agent")
    marks = {"HANDSOFF_SUPERVISED": "1", "HANDSOFF_LOOP": "1", "HANDSOFF_REF": "A-1"}
    one = agent(HANDSOFF_AS="build-agent", HANDSOFF_SESSION="loop:1", **marks)
    one.begin()

    assert one.call("wait", catch=True, timeout="0.2s").startswith("Nothing came")
    assert "A-1" in one.call("catch")
    waiting = one.start_call("wait", catch=True)
    relay().note("A-1", "mind the mail")
    assert "mind the mail" in one.result(waiting).text
    assert relay().show("A-2").state == "offered"
