"""A session lasts as long as a process runs it, and nothing acts for it after that."""

import shutil

import pytest

from handsoff.client.who import agent_records
from handsoff.client.who.processes import Process
from tests.support.batons import baton
from tests.support.histories import acts
from tests.support.servers import BIN
from tests.support.waiting import is_waiting, until

pytestmark = pytest.mark.usefixtures("server")


def go(one, how, home):
    """Returns once its hook or its exit watch has done all that it will."""
    watches = home / "agents" / "watches"
    before = len(list(watches.iterdir()))
    if how == "quits":
        one.hook("SessionEnd", reason="other")
    one.kill()
    until(lambda: len(list(watches.iterdir())) < before)


@pytest.mark.parametrize("how", ["quits", "is killed"])
@pytest.mark.parametrize("first_to_go", [0, 1])
def test_legs_end_only_with_the_conversations_last_process(agent, relay, home, how, first_to_go):
    both = [agent(id="shared"), agent(id="shared")]
    for one, source in zip(both, ["startup", "resume"], strict=True):
        one.begin(source)
        one.start_server()
    both[0].shell("open", "A-1", "--title", "Export")

    go(both.pop(first_to_go), how, home)

    assert relay().show("A-1").state == "held"
    relay().note("A-1", "mind the mail")
    assert "mind the mail" in both[0].hears()
    go(both[0], how, home)
    assert relay().show("A-1").state == "dropped"


def test_an_agent_whose_worktree_was_removed_gives_its_work_up(agent, relay, git, home):
    tree = home.parent / "tree"
    git("worktree", "add", "--quiet", str(tree))
    one = agent(cwd=tree)
    one.begin()
    one.call("open", ref="A-1", title="Export", baton=baton())
    shutil.rmtree(tree)

    go(one, "is killed", home)

    assert relay().show("A-1").drop_reason == "its agent's process died"


@pytest.fixture
def waiter(agent):
    one = agent(HANDSOFF_AS="build-agent")
    one.begin()
    return one


@pytest.fixture
def start_wait(agent, waiter):
    """Starts a wait with the waiter's environment, in a process that outlives it."""

    def start():
        keeper = agent(HANDSOFF_AS="build-agent")
        command = [str(BIN / "handsoff"), "wait", "--catch", "--timeout", "20s"]
        keeper._start("wait", command, waiter.shell_env)
        return lambda: keeper.finish("wait")

    return start


def offer(relay):
    relay().open("A-1", title="Export", baton=baton(), to="build-agent")


@pytest.mark.parametrize("started", ["before", "after"])
def test_a_wait_takes_nothing_for_an_agent_that_has_gone(waiter, start_wait, relay, started):
    if started == "before":
        finish = start_wait()
        until(lambda: is_waiting(relay(), "build-agent"))
    waiter.kill()
    if started == "after":
        finish = start_wait()
    offer(relay)

    ran = finish()

    assert (ran.code, "has gone" in ran.err) == (1, True)
    assert relay().show("A-1").state == "offered"


def test_a_catch_is_undone_if_the_wait_stopped_being_wanted_meanwhile(relay):
    offer(relay)
    builder = relay("build-agent")
    assert builder.wait(catch=True, until=lambda: relay().show("A-1").state == "held") is None
    assert acts(builder, "A-1")[-2:] == ["catch", "undo"]
    assert builder.show("A-1").state == "offered"


def test_a_wait_goes_on_for_a_session_that_was_resumed(agent, waiter, start_wait, relay):
    finish = start_wait()
    until(lambda: is_waiting(relay(), "build-agent"))
    agent(id=waiter.id).begin("resume")
    waiter.kill()
    offer(relay)
    assert "Caught A-1" in finish().out


def test_a_wait_goes_on_if_it_cannot_see_its_agents_processes(waiter, start_wait, relay):
    known = agent_records.conversation(f"claude:{waiter.id}")
    elsewhere = known.model_copy(update={"init": Process(1, known.init.started + 1)})
    agent_records.write("conversations", known.key, elsewhere)
    waiter.kill()
    offer(relay)
    assert "Caught A-1" in start_wait()().out
