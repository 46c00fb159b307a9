"""Bad input gets its exit code and a two-line message, and loses nothing."""

import socket
import subprocess
import threading
from contextlib import suppress

import pytest

from tests.support.batons import baton
from tests.support.servers import free_port, frozen

DEFAULT_TIMEOUT = {"HANDSOFF_TIMEOUT": None}


def code_of(ran):
    for_person, for_agent = ran.err.splitlines()
    assert for_person
    assert "; fix: " in for_agent
    assert ran.out == ""
    return for_agent.partition(":")[0]


@pytest.mark.parametrize(
    ("content", "exit_code", "code"),
    [
        (None, 2, "bad_usage"),
        (b"", 4, "format_refused"),
        (b"\x89PNG\r\n\x1a\n\x00\xff\xfe", 4, "format_refused"),
        (b"## Traps\nx\n## True now\ny\n", 4, "format_refused"),
        (baton("x" * 6001).encode(), 4, "size_refused"),
        (baton("\x1b[2Jgone").encode(), 4, "content_refused"),
    ],
    ids=["missing", "empty", "binary", "out of order", "too long", "control code"],
)
def test_a_bad_file(relay, cli, scratch, home, content, exit_code, code):
    relay(session="s").open("A-1", title="t")
    if content is not None:
        (scratch / "f.md").write_bytes(content)
    assert code_of(cli("save", "A-1", "--baton", "f.md", session="s", code=exit_code)) == code
    assert code_of(cli("lint", "f.md", code=exit_code)) == code
    assert relay().show("A-1").rev == 0
    assert not (home / "drafts").exists()


def test_endless_input_is_refused_without_being_read(server, cli, home):
    with subprocess.Popen(["yes", "a line"], stdout=subprocess.PIPE) as endless:
        ran = cli.finish(cli.start("save", "A-1", stdin=endless.stdout), code=4)
        endless.kill()
    assert code_of(ran) == "size_refused"
    assert code_of(cli("import", "/dev/zero", code=4)) == "size_refused"
    assert not (home / "drafts").exists()


@pytest.mark.parametrize(
    "args",
    [
        ("show", "two words"),
        ("show", "{tag}"),
        ("show", ""),
        ("show", "x" * 101),
        ("show", b"\xff"),
        ("status", "--as", "../up"),
        ("status", "-w", "a:b"),
        ("status", "--state", "sleeping"),
        ("open", "A-1", "--title", "t", "--lease", "30"),
        ("open", "A-1", "--title", "t", "--lease", "-5m"),
        ("open", "A-1", "--title", "t", "--lease", "9999999d"),
        ("open", "A-1", "--title", "t", "--ready", "--to", "x"),
        ("open", "A-1", "--title", "t", "--phase", "done"),
        ("open", "A-1", "--title", "t", "--priority", "9" * 30),
        ("open", "A-1"),
        ("wait", "--timeout", "nan"),
        ("watch", "--since", "yesterday"),
        ("baton", "A-1", "--rev", "9" * 30),
        ("save", "A-1", "--baton", "."),
        ("continue", "--take"),
        ("no-such-command",),
    ],
    ids=lambda args: " ".join(map(str, args))[:50],
)
def test_bad_usage(server, cli, args):
    assert code_of(cli(*args, code=2)) == "bad_usage"
    assert server.client.dbsize() == 0


def test_text_that_is_not_utf_8_in_a_flag(relay, cli):
    relay(session="s").open("A-1", title="t")
    for args in (("save", "A-1", "--next", b"caf\xe9"), ("note", "A-1", b"caf\xe9")):
        assert code_of(cli(*args, session="s", code=4)) == "format_refused"


def test_with_json_a_refusal_is_one_object_on_standard_output(server, cli):
    for args, exit_code in ((("show", "A-1"), 3), (("show", "--nonsense"), 2)):
        ran = cli(*args, "--json", code=exit_code)
        assert {"code", "message", "fix"} <= set(ran.json["error"])
        assert ran.err == ""


def test_a_configured_server_that_is_down_never_starts_an_empty_one(cli, home):
    url = {"HANDSOFF_URL": f"redis://me:hunter2@127.0.0.1:{free_port()}"}
    ran = cli("status", env=url, code=5)
    assert code_of(ran) == "unreachable"
    assert "hunter2" not in ran.err
    assert not cli("server", "status", "--json", code=None).json["running"]


def test_a_frozen_server(server, cli):
    cli("open", "A-1", "--title", "t")
    with frozen(server.process.pid):
        assert "does not answer" in cli("status", env=DEFAULT_TIMEOUT, code=5).err
        assert code_of(cli("save", "A-1", stdin=baton(), env=DEFAULT_TIMEOUT, code=6)) == "pending"
    assert cli("baton", "A-1").out == baton()


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (b"$32\r\n# Server\r\nredis_version:6.2.14\r\n\r\n", "server_too_old"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "unreachable"),
    ],
)
def test_a_server_that_is_too_old_or_is_not_redis(cli, answer, code):
    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as client:
                    while client.recv(4096):
                        client.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        url = {"HANDSOFF_URL": f"redis://127.0.0.1:{listener.getsockname()[1]}"}
        assert code_of(cli("status", env=url, code=5)) == code
        listener.shutdown(socket.SHUT_RDWR)


def test_a_bad_url_or_settings_file(cli, scratch, home):
    assert code_of(cli("status", env={"HANDSOFF_URL": "localhost:6379"}, code=2)) == "bad_usage"
    (scratch / ".handsoff.toml").write_text("workspace = billing\n")
    assert ".handsoff.toml" in cli("status", code=2).err
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text("handle = 7\n")
    assert "config.toml" in cli("status", "-w", "x", code=2).err
