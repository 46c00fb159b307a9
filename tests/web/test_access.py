"""Who gets an answer from the dashboard, and how it starts and stops."""

import socket
import sys

import httpx
import psutil
import pytest

from tests.support.waiting import until

DATA = [
    *("/api/about", "/api/workspaces", "/api/events", "/api/closed", "/api/timeline"),
    *("/api/work?ref=A-1", "/api/revision?ref=A-1", "/api/changes?ref=A-1"),
    *("/api/search?words=invoices", "/metrics", "/"),
]
NOTE = {"act": "note", "ref": "A-1", "text": "Hello."}


@pytest.fixture
def stranger(dashboard, relay):
    relay().open("A-1", title="Export the invoices")
    with httpx.Client(base_url=dashboard.origin, trust_env=False, timeout=60) as client:
        yield client


def test_nothing_is_told_or_done_without_the_token(dashboard, stranger, relay):
    wrong = [{}, {"authorization": "Bearer wrong"}, {"cookie": f"token={dashboard.token}"}]
    for headers in [*wrong, {"authorization": "Bearer é".encode()}]:
        for path in DATA:
            response = stranger.get(path, headers=headers)
            assert response.status_code == 401, path
            assert "invoices" not in response.text and dashboard.token not in response.text
        assert stranger.post("/api/act", json=NOTE, headers=headers).status_code == 401
    # A form on another site can put anything in an address, but cannot set a header.
    assert stranger.post(f"/api/act?token={dashboard.token}", json=NOTE).status_code == 401
    assert [event.act for event in relay().log("A-1")] == ["open"]

    opened = stranger.get(dashboard.url)
    assert opened.status_code == 200 and "set-cookie" not in opened.headers
    assert stranger.get("/static/%2e%2e/server.py").status_code == 404


def test_a_foreign_host_or_origin_is_refused_even_with_the_token(dashboard, stranger, relay):
    for host in ("evil.example", "localhost.evil.example", "evil.example@localhost", "[", ""):
        for path in ("/", "/api/about", "/static/main.js", "/metrics"):
            response = dashboard.http.get(path, headers={"host": host})
            assert response.status_code == 403, (host, path)
            assert response.json()["error"]["code"] == "foreign_host"
    for origin in ("https://evil.example", "null", f"http://127.0.0.1:{dashboard.port + 1}"):
        response = dashboard.http.post("/api/act", json=NOTE, headers={"origin": origin})
        assert (response.status_code, response.json()["error"]["code"]) == (403, "foreign_origin")
    assert [event.act for event in relay().log("A-1")] == ["open"]

    for host in ("localhost:9000", f"[::1]:{dashboard.port}"):
        headers = {"host": host, "origin": f"http://{host}"}
        assert dashboard.http.post("/api/act", json=NOTE, headers=headers).status_code == 200


def test_it_listens_on_loopback_under_a_strict_policy(dashboard, stranger):
    links = psutil.Process(dashboard.process.pid).net_connections()
    assert [link.laddr.ip for link in links if link.status == "LISTEN"] == ["127.0.0.1"]
    for response in (stranger.get("/"), stranger.get(dashboard.url), stranger.get("/metrics")):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy


def test_a_deployment_has_a_name_and_a_token_that_is_never_printed(start_dashboard):
    token = "fixed-" * 4
    dashboard = start_dashboard("--allow-host", "Relay.Example", env={"HANDSOFF_UI_TOKEN": token})
    headers = {"host": "relay.example", "origin": "https://relay.example"}
    assert dashboard.http.get("/api/about", headers=headers).status_code == 200
    assert dashboard.http.get("/api/about", headers={"host": "other.example"}).status_code == 403
    assert token not in dashboard.url + dashboard.stop()


def test_the_browser_is_started_with_a_ticket_that_works_once(start_dashboard, scratch):
    browser = scratch / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nprint(sys.argv[1], file=open('url', 'w'))")
    browser.chmod(0o700)
    dashboard = start_dashboard(command=["ui"], env={"BROWSER": str(browser)})
    url = until(lambda: (scratch / "url").exists() and (scratch / "url").read_text().strip())
    assert dashboard.token not in url
    first = httpx.get(url, follow_redirects=True, trust_env=False, timeout=60)
    assert (first.status_code, str(first.url)) == (200, dashboard.url)
    assert httpx.get(url, trust_env=False, timeout=60).status_code == 401


def test_it_stops_cleanly_while_a_browser_listens(dashboard):
    with dashboard.frames() as frames:
        frames.next("board")
        said = dashboard.stop()
        list(frames)
    assert (dashboard.process.returncode, said.count("\n")) == (0, 1)


def test_what_keeps_it_from_starting_is_named(cli, server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in cli("ui", "--port", str(taken.getsockname()[1]), code=2).err
    assert "no scheme" in cli("ui", "--allow-host", "https://relay.example", code=2).err
    assert "16 to 256" in cli("ui", env={"HANDSOFF_UI_TOKEN": "short"}, code=2).err
    server.kill()
    down = cli("ui", "--port", "0", code=5)
    assert "out of reach" in down.err and not down.out
