"""`run`: the command carries the work for exactly as long as it lives."""

import fcntl
import json
import os
import signal
import subprocess
import sys
import termios
from pathlib import Path

import psutil
import pytest

from tests.loops.support import (
    BROOD,
    FINISH,
    HASTY,
    STAY,
    brood,
    is_gone,
    let_go,
    process,
    sh,
    written,
)
from tests.support.batons import baton
from tests.support.histories import acts
from tests.support.servers import frozen
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("build_agent")


def renewed(owner, ref):
    before = owner.show(ref).lease_expires_at
    until(lambda: (now := owner.show(ref).lease_expires_at) and now != before)


def test_the_command_gets_the_brief_and_is_the_carrier(cli, owner, offer):
    offer("A-1")
    outer = {"CLAUDE_CODE_SESSION_ID": "outer", "CLAUDECODE": "1", "CLAUDE_CONFIG_DIR": "/kept"}
    script = "cat; env > env; handsoff save $HANDSOFF_REF --next 'Export month 8.'"

    ran = cli("run", "a-1", *sh(script), session="outer-session", env=outer)

    assert ran.lines[0] == "Caught A-1 at r1 from owner via offer"
    assert baton().strip() in ran.out
    assert ran.lines[-1] == "accepted as r2"
    env = dict(line.split("=", 1) for line in Path("env").read_text().splitlines())
    work = owner.show("A-1")
    assert work.session == env["HANDSOFF_SESSION"] != "outer-session"
    told = [env[f"HANDSOFF_{name}"] for name in ("REF", "AS", "WORKSPACE", "SUPERVISED")]
    assert told == ["A-1", "build-agent", "default", "1"]
    assert set(outer) & set(env) == {"CLAUDE_CONFIG_DIR"}
    assert (work.state, work.flagged) == ("dropped", None)


@pytest.mark.parametrize(
    ("script", "code", "reason", "wakes"),
    [
        ("exit 0", 0, "its command exited 0", False),
        ("exit 9", 9, "its command exited 9", True),
        ("kill -KILL $$", 137, "its command was killed by SIGKILL", True),
    ],
)
def test_only_a_failure_wakes_the_handles_other_waiters(
    cli, relay, offer, script, code, reason, wakes
):
    offer("A-1")
    work = cli("run", "A-1", "--json", *sh(script), code=code).json
    assert (work["state"], work["drop_reason"], work["exit_code"]) == ("dropped", reason, code)
    assert bool(relay("build-agent").wait(timeout=0)) == wakes


def test_a_long_silent_command_keeps_the_work(cli, owner, offer, relay, advance):
    offer("A-1")
    running = cli.start("run", "A-1", "--lease", "2s", *sh(STAY))
    process("A-1")
    for _ in range(6):
        renewed(owner, "A-1")
    assert acts(owner, "A-1") == ["open", "offer", "catch"]
    assert relay("rival").catch_next(0, drops=True) is None

    advance("90m")
    until(lambda: owner.show("A-1").state == "held")
    let_go("A-1")
    cli.finish(running)


def test_a_killed_commands_work_reaches_a_waiter_and_its_brood_is_gone(cli, offer, relay):
    offer("A-1")
    running = cli.start("run", "A-1", "--lease", "1h", *sh(BROOD + STAY))
    started = brood()
    process("A-1").kill()

    assert relay("build-agent").catch_next(30).baton.next_action == "Export month 7."
    until(lambda: is_gone(*started), 5)
    cli.finish(running, code=137)


@pytest.mark.parametrize("victim", ["run", "group", "watchdog"])
def test_nothing_outlives_a_killed_supervisor(cli, owner, offer, advance, victim):
    offer("A-1")
    running = cli.start("run", "A-1", *sh(BROOD + STAY), start_new_session=True)
    started, command = brood(), process("A-1")
    watchdog = command.parent()
    if victim == "watchdog":
        started.pop().kill()  # with no watchdog and no environment, nothing leads to it
        watchdog.kill()
    elif victim == "group":
        until(lambda: os.getpgid(watchdog.pid) != running.pid)
        os.killpg(running.pid, signal.SIGKILL)
    else:
        running.kill()

    until(lambda: is_gone(command, watchdog, *started))
    cli.finish(running, code=None)
    advance("13s")
    assert owner.show("A-1").state == "dropped"


def test_a_command_cannot_stretch_the_lease_past_its_supervisor(cli, owner, offer):
    offer("A-1")
    cli.start("run", "A-1", "--lease", "4s", *sh("handsoff renew A-1 --lease 2h; " + STAY))
    process("A-1")
    until(lambda: owner.show("A-1").lease_ms == 4000)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_stopped_run_lets_the_command_save_and_ends_the_leg(cli, owner, offer, number):
    offer("A-1")
    saving = "trap \"handsoff save A-1 --next 'Go on.'; exit\" TERM; " + STAY
    # The shell in between dies at once, which must not cut the save short.
    running = cli.start("run", "A-1", *sh(BROOD + 'sh -c "$0"; true'), saving)
    started = [*brood(), process("A-1")]
    running.send_signal(number)

    cli.finish(running, code=128 + number)
    work = owner.show("A-1")
    assert (work.state, work.rev, work.drop_reason) == ("dropped", 2, "its command was stopped")
    until(lambda: is_gone(*started), 5)


