import errno
import os
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from handsoff.errors import Unreachable
from handsoff.local import server
from handsoff.local.layout import layout
from tests.local.support import ask, kill, python
from tests.support.servers import server_binary
from tests.support.waiting import is_gone, until


def test_the_server_is_private_durable_and_found_again(own_home):
    assert server.status(own_home) == (False, None, None, server.url(own_home))
    assert not own_home.exists()
    server.ensure(own_home)
    first = server.status(own_home)
    server.ensure(own_home)
    assert server.status(own_home) == first
    assert ask(own_home, "INFO")["process_id"] == first.pid
    assert ask(own_home, "CONFIG GET", "port", "appendfsync", "appendonly", "maxmemory-policy") == {
        "port": "0",
        "appendfsync": "always",
        "appendonly": "yes",
        "maxmemory-policy": "noeviction",
    }
    assert [path for path in (own_home, *own_home.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_stop_ends_both_and_keeps_the_data(own_home):
    server.ensure(own_home)
    ask(own_home, "SET", "note", "kept")
    started = server.status(own_home)
    server.stop(own_home)
    assert not server.is_running(own_home)
    until(lambda: is_gone(started.pid) and is_gone(started.worker_pid))
    server.ensure(own_home)
    assert ask(own_home, "GET", "note") == b"kept"


def test_stop_believes_no_pid_that_it_finds_in_a_file(own_home):
    server.ensure(own_home)
    server.stop(own_home)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        for lock in own_home.rglob("*.lock"):
            lock.write_text(str(stranger.pid))
        server.stop(own_home)
    assert stranger.returncode == 0


def test_thirty_first_commands_start_one_server_and_one_worker(own_home):
    code = "input(); server.ensure(home); print(*server.status(home)[1:3])"
    callers = [python(code, stdin=subprocess.PIPE) for _ in range(30)]
    for caller in callers:
        print(file=caller.stdin, flush=True)
    status = {caller.communicate() for caller in callers}
    assert status == {("{} {}\n".format(*server.status(own_home)[1:3]), "")}
    assert layout(own_home).server_log.read_text().count("Server initialized") == 1


def test_threads_of_one_process_start_one_server(own_home):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(server.ensure, [own_home] * 8))
    assert layout(own_home).server_log.read_text().count("Server initialized") == 1


@pytest.mark.parametrize("name", ["a 'b\" %41 #?\\", "深" * 60, "two\nlines", "not-utf8-\udcff"])
def test_any_home_has_a_url_that_works_from_any_process(own_home, name):
    home = own_home.parent / name
    elsewhere = {"HANDSOFF_HOME": str(home), "TMPDIR": "/var/tmp", "XDG_RUNTIME_DIR": "/var/tmp"}
    other = python("server.ensure(home); print(server.url(home))", env=os.environ | elsewhere)
    assert other.communicate() == (server.url(home) + "\n", "")
    assert ask(home, "PING")


def test_a_deep_home_outlives_a_cleaning_of_tmp(own_home):
    home = own_home / ("deep" * 30)
    server.ensure(home)
    pid = server.status(home).pid
    layout(home).shortcut.unlink()
    server.ensure(home)
    assert ask(home, "INFO")["process_id"] == pid
    server.stop(home)
    assert not layout(home).shortcut.is_symlink()


def test_the_daemons_hold_nothing_of_their_starter(own_home):
    session = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "HANDSOFF_AS", "HANDSOFF_SESSION"]
    env = os.environ | dict.fromkeys([*session, "HANDSOFF_URL", "ANTHROPIC_API_KEY"], "mine")
    reader, writer = os.pipe()
    starter = python("server.ensure(home)", env=env, cwd=own_home.parent, pass_fds=[writer])
    os.close(writer)
    assert starter.communicate(timeout=30) == ("", "")
    with open(reader) as pipe:
        assert pipe.read() == ""
    worker = psutil.Process(server.status(own_home).worker_pid)
    assert worker.cmdline()[1:] == ["-P", "-m", "handsoff_workers", "--embedded"]
    assert worker.cwd() == "/"
    assert os.getsid(worker.pid) != os.getsid(0)
    assert "mine" not in worker.environ().values()
    assert worker.environ()["HANDSOFF_HOME"] == str(own_home)


