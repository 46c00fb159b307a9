"""The server command, and the real commands through the warm start."""

import pytest

from handsoff.local import server
from tests.local.support import ask, deny_sockets, warm_pids
from tests.support.batons import baton, secret
from tests.support.waiting import until


def test_server_start_status_and_stop(cli, home):
    stopped = {"running": False, "pid": None, "worker_pid": None, "url": server.url(home)}
    assert cli("server", "status", "--json").json == stopped
    assert not home.exists()
    started = cli("server", "start", "--json").json
    assert started == server.status(home)._asdict()
    assert started["running"]
    assert f"pid {started['worker_pid']}" in cli("server", "status").out
    assert "is stopped" in cli("server", "stop").out
    assert cli("server", "stop") == (0, "The embedded relay is not running.\n", "")
    cli("server", "restart", code=2)


def test_no_embedded_server_is_started_beside_a_configured_one(cli, home):
    theirs = {"HANDSOFF_URL": f"unix://{home}/theirs.sock"}
    assert "HANDSOFF_URL" in cli("server", "start", env=theirs, code=2).err
    cli("status", env=theirs, code=5)
    assert not server.is_running(home)


class TestWarm:
    @pytest.fixture(autouse=True)
    def opened(self, cli, home, monkeypatch):
        monkeypatch.setenv("HANDSOFF_WARM", "1")
        cli("open", "A-1", "--title", "Export", "--baton", "-", stdin=baton())
        assert warm_pids(home)

    def test_commands_answer_as_they_do_cold(self, cli):
        for line in ["baton A-1", "baton NONE-1 --json", "whoami", "save --help", "save --no", "x"]:
            warm, cold = (cli(*line.split(), env={"HANDSOFF_WARM": on}, code=None) for on in "10")
            assert warm == cold, line

    def test_a_sandbox_is_named_and_a_save_in_it_is_kept(self, cli):
        assert "sandboxed:" in cli("baton", "A-1", preexec_fn=deny_sockets, code=5).err
        kept = cli("save", "A-1", stdin=baton("More."), preexec_fn=deny_sockets, code=6)
        assert "accepted" not in kept.out + kept.err
        assert "More." in cli("baton", "A-1").out

    def test_refused_text_is_left_nowhere(self, cli, home):
        cli("save", "A-1", stdin=baton(secret()), code=4)
        cli("save", "A-1", "--next", secret(), code=4)
        files = [path for path in home.rglob("*") if path.is_file()]
        assert [path for path in files if secret().encode() in path.read_bytes()] == []

    def test_a_killed_waiter_catches_nothing(self, cli, home):
        def blocked():
            clients = ask(home, "CLIENT LIST")
            return [each for each in clients if each["cmd"] == "xread" and not each["name"]]

        waiter = cli.start("wait", "--catch", "--as", "review-agent")
        until(blocked)
        waiter.kill()
        waiter.wait()
        cli("offer", "A-1", "--to", "review-agent")
        until(lambda: not blocked())
        assert cli("show", "A-1", "--json").json["state"] == "offered"
