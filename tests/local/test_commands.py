"""The server command, and the real commands through the warm start."""

import json
import os
import subprocess
import sys

import pytest

from handsoff.local import server
from tests.local.support import ask, deny_sockets, until, warm_pids

BATON = "## True now\nThe export runs.\n## Next action\nReview it.\nDone when: it is merged\n"


def command(*arguments):
    return [sys.executable, "-P", "-m", "handsoff", *arguments]


def run(*arguments, input="", sandbox=None, **env):
    done = subprocess.run(
        command(*arguments),
        input=input,
        env=os.environ | env,
        cwd=os.environ["HOME"],
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=sandbox,
    )
    return done.returncode, done.stdout, done.stderr


def test_server_start_status_and_stop(own_home):
    stopped = {"running": False, "pid": None, "worker_pid": None, "url": server.url(own_home)}
    assert json.loads(run("server", "status", "--json")[1]) == stopped
    assert not own_home.exists()
    started = json.loads(run("server", "start", "--json")[1])
    assert started == server.status(own_home)._asdict()
    assert started["running"]
    assert f"pid {started['worker_pid']}" in run("server", "status")[1]
    assert "is stopped" in run("server", "stop")[1]
    assert run("server", "stop") == (0, "The embedded relay is not running.\n", "")
    assert run("server", "restart")[0] == 2


def test_no_embedded_server_is_started_beside_a_configured_one(own_home):
    url = f"unix://{own_home}/theirs.sock"
    status, _, err = run("server", "start", HANDSOFF_URL=url)
    assert (status, "HANDSOFF_URL" in err) == (2, True)
    assert run("status", HANDSOFF_URL=url)[0] == 5
    assert not server.is_running(own_home)


@pytest.mark.skipif(sys.platform != "linux", reason="the warm start is for Linux")
class TestWarm:
    @pytest.fixture(autouse=True)
    def opened(self, own_home):
        os.environ["HANDSOFF_WARM"] = "1"
        assert run("open", "A-1", "--title", "Export", "--baton", "-", input=BATON)[0] == 0
        assert warm_pids(own_home)

    def test_commands_answer_as_they_do_cold(self):
        for line in ["baton A-1", "baton NONE-1 --json", "whoami", "save --help", "save --no", "x"]:
            assert run(*line.split()) == run(*line.split(), HANDSOFF_WARM="0"), line

    def test_a_sandbox_is_named_and_a_save_in_it_is_kept(self):
        status, _, err = run("baton", "A-1", sandbox=deny_sockets)
        assert (status, "sandboxed:" in err) == (5, True)
        status, out, err = run("save", "A-1", input=BATON + "More.", sandbox=deny_sockets)
        assert (status, "accepted" in out + err) == (6, False)
        assert "More." in run("baton", "A-1")[1]

    def test_refused_text_is_left_nowhere(self, own_home):
        secret = "ghp_" + "aB3dE6gH9" * 4
        assert run("save", "A-1", input=BATON + secret)[0] == 4
        assert run("save", "A-1", "--next", secret)[0] == 4
        files = [path for path in own_home.rglob("*") if path.is_file()]
        assert [path for path in files if secret.encode() in path.read_bytes()] == []

    def test_a_killed_waiter_catches_nothing(self, own_home):
        def blocked():
            clients = ask(own_home, "CLIENT LIST")
            return [each for each in clients if each["cmd"] == "xread" and not each["name"]]

        waiter = subprocess.Popen(
            command("wait", "--catch", "--as", "review-agent"), cwd=os.environ["HOME"]
        )
        until(blocked)
        waiter.kill()
        waiter.wait()
        assert run("offer", "A-1", "--to", "review-agent")[0] == 0
        until(lambda: not blocked())
        assert json.loads(run("show", "A-1", "--json")[1])["state"] == "offered"
