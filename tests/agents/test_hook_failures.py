"""Whatever goes wrong, a hook lets the agent go on."""

import json
import os
import time

import pytest

from handsoff.client.who import agent_records
from handsoff.local.layout import layout
from handsoff.local.startup import take_down
from tests.support.batons import baton
from tests.support.servers import frozen

EVENT = {"session_id": "s1", "hook_event_name": "PostToolUse"}


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        b"\xff\xfe{",
        b"[" * 100_000,
        b"[]",
        json.dumps(EVENT | {"session_id": "../../x"}),
        json.dumps(EVENT | {"session_id": 7}),
        json.dumps(EVENT | {"cwd": "/no/such\0folder"}),
        json.dumps(EVENT | {"hook_event_name": "SomethingNew"}),
    ],
    ids=["empty", "bytes", "deep", "list", "path", "number", "folder", "event"],
)
def test_bad_input_exits_0_and_prints_nothing(cli, server, stdin):
    assert cli("hook", "claude", stdin=stdin).out == ""


@pytest.mark.parametrize("arguments", [[], ["emacs"], ["claude", "--new-option", "more"]])
def test_a_mistyped_command_does_not_block_the_agent(cli, server, arguments):
    assert cli("hook", *arguments, stdin=json.dumps(EVENT)).out == ""


def test_input_that_never_ends_does_not_hold_the_hook(cli):
    assert cli.start("hook", "claude").wait(timeout=30) == 0


def test_half_an_emoji_in_a_tools_output_loses_no_news(agent, relay):
    relay().open("A-1", title="Export", baton=baton(), to="build-agent")
    assert "A-1" in agent(HANDSOFF_AS="build-agent").hears(tool_response="\ud83d" + "x" * 2**20)


def test_a_hook_does_not_start_a_relay_that_was_never_used(agent, cli):
    assert agent().begin() == ""
    assert not cli("server", "status", "--json", code=None).json["running"]


def test_a_resumed_agent_gets_its_baton_from_an_embedded_relay_that_was_stopped(agent, home):
    one = agent()
    one.shell("open", "A-1", "--title", "Export")
    take_down(layout(home))
    assert "hold A-1" in one.begin("resume")


def test_an_outage_is_reported_once_and_what_was_owed_comes_after_it(agent, server):
    one = agent()
    one.shell("open", "A-1", "--title", "Export")
    for _ in range(2):
        server.kill()
        assert "The relay is out of reach" in one.begin("compact")
        assert [one.hook(event) for event in ("PostToolUse", "Stop")] == [None, None]
        server.start()
        assert "hold A-1" in one.hears()


@pytest.mark.parametrize("kind", ["configured", "embedded"])
def test_a_frozen_relay_is_given_up_on(agent, cli, request, kind):
    if kind == "configured":
        pid = request.getfixturevalue("server").process.pid
    else:
        cli("open", "A-1", "--title", "Export")
        pid = cli("server", "status", "--json").json["pid"]
    one = agent(HANDSOFF_TIMEOUT=None)
    with frozen(pid):
        started = time.monotonic()
        assert "The relay is out of reach" in one.hears()
        assert one.hears() == ""
        assert one.hook("SessionEnd", reason="other") is None
        assert time.monotonic() - started < 30


def test_a_broken_setting_is_reported_once(agent):
    one = agent(HANDSOFF_URL="http://not-redis")
    assert "HANDSOFF_URL" in one.hears()
    assert one.hears() == ""


def test_an_agent_that_is_slow_to_start_holds_up_no_other(agent, server):
    slow, other = agent(), agent()
    other.begin()
    other.shell("open", "A-1", "--title", "Export")
    # A pipe in the place of its record keeps its hook waiting, as a busy disk would.
    os.mkfifo(record := agent_records.file("conversations", f"claude:{slow.id}"))
    slow.start_hook("slow", "SessionStart", source="startup")
    with record.open("w"):
        assert "hold A-1" in other.clear()
    slow.finish("slow")
