import os
import socket

import pytest

from handsoff.errors import Unreachable
from handsoff.local import server
from handsoff.local.layout import layout
from tests.local.support import ask
from tests.support.servers import server_binary
from tests.support.waiting import until


def program(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o700)
    return folder / name


def test_old_broken_and_relative_programs_are_passed_over(own_home, tmp_path, monkeypatch):
    program(tmp_path / "here", "valkey-server", "echo Valkey server v=8.0.0")
    program(tmp_path / "old", "redis-server", "echo Redis server v=6.2.14")
    program(tmp_path / "old", "valkey-server", "exit 127")
    good = program(tmp_path / "good", "redis-server", "echo Redis server v=10.0.1")
    monkeypatch.chdir(tmp_path)
    os.environ["PATH"] = f"here:{tmp_path / 'old'}:{tmp_path / 'good'}"
    assert server.find_binary(own_home) == good


def test_a_home_keeps_its_server_while_that_exists(own_home, tmp_path):
    run = f'exec "{server_binary()}" "$@"'
    first = program(tmp_path / "first", "redis-server", run)
    second = program(tmp_path / "second", "valkey-server", run)
    os.environ["PATH"] = str(first.parent)
    server.ensure(own_home)
    ask(own_home, "SET", "note", "kept")
    server.stop(own_home)
    os.environ["PATH"] = str(second.parent)
    assert server.find_binary(own_home) == first
    first.unlink()
    server.ensure(own_home)
    assert server.find_binary(own_home) == second
    assert ask(own_home, "GET", "note") == b"kept"


def test_a_compacted_store_is_in_no_servers_own_format(own_home):
    server.ensure(own_home)
    ask(own_home, "SET", "note", "kept")
    ask(own_home, "BGREWRITEAOF")
    until(lambda: not ask(own_home, "INFO")["aof_rewrite_in_progress"])
    [base] = layout(own_home).data.glob("*.base.*")
    assert b"$3\r\nSET\r\n$4\r\nnote\r\n" in base.read_bytes()


def test_with_no_server_and_no_network_the_error_gives_the_ways_out(own_home, capfd):
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        os.environ.update(PATH="", HTTPS_PROXY=f"http://127.0.0.1:{nobody.getsockname()[1]}")
        with pytest.raises(Unreachable, match="HANDSOFF_URL") as refusal:
            server.ensure(own_home)
    assert refusal.value.code == "no_server"
    assert "installing valkey-server from conda-forge" in capfd.readouterr().err