@pytest.mark.parametrize(
    "taking",
    [
        "continue A-1 --take --reason stuck --as rival",
        "continue A-1 --take",
        "close A-1 --status cancelled --take",
        "release A-1 --take --as rival",
    ],
)
def test_a_command_whose_work_is_taken_is_stopped(cli, owner, offer, taking):
    offer("A-1")
    running = cli.start("run", "A-1", "--lease", "1h", *sh(BROOD + STAY))
    started = [*brood(), process("A-1")]
    cli(*taking.split())
    after = owner.show("A-1")

    assert "A-1 was taken from its command" in cli.finish(running, code=3).err
    until(lambda: is_gone(*started), 5)
    assert owner.show("A-1") == after
    assert "refusal" not in acts(owner, "A-1")


def test_a_command_that_ignores_the_request_to_stop_is_killed(cli, offer, relay):
    offer("A-1")
    running = cli.start("run", "A-1", *sh("trap '' TERM; " + STAY))
    command = process("A-1")
    relay("build-agent").catch("A-1", take=True)
    cli.finish(running, code=3)
    assert is_gone(command)


@pytest.mark.parametrize(
    "handing_on",
    [
        "handsoff offer A-1 --to rival",
        "handsoff flip A-1 rival 'Your turn.'",
        "handsoff release A-1",
        "handsoff end A-1",
        FINISH,
    ],
)
def test_a_command_that_handed_on_is_left_to_wind_up(cli, owner, offer, relay, server, handing_on):
    offer("A-1")
    running = cli.start("run", "A-1", *sh(f"{handing_on}; {STAY}; echo wound up"))
    process("A-1")
    rival = relay("rival")
    if handing_on != FINISH:
        rival.catch("A-1")
    after = owner.show("A-1")
    let_go("A-1")

    assert cli.finish(running).lines[-1] == "wound up"
    assert owner.show("A-1") == after


def test_a_declined_offer_comes_back_to_the_command(cli, owner, offer, relay, advance):
    offer("A-1")
    cli.start("run", "A-1", "--lease", "4s", *sh(f"handsoff offer A-1 --to rival; {STAY}"))
    until(lambda: owner.show("A-1").lease_ms > 60_000 and "renew" in acts(owner, "A-1"))
    advance("10m")
    assert relay("rival").decline("A-1", "busy").carrier == "build-agent"
    until(lambda: owner.show("A-1").lease_ms == 4000)


def is_paused(*processes):
    return all(one.status() == psutil.STATUS_STOPPED for one in processes)


def test_a_command_is_paused_through_an_outage_and_then_goes_on(cli, owner, offer, server):
    offer("A-1")
    running = cli.start("run", "A-1", "--lease", "2s", *sh(f"{BROOD}{STAY}; {FINISH}"))
    started = [*brood(), process("A-1")]
    server.kill()
    until(lambda: is_paused(*started))
    started[-1].resume()  # as a shell's `fg` would
    until(lambda: is_paused(*started))
    server.start()
    let_go("A-1")

    assert "its command is paused" in cli.finish(running).err
    assert owner.show("A-1").status == "done"


def test_an_outage_before_the_first_renewal_is_told_of_too(cli, owner, offer, server):
    offer("A-1")
    # With its standard error full, `run` waits between the catch and the first renewal.
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
    with open(writer) as full:
        running = cli.start("run", "A-1", "--lease", "1m", *sh(FINISH), stderr=full)
    until(lambda: owner.show("A-1").state == "held")
    server.kill()
    os.set_blocking(reader, False)
    with open(reader, "rb") as said:
        until(lambda: b"its command is paused" in (said.read() or b""))
        server.start()
        cli.finish(running)
    assert owner.show("A-1").status == "done"


IMPATIENT = """
from handsoff.__main__ import main
from handsoff.agents.runner import supervision

supervision.LONGEST_PAUSE_SECONDS = 6
raise SystemExit(main())
"""


def test_a_relay_that_never_returns_ends_the_command_and_says_why(cli, offer, server):
    offer("A-1")
    words = [sys.executable, "-c", IMPATIENT, "run", "A-1", "--lease", "2s", *sh(BROOD + STAY)]
    running = subprocess.Popen(words, stderr=subprocess.PIPE, env=os.environ | HASTY)
    try:
        started = [*brood(), process("A-1")]
        server.kill()
        paused, *_, refusal = cli.finish(running, code=5).err.splitlines()[1:]
    finally:
        running.kill()
    assert "its command is paused" in paused
    assert refusal.startswith("unreachable: ")
    assert str(server.socket) in refusal
    until(lambda: is_gone(*started), 5)


