"""A URL is understood or clearly refused, and its password goes to the server alone."""

import socket
import time
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handsoff import AsyncRelay, Relay
from handsoff.errors import Unreachable, UsageError
from handsoff.store.connection.connect import public_url
from tests.support.batons import baton
from tests.support.servers import free_port, running_worker
from tests.support.waiting import until

MARK = "qzqz"
AWKWARD = f"{MARK}@:/?#&=%+ [é]'\"\\{MARK}"


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("http://host", "not a redis://"),
        ("host:6379", "not a redis://"),
        ("redis://", "host or its port"),
        ("redis://host:99999", "host or its port"),
        ("redis://a..b", "host or its port"),
        ("redis://a,b", "several hosts"),
        ("redis://host/zero", "database number"),
        ("redis://host?db=x", "db takes a whole number"),
        ("redis://host?replicas=-1", "replicas takes a whole number"),
        ("redis://host?replicas=1&replicas=0", "once"),
        ("redis://host?decode_responses=true", "decode_responses is not an option"),
        ("redis://host?sentinel_password=x", "sentinel_password is not an option"),
        ("redis://host?ssl_ca_certs=/ca.pem", "does not ask for TLS"),
        ("rediss://host?ssl_ca_certs=/no/such.pem", "ssl_ca_certs names no file"),
        ("rediss://host?ssl_keyfile=/k.pem", "without ssl_certfile"),
        ("rediss://host?ssl_check_hostname=maybe", "true or false"),
        ("redis+sentinel://a,b", "primary's name"),
        ("redis+cluster://a,b/1", "only database 0"),
        ("unix://relative.sock", "not absolute"),
    ],
)
@pytest.mark.parametrize("kind", [Relay, AsyncRelay])
def test_a_bad_url_is_refused_with_its_cause(kind, url, said):
    with pytest.raises(UsageError, match=said):
        kind(url=url)


@given(
    st.lists(st.sampled_from([*"@:/?#&=%+,[] \t\n.1é℀", MARK, "password="]), max_size=8),
    st.sampled_from(
        [
            "redis://user:{}@host:6379/0",
            "rediss://:{}@[::1]",
            "redis+cluster://user:{}@a:1,b:2",
            "redis+sentinel://a,b/relay?sentinel_password={}",
            "unix://user:{}@/run/redis.sock",
            "unix:///run/redis.sock?password={}",
        ]
    ),
)
def test_no_part_of_an_unescaped_password_is_ever_shown(pieces, url):
    try:
        shown = public_url(url.format("".join(pieces) + MARK))
    except UsageError as error:
        shown = str(error)
    assert MARK not in shown


def test_a_lone_word_before_the_host_may_be_a_password():
    with pytest.raises(UsageError) as refusal:
        Relay(url=f"redis://{MARK}@host")
    assert MARK not in str(refusal.value)


def test_a_password_is_in_no_output_log_or_file(start_server, cli, scratch, monkeypatch, capfd):
    server = start_server(tcp=True)
    server.client.config_set("requirepass", AWKWARD)
    url = f"redis://:{quote(AWKWARD, safe='')}@127.0.0.1:{server.port}"
    wrong = url.replace(MARK, MARK * 2, 1)
    monkeypatch.setenv("HANDSOFF_URL", url)
    runs = [cli("open", "A-1", "--title", "t"), cli("server", "status"), cli("doctor", code=None)]
    runs.append(cli("status", "--json", env={"HANDSOFF_URL": wrong}, code=5))
    assert runs[-1].json["error"]["code"] == "login_refused"
    logs = []
    with running_worker(wrong):
        until(lambda: logs.append(capfd.readouterr().err) or "did not accept" in "".join(logs))
    server.kill()
    runs.append(cli("save", "A-1", stdin=baton(), code=6))
    runs += [cli("pending"), cli("pending", "--json"), cli("doctor", "--json", code=None)]

    files = [file.read_bytes() for file in scratch.parent.rglob("*") if file.is_file()]
    assert files
    assert MARK not in f"{runs} {logs} {files}"


def test_a_server_that_quotes_the_login_does_not_show_it(start_server, scratch):
    (scratch / "more.conf").write_text('rename-command AUTH ""')
    server = start_server(tcp=True, include=scratch / "more.conf")
    with (
        Relay(url=f"redis://:{MARK}@127.0.0.1:{server.port}") as relay,
        pytest.raises(Exception, match="unknown command") as failure,
    ):
        relay.status()
    assert MARK not in str(failure.value)


@pytest.mark.parametrize("url", ["redis+sentinel://{0},{1}/relay", "redis+cluster://{0},{1}"])
def test_servers_that_never_answered_get_no_patience(url):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hosts = f"127.0.0.1:{silent.getsockname()[1]}", f"127.0.0.1:{free_port()}"
        began = time.monotonic()
        with (
            Relay(url=url.format(*hosts), timeout=0.5, patience=120) as relay,
            pytest.raises(Unreachable, match="does not answer"),
        ):
            relay.status()
        assert time.monotonic() - began < 60


def test_a_refused_connection_inside_a_sandbox_blames_the_sandbox(monkeypatch):
    monkeypatch.setenv("SANDBOX_RUNTIME", "1")
    with (
        Relay(url=f"redis://127.0.0.1:{free_port()}") as relay,
        pytest.raises(Unreachable, match="sandboxed"),
    ):
        relay.status()
