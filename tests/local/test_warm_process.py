"""Whom the warm process serves, and when it comes and goes."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from handsoff.local import launcher, paths, server
from tests.local.support import confine, deny_sockets, kill, warm_pids
from tests.support.waiting import is_gone, until


def family(home):
    """The warm process and its waiting children."""
    [pid] = warm_pids(home)

    def spares():
        pids = [child.pid for child in psutil.Process(pid).children()]
        return pids if len(pids) == 3 and all(map(is_waiting, pids)) else None

    def is_waiting(child):
        try:
            return os.getpgid(child) == pid
        except ProcessLookupError:
            return False

    return [pid, *until(spares)]


def test_thirty_calls_at_once_share_one_warm_process(reporting):
    del os.environ["HANDSOFF_WARM"]
    for call in [reporting.start("where") for _ in range(30)]:
        assert call.communicate()[1] == b""
    until(lambda: reporting.where() == "warm")
    calls = [reporting.start("block") for _ in range(30)]
    assert len({call.stdout.readline() for call in calls}) == 30
    for number, call in enumerate(calls):
        assert call.communicate(b"%d" % number) == (b"%d" % number, b"")
    assert len(warm_pids(reporting.home)) == 1


def test_nothing_is_started_when_it_is_off_or_there_is_no_home(reporting):
    reporting.where(env={"HANDSOFF_WARM": "0"})
    reporting.home.rmdir()
    reporting.where()
    assert not reporting.home.exists()


def test_an_upgrade_is_used_by_the_very_next_call(warm):
    old = family(warm.home)
    warm.app.write_text(warm.app.read_text().replace('"first"', '"the-second"'))
    assert warm.run("where")[1].split()[:2] == [b"cold", b"the-second"]
    until(lambda: all(map(is_gone, old)))
    until(lambda: warm.run("where")[1].split()[:2] == [b"warm", b"the-second"])


def test_settings_that_python_reads_at_start_get_their_own_process(warm):
    other = {"PYTHONIOENCODING": "latin-1"}
    assert warm.where(env=other) == "cold"
    until(lambda: warm.where(env=other) == "warm")
    assert len(warm_pids(warm.home)) == 2


def test_its_death_spares_running_commands_and_leaves_no_children(warm):
    running, running_child = warm.begin("block")
    [pid] = warm_pids(warm.home)
    spares = [child.pid for child in psutil.Process(pid).children() if child.pid != running_child]
    kill(pid)
    until(lambda: all(map(is_gone, spares)))
    assert warm.where() == "cold"
    assert running.communicate(b"done") == (b"done", b"")
    until(lambda: warm.where() == "warm")


def test_a_frozen_warm_process_is_passed_over(warm):
    for pid in family(warm.home):
        os.kill(pid, signal.SIGSTOP)
    assert warm.run("echo", "5", input=b"once") == (5, b"once", b"no newline")


def test_killed_spares_are_replaced(warm):
    for pid in family(warm.home)[1:]:
        kill(pid)
    until(lambda: warm.where() == "warm")


@pytest.mark.parametrize("end", [server.stop, shutil.rmtree])
def test_it_ends_with_the_relay_or_the_home(warm, end):
    pids = family(warm.home)
    end(warm.home)
    until(lambda: all(map(is_gone, pids)))


def test_it_exits_when_idle(reporting):
    reporting.where(env={"HANDSOFF_IDLE_SECONDS": "0.5", "HANDSOFF_WARM": ""})
    [pid] = warm_pids(reporting.home)
    until(lambda: is_gone(pid))


@pytest.mark.parametrize("sandbox", [confine, deny_sockets])
def test_a_sandboxed_caller_neither_uses_nor_starts_one(warm, sandbox):
    assert warm.where(preexec_fn=sandbox) == "cold"
    assert warm.where() == "warm"
    server.stop(warm.home)
    assert warm.where(preexec_fn=sandbox) == "cold"
    assert warm_pids(warm.home) == []


@pytest.mark.full
@pytest.mark.parametrize("namespace", ["--mount", "--net"])
def test_a_caller_in_another_namespace_is_not_served(warm, namespace):
    warm.command[:0] = ["unshare", "--map-root-user", namespace]
    assert warm.where() == "cold"


def test_a_deep_home_is_served(reporting):
    home = reporting.home / ("deep" * 40)
    home.mkdir()
    try:
        until(lambda: reporting.where(env={"HANDSOFF_HOME": str(home)}) == "warm")
    finally:
        server.stop(home)


@pytest.mark.parametrize("chosen", ["", "~/here", "relative", "/a/b/"])
@pytest.mark.parametrize("data", ["", "/data", "relative"])
def test_the_launcher_looks_in_the_same_home(own_home, chosen, data):
    os.environ.update(HANDSOFF_HOME=chosen, XDG_DATA_HOME=data)
    assert os.path.abspath(launcher.home()) == str(paths.home())


def test_the_launcher_imports_next_to_nothing():
    code = (
        "import sys; before = set(sys.modules); import handsoff.__main__; "
        "print(*sorted(set(sys.modules) - before))"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in imported if not name.startswith("handsoff")] in ([], ["_socket"])
