"""A sandboxed command cannot reach the relay, so a hook or the MCP server sends what it saved."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.batons import baton
from tests.support.waiting import until


@pytest.fixture
def codex(agent, server, git):
    codex = agent("codex")
    codex.begin()
    codex.shell("open", "A-1", "--title", "Export")
    return codex


def sandboxed(one, *arguments, writable=None, **options):
    through = [sys.executable, "-BP", str(Path(__file__).with_name("sandboxed.py"))]
    env = {"WRITABLE": str(writable or Path.cwd())}
    return one.shell(*arguments, through=through, env=env, **options)


def test_a_save_is_kept_out_of_gits_sight_and_the_next_hook_sends_it(codex, relay, git, scratch):
    (scratch / "src").mkdir()
    codex.cwd = str(scratch / "src")
    kept = sandboxed(codex, "save", "A-1", stdin=baton("Month 7."), code=6)
    sandboxed(codex, "save", "A-1", "--next", "Month 8.", code=6)

    assert all(word in kept.err for word in ("sandbox", "MCP", "pending write"))
    assert "accepted" not in kept.out + kept.err
    assert git("status", "--porcelain", "--untracked-files=all") == ""
    assert "accepted as r2" in codex.hears()
    saved = relay().baton("A-1")
    assert (saved.true_now, saved.next_action) == ("Month 7.", "Month 8.")
    assert codex.hears() == ""


def test_the_mcp_server_sends_it_unasked(codex, relay):
    codex.start_server()
    sandboxed(codex, "save", "A-1", "--next", "Month 8.", code=6)
    watcher = relay()
    until(lambda: watcher.show("A-1").rev == 1)


def test_the_end_of_the_session_sends_it_before_it_ends_the_leg(codex, relay):
    sandboxed(codex, "save", "A-1", "--next", "Month 8.", code=6)
    codex.hook("SessionEnd", reason="other")
    assert [event.act for event in relay().log("A-1")] == ["open", "save", "end", "drop"]


def test_the_agent_hears_of_a_pending_write_that_came_too_late(codex, relay, agent):
    sandboxed(codex, "save", "A-1", "--next", "Month 8.", code=6)
    elsewhere = relay("review-agent")
    elsewhere.context.outbox.has_writes = lambda: False
    elsewhere.catch("A-1", take=True, reason="urgent")

    assert agent().hears() == ""
    said = codex.hears()
    assert "Your pending save of A-1 was refused" in said
    assert said.count("kept as late save 1") == 1
    assert elsewhere.show("A-1").late_saves == 1


def test_text_that_cannot_be_a_pending_write_is_a_draft(codex, git, scratch):
    ran = sandboxed(codex, "open", "A-2", "--title", "T", "--baton", "-", stdin=baton(), code=5)
    (draft,) = scratch.glob(".handsoff-*/drafts/*.md")
    assert str(draft) in ran.err
    assert git("status", "--porcelain") == ""


def test_with_nowhere_to_write_it_says_that_nothing_was_kept(codex):
    ran = sandboxed(codex, "save", "A-1", "--next", "Month 8.", writable="/nowhere", code=5)
    assert "no pending write could be kept" in ran.err


def test_a_hook_follows_no_link_and_waits_on_no_pipe(codex, relay, scratch):
    sandboxed(codex, "save", "A-1", "--next", "Month 8.", code=6)
    (write,) = scratch.glob(".handsoff-*/*/*.json")
    write.symlink_to(write.rename(scratch.parent / "outside.json"))
    os.mkfifo(write.with_name("0-pipe.json"))
    assert codex.hears() == ""
    assert relay().show("A-1").rev == 0


def test_writes_that_come_with_a_repository_are_not_sent(codex, relay, scratch, agent):
    sandboxed(codex, "save", "A-1", "--next", "Month 8.", code=6)
    clone = shutil.copytree(scratch, scratch.parent / "clone")
    shutil.rmtree(next(scratch.glob(".handsoff-*/")))
    agent(cwd=clone).begin()
    assert relay().show("A-1").rev == 0


def test_a_purge_from_another_folder_removes_what_the_sandbox_kept(codex, cli, scratch):
    sandboxed(codex, "save", "A-1", "--next", "Month 8.", code=6)
    sandboxed(codex, "done", "A-1", "--evidence", "Month 8.", code=5)
    sandboxed(codex, "save", "A-2", "--next", "Month 9.", code=6)
    (scratch.parent / "elsewhere").mkdir()

    cli("purge", "A-1", "--yes", "-w", "default", cwd=scratch.parent / "elsewhere")

    (left,) = scratch.glob(".handsoff-*/*/*")
    assert "Month 9." in left.read_text()