def test_the_worker_of_the_default_home_reads_the_users_settings(own_home):
    del os.environ["HANDSOFF_HOME"]
    code = "server.ensure(home); print(paths.config_file()); print(server.status(home).worker_pid)"
    config, worker = python(code).communicate()[0].splitlines()
    as_worker = python("print(paths.config_file())", env=psutil.Process(int(worker)).environ())
    assert as_worker.communicate()[0].strip() == config


def test_a_starter_with_closed_standard_streams_starts_one_relay(own_home):
    assert python("import os; os.closerange(0, 3); server.ensure(home)").wait() == 0
    assert None not in server.status(own_home)


def test_a_dead_worker_is_replaced_and_the_server_kept(own_home):
    server.ensure(own_home)
    before = server.status(own_home)
    kill(before.worker_pid)
    until(lambda: server.status(own_home).worker_pid is None)
    server.ensure(own_home)
    after = server.status(own_home)
    assert after.pid == before.pid
    assert after.worker_pid not in (None, before.worker_pid)


def test_a_crashed_server_comes_back_with_its_data_and_a_new_worker(own_home):
    server.ensure(own_home)
    before = server.status(own_home)
    ask(own_home, "SET", "note", "kept")
    kill(before.pid)
    until(lambda: not server.is_running(own_home))
    assert layout(own_home).socket.is_socket()
    server.ensure(own_home)
    assert ask(own_home, "GET", "note") == b"kept"
    assert server.status(own_home).worker_pid not in (None, before.worker_pid)


@pytest.mark.parametrize("file", ["socket", "server_lock"])
def test_a_deleted_socket_or_lock_never_means_two_servers(own_home, file):
    server.ensure(own_home)
    ask(own_home, "SET", "note", "kept")
    before = server.status(own_home)
    getattr(layout(own_home), file).unlink()
    server.ensure(own_home)
    assert ask(own_home, "GET", "note") == b"kept"
    until(lambda: is_gone(before.pid))


def test_ensure_waits_out_a_long_load(own_home):
    server.ensure(own_home)
    ask(own_home, "EVAL", "for i = 1, 5000 do redis.call('SET', i, i) end", 0)
    server.stop(own_home)
    slow = own_home.parent / "slow-server"
    slow.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] || set -- "$@" --key-load-delay 400\n'
        f'exec "{server_binary()}" "$@"\n'
    )
    slow.chmod(0o700)
    layout(own_home).binary_record.write_text(str(slow))
    first = python("server.ensure(home)")
    until(lambda: server.is_running(own_home))
    server.ensure(own_home)
    assert ask(own_home, "DBSIZE") >= 5000
    assert first.communicate() == ("", "")


def test_a_frozen_server_is_an_error_and_can_be_stopped(own_home):
    server.ensure(own_home)
    frozen = server.status(own_home)
    os.kill(frozen.pid, signal.SIGSTOP)
    kill(frozen.worker_pid)
    until(lambda: server.status(own_home).worker_pid is None)
    began = time.monotonic()
    with pytest.raises(Unreachable, match="handsoff server stop"):
        server.ensure(own_home)
    assert time.monotonic() - began < 10
    assert server.status(own_home).pid == frozen.pid
    server.stop(own_home)
    assert not server.is_running(own_home)


@pytest.mark.parametrize("running", [False, True])
def test_denied_sockets_name_the_sandbox(own_home, monkeypatch, running):
    if running:
        server.ensure(own_home)
    with monkeypatch.context() as sandbox:
        sandbox.setattr(socket, "socket", denied(errno.EPERM))
        with pytest.raises(Unreachable, match="sandbox") as refusal:
            server.ensure(own_home)
    assert refusal.value.code == "sandboxed"
    assert server.is_running(own_home) == running


@pytest.mark.parametrize("number", [errno.EROFS, errno.EACCES])
def test_denied_writes_name_the_sandbox(own_home, monkeypatch, number):
    with monkeypatch.context() as sandbox:
        sandbox.setattr(Path, "mkdir", denied(number))
        with pytest.raises(Unreachable) as refusal:
            server.ensure(own_home)
    assert refusal.value.code == "sandboxed"
    assert str(own_home) in refusal.value.fix


def test_a_home_that_is_a_file_is_explained(own_home):
    own_home.write_text("")
    with pytest.raises(Unreachable, match="HANDSOFF_HOME"):
        server.ensure(own_home)


def denied(number):
    def call(*_, **__):
        raise OSError(number, os.strerror(number))

    return call
