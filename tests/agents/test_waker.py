"""The background hook that wakes an idle Claude Code."""

import pytest

from tests.support.batons import baton
from tests.support.waiting import is_gone, is_waiting, until


@pytest.fixture
def giver(relay):
    giver = relay("review-agent")
    giver.open("A-0", title="The workspace's first")
    return giver


@pytest.fixture
def claude(agent, giver):
    claude = agent(HANDSOFF_AS="build-agent")
    claude.begin()
    return claude


def idle(claude, giver, name="waker", handle="build-agent"):
    pid = claude.start_hook(name, "Stop", "--wake")
    until(lambda: is_waiting(giver, handle))
    return pid


def test_only_an_offer_that_it_has_not_heard_of_wakes_it(claude, giver):
    giver.open("A-1", title="Export", baton=baton(), to="build-agent")
    claude.hears()
    idle(claude, giver)
    giver.note("A-0", "lunch", all=True)

    assert giver.open("A-2", title="Import", baton=baton(), to="build-agent").brief.receiver.waiting

    woken = claude.finish("waker")
    assert (woken.code, woken.out) == (2, "")
    assert "Offered to you: A-2" in woken.err
    assert "A-1" not in woken.err
    assert giver.show("A-2").state == "offered"
    assert "A-2" not in claude.hears()


def test_an_offer_from_before_the_session_wakes_it(agent, giver):
    giver.open("A-1", title="Export", baton=baton(), to="build-agent")
    claude = agent(HANDSOFF_AS="build-agent")
    claude.start_hook("waker", "SessionStart", "--wake", source="startup")
    claude.begin()
    assert claude.finish("waker").code == 2


def test_it_outlasts_a_restart_of_the_relay_and_follows_a_new_name(agent, giver, server):
    claude = agent()
    claude.begin()
    idle(claude, giver, handle=claude.shell("whoami").lines[0])
    server.restart()
    claude.shell("whoami", "docs-agent")
    giver.open("A-1", title="Export", baton=baton(), to="docs-agent")
    assert claude.finish("waker").code == 2


def test_a_session_has_one_waker_and_none_once_it_is_over(claude, giver):
    idle(claude, giver, "first")
    claude.start_hook("second", "Stop", "--wake")
    assert claude.finish("first").code == 0
    until(lambda: is_waiting(giver, "build-agent"))
    claude.hook("SessionEnd", reason="other")
    assert claude.finish("second").code == 0
    assert not is_waiting(giver, "build-agent")


@pytest.mark.parametrize("relay_is", ["up", "down"])
def test_it_does_not_outlive_a_killed_agent(claude, giver, server, relay_is):
    pid = idle(claude, giver)
    if relay_is == "down":
        server.kill()
    claude.kill()
    until(lambda: is_gone(pid))


def test_it_does_not_hold_a_one_shot_claude_open(agent, giver):
    claude = agent(CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    claude.begin()
    claude.start_hook("waker", "Stop", "--wake")
    assert claude.finish("waker").code == 0