@pytest.mark.parametrize("how", [["run", "A-1"], ["loop"]])
def test_a_paused_interactive_command_does_not_lock_the_terminal(cli, offer, server, how):
    offer("A-1")
    ours, theirs = os.openpty()

    def is_raw():
        return not termios.tcgetattr(theirs)[3] & termios.ISIG

    with open(ours), open(theirs):
        running = cli.start(
            *(*how, "--lease=2s", "--interactive", *sh(f"stty raw; {STAY}")),
            env=HASTY,
            stdin=theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        command = process("A-1")
        with frozen(server.process.pid):
            until(lambda: is_paused(command) and not is_raw())
        until(lambda: is_raw() and not is_paused(command))

        server.kill()
        until(lambda: is_paused(command) and not is_raw())
        os.write(ours, b"\x03")
        cli.finish(running, code=130 if how[0] == "run" else 0)
    assert is_gone(command)


def test_a_command_never_runs_beside_its_successor(cli, offer, relay):
    offer("A-1")
    script = f"trap 'touch woke' TERM CONT; {BROOD}{STAY}"
    running = cli.start("run", "A-1", "--lease", "2s", *sh(script))
    started = [*brood(), process("A-1")]
    with frozen(running.pid):
        assert relay("rival").catch_next(30, drops=True)
        until(lambda: is_paused(*started), 5)

    cli.finish(running, code=3)
    until(lambda: is_gone(*started), 5)
    assert not Path("woke").exists()


def test_a_command_need_not_read_its_brief(cli, owner, offer):
    offer("A-1")
    for number in range(60):
        owner.note("A-1", f"Month {number} is slow. " * 90)
    size = cli("run", "A-1", *sh("stat -L -c %s /dev/stdin")).out
    assert int(size) > 65_536  # more than a pipe holds


@pytest.mark.parametrize("text", [None, "#!/no/such/shell\n"])
def test_a_command_that_cannot_start_leaves_the_offer_open(cli, owner, offer, program, text):
    offer("A-1")
    if text:
        program("broken", text)
    assert "cannot_start: broken" in cli("run", "A-1", "--", "broken", code=2).err
    assert owner.show("A-1").offered_to == "build-agent"


def test_a_refused_catch_starts_nothing(cli, offer):
    offer("A-1", to=None)
    assert "held by owner" in cli("run", "A-1", *sh("touch ran"), code=3).err
    cli("run", "B-9", *sh("touch ran"), code=3)
    assert not Path("ran").exists()
    cli("run", "A-1", "--take", "--reason", "stuck", *sh(FINISH))


def test_the_callers_own_work_is_handed_to_the_command_but_not_another_terminals(cli):
    cli("open", "A-1", "--title", "Export")
    cli("run", "A-1", *sh(FINISH), code=3, start_new_session=True)
    cli("run", "A-1", *sh(FINISH))


@pytest.mark.parametrize(
    ("flags", "workspace"), [("", "default"), ("--as docs-agent", "default"), ("-w docs", "docs")]
)
def test_other_work_that_the_command_took_drops_with_it(cli, relay, offer, flags, workspace):
    offer("A-1")
    cli("run", "A-1", *sh(f"handsoff open B-2 --title More {flags}; exit 1"), code=1)
    assert relay(workspace=workspace).show("B-2").drop_reason == "its command exited 1"


def test_an_embedded_relay_that_the_command_started_outlives_it(cli, monkeypatch):
    monkeypatch.delenv("HANDSOFF_URL")
    cli("open", "A-1", "--title", "Export")
    script = "handsoff server stop; handsoff server start; handsoff server status --json > s"
    cli("run", "A-1", "--lease", "1h", *sh(script))
    before, after = json.loads(written("s")), cli("server", "status", "--json").json
    assert (after["pid"], after["worker_pid"]) == (before["pid"], before["worker_pid"])


@pytest.mark.parametrize(
    ("words", "given", "has_terminal"),
    [
        ("claude --model opus", "--model opus", True),
        ("claude -p", "-p", False),
        ("codex -m exec", "--no-daemon -m exec", True),
        ("codex --no-daemon resume", "--no-daemon resume", True),
        ("codex -s read-only exec", "-s read-only exec", False),
        ("other", "", False),
    ],
)
def test_only_an_interactive_agent_keeps_the_terminal(
    cli, offer, program, words, given, has_terminal
):
    offer("A-1")
    program(words.split()[0], '#!/bin/sh\necho "$*"; test -t 0 && echo terminal || head -c 6\n')
    ours, theirs = os.openpty()
    with open(ours), open(theirs):
        ran = cli.finish(cli.start("run", "A-1", "--", *words.split(), stdin=theirs))
    assert ran.lines == [given, "terminal" if has_terminal else "Caught"]


def test_the_commands_own_calls_do_not_take_the_unread_brief_for_a_baton(cli, owner, offer):
    offer("A-1")
    script = "! handsoff save A-1 && handsoff save A-1 --next 'Month 8.' && handsoff offer A-1"
    cli("run", "A-1", *sh(f"{script} --to review-agent"))
    assert (owner.show("A-1").rev, owner.baton("A-1").next_action) == (2, "Month 8.")
