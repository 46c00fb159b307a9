"""A warm call cannot be told from a cold one."""

import json
import os
import pty
import random
import resource
import signal

import psutil
import pytest

from tests.local.support import kill
from tests.support.waiting import is_gone, until

COLD = {"HANDSOFF_WARM": "0"}


def test_a_command_sees_its_callers_process(warm, tmp_path):
    def limit():
        os.nice(3)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 30, 1 << 31))

    env = {"TZ": "XYZ-9", "TMPDIR": str(tmp_path), "ODD": "a\n\udcff=", "BIG": "x" * 100_000}
    arguments = ["look", "", "two words", "交接", "\udcff", *["y" * 100_000] * 3]
    controller, terminal = pty.openpty()
    options = {"cwd": tmp_path, "umask": 0o027, "stdin": terminal, "preexec_fn": limit}
    (was_warm, seen), (also_warm, expected) = (
        json.loads(warm.run(*arguments, env=env | {"HANDSOFF_WARM": switch}, **options)[1])
        for switch in "10"
    )
    os.close(controller)
    os.close(terminal)
    assert (was_warm, also_warm) == (True, False)
    assert json.dumps(seen) == json.dumps(expected).replace("WARM=0", "WARM=1").replace(
        'WARM": "0', 'WARM": "1'
    )
    assert (seen["parent"], seen["terminal"]) == (os.getpid(), os.getsid(0))


def test_each_terminal_keeps_its_identity_and_nothing_of_the_last_call(warm):
    warm.run("look", env={"EARLIER": "call"})
    launcher = warm.start("look", start_new_session=True)
    was_warm, seen = json.loads(launcher.communicate()[0])
    assert was_warm
    assert seen["terminal"] == launcher.pid
    assert "EARLIER" not in seen["env"]


@pytest.mark.parametrize("status", [0, 3, 255])
def test_bytes_and_exit_codes_pass_through(warm, status):
    data = random.Random(status).randbytes(300_000)
    assert warm.run("echo", str(status), input=data) == (status, data, b"no newline")


def test_a_crash_goes_to_the_caller_and_into_no_log(warm):
    status, _, err = warm.run("crash", input=b"refused-text")
    assert status == warm.run("crash", env=COLD)[0] == 1
    assert err.endswith(b"RuntimeError: refused-text\n")
    assert {path.read_bytes() for path in warm.home.rglob("*") if path.is_file()} == {b""}


def test_output_that_cannot_be_written_is_no_success(warm):
    with open("/dev/full", "wb") as full:
        statuses = [warm.run("look", stdout=full, env=env)[0] for env in ({}, COLD)]
    assert statuses == [120, 120]


def test_a_closed_pipe_reaches_the_command(warm):
    launcher, _ = warm.begin("flood")
    launcher.stdout.close()
    assert launcher.wait(30) == 141


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_ends_launcher_and_command_alike(warm, name):
    launcher, child = warm.begin("block")
    launcher.send_signal(getattr(signal, name))
    assert launcher.wait(30) == -getattr(signal, name)
    until(lambda: is_gone(child))


def test_a_command_can_handle_a_signal(warm):
    launcher, _ = warm.begin("block", "SIGTERM")
    launcher.terminate()
    assert launcher.wait(30) == 42


def test_an_ignored_signal_stays_ignored(warm):
    launcher, _ = warm.begin(
        "block", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    )
    launcher.send_signal(signal.SIGHUP)
    assert launcher.communicate(b"still here\n") == (b"still here\n", b"")
    assert launcher.returncode == 0


def test_suspending_the_launcher_suspends_the_command(warm):
    launcher, child = warm.begin("block", process_group=0)
    launcher.send_signal(signal.SIGTSTP)
    for pid in (child, launcher.pid):
        until(lambda pid=pid: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
    launcher.send_signal(signal.SIGCONT)
    assert launcher.communicate(b"back\n", timeout=30) == (b"back\n", b"")


def test_a_command_that_is_killed_is_reported_and_not_run_again(warm, tmp_path_factory):
    record = tmp_path_factory.mktemp("record") / "writes"
    launcher, child = warm.begin("write_then_block", record)
    kill(child)
    out, err = launcher.communicate(timeout=30)
    assert (launcher.returncode, out) == (1, b"")
    assert b"may or may not have been applied" in err
    assert record.read_text() == "written\n"


def test_with_json_a_killed_command_is_reported_in_json(warm):
    launcher, child = warm.begin("write_then_block", "--json", cwd=warm.home)
    kill(child)
    out, err = launcher.communicate(timeout=30)
    assert (launcher.returncode, json.loads(out)["error"]["code"], err) == (1, "interrupted", b"")


def test_calls_that_need_their_own_process_keep_it(warm):
    own = ["edit", "run", "loop", "pass", "verify", "mcp", "ui", "demo", "server"]
    for line in [*own, "status --live", "--install-completion", "save A --baton /dev/fd/63"]:
        assert warm.where(*line.split()) == "cold", line
    for line in ["wait", "watch", "hook claude", "status", "save run"]:
        assert warm.where(*line.split()) == "warm", line
    assert warm.where(env={"_HANDSOFF_COMPLETE": "complete_bash"}) == "cold"
    assert warm.where(preexec_fn=lambda: os.close(0)) == "cold"
    assert warm.where(env=COLD) == "cold"
    warm.command.insert(1, "-O")
    assert warm.where() == "cold"
