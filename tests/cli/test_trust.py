"""A save records the repository, a catch says what changed, and checks run only when asked."""

import os
import pty
import shutil

from tests.support.batons import baton, secret
from tests.support.repositories import commit, git, new_repository

CHECKS = baton() + (
    "- [required] artifact: first.txt (check: touch ran; test -f first.txt)\n"
    "- [required] artifact: out/report.csv (check: `echo no report; exit 3`)\n"
    "- [required] source: https://example.org/a.html (check: sleep 600 & sleep 600)\n"
)


def place_of_a_save(relay, folder):
    return relay(folder=folder).open("B-1", title="t", baton=baton()).brief.revision.body.place


def test_a_save_records_the_repository(relay, cli, scratch):
    origin = new_repository(scratch / "origin")
    git(scratch, "clone", "origin", "clone")
    clone = scratch / "clone"
    commit(clone, "second.txt")
    (clone / "first.txt").write_text("stashed")
    git(clone, "stash")
    for name in ("first.txt", "new file é.txt", secret()):
        (clone / name).write_text("dirty")
    cli("open", "A-1", "--title", "t", "-w", "w", cwd=clone)
    cli("save", "A-1", "--next", "Go on.", "-w", "w", cwd=clone)
    place = relay(workspace="w").revision("A-1").body.place
    assert (place.path, place.branch, place.head) == (
        str(clone),
        "main",
        git(clone, "rev-parse", "HEAD"),
    )
    assert set(place.dirty) == {"first.txt", "new file é.txt", "(name withheld)"}
    assert (place.stashes, place.unpushed) == (1, 1)
    assert place_of_a_save(relay, origin).dirty_count == 0
    assert place_of_a_save(relay, scratch) is None


def test_one_command_moves_stopped_work_and_shows_what_happened_since(relay, cli, scratch, advance):
    new_repository(scratch)
    stopped = relay("claude-1")
    stopped.open("A-1", title="t", baton=baton())
    advance("20m", stopped.workspace)
    commit(scratch, "second.txt", "Export July")
    (scratch / "half-done.py").write_text("def")
    brief = cli("continue", "A-1", "--take", "--reason", "usage limit", "--as", "codex-1").out
    assert "Baton r1 by claude-1, saved 20m ago" in brief
    assert "1 commit since the save; now 1 dirty file (half-done.py)." in brief
    assert "Export July" in brief


def test_a_catch_from_another_worktree_says_where_the_uncommitted_work_is(server, cli, scratch):
    main, tree = new_repository(scratch / "main"), scratch / "tree"
    git(main, "worktree", "add", tree)
    (tree / "notes.txt").write_text("uncommitted")
    cli("open", "A-1", "--title", "t", "--baton", "-", stdin=baton(), cwd=tree)
    take = ("continue", "A-1", "--take")
    assert "HEAD has not moved, and no file" in cli(*take, cwd=tree).out
    assert f"the uncommitted work is in {tree}, not here" in cli(*take, cwd=main).out
    shutil.rmtree(tree)
    assert "that folder is gone, and its uncommitted work with it" in cli(*take, cwd=main).out


def test_a_slow_git_does_not_hold_up_a_save(relay, cli, scratch):
    new_repository(scratch)
    slow = scratch.parent / "git"
    slow.write_text(
        f'#!/bin/sh\n[ "$1" = status ] && exec sleep 600\nexec {shutil.which("git")} "$@"\n'
    )
    slow.chmod(0o755)
    path = {"PATH": f"{slow.parent}:{os.environ['PATH']}"}
    cli("open", "A-1", "--title", "t", "--baton", "-", stdin=baton(), env=path)
    assert relay().revision("A-1").body.place.dirty_count is None


def test_a_snapshot_runs_nothing_that_the_repository_names(relay, scratch):
    new_repository(scratch)
    (scratch / ".gitattributes").write_text("* filter=mine\n")
    mark = scratch.parent / "ran"
    git(scratch, "config", "filter.mine.clean", f"touch {mark}; cat")
    git(scratch, "config", "filter.mine.required", "true")
    git(scratch, "config", "core.fsmonitor", f"touch {mark}; false")
    (scratch / "first.txt").write_text("FIRST.TXT\n")
    assert "first.txt" in place_of_a_save(relay, scratch).dirty
    assert not mark.exists()
    git(scratch, "status")
    assert mark.exists()


def test_checks_are_shown_and_run_only_when_asked(server, cli, scratch):
    new_repository(scratch)
    cli("open", "A-1", "--title", "t", "--baton", "-", "--to", "review", stdin=CHECKS)
    brief = cli("continue", "--as", "review")
    assert "Warning: required, and missing here: out/report.csv" in brief.lines
    assert "Nothing was run" in cli("verify", "A-1", stdin="y\n").out
    assert not (scratch / "ran").exists()

    ran = cli("verify", "A-1", "--yes", "--timeout", "2s", code=1)
    assert "   | no report" in ran.lines
    assert ran.lines[-1] == "1 of 3 passed."
    assert (scratch / "ran").exists()
    assert (
        cli("log", "A-1")
        .lines[-1]
        .endswith("r1: reference 2 pass, reference 3 fail (exit 3), reference 4 fail (timed out)")
    )


def test_on_a_terminal_verify_asks(server, cli, scratch):
    cli(
        "open",
        "A-1",
        "--title",
        "t",
        "--baton",
        "-",
        stdin=baton() + "- other: x (check: touch ran)\n",
    )
    for answer in ("n", "y"):
        ours, theirs = pty.openpty()
        os.write(ours, f"{answer}\n".encode())
        cli.finish(cli.start("verify", "A-1", stdin=theirs, stdout=theirs))
        assert (scratch / "ran").exists() == (answer == "y")
        os.close(ours)
        os.close(theirs)
