"""The harness drives each real client, and keeps it in."""

import json
import sys

import pytest
import tomlkit

from tests.clients.harness.steps import fail, mcp, say, shell

pytestmark = pytest.mark.full

_ADDER = """
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("adder")

@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(a: int, b: int) -> str:
    return f"the sum is {a + b}"

server.run()
"""


@pytest.fixture(params=["claude", "codex"])
def client(request):
    return request.getfixturevalue(request.param)


def test_a_one_shot_client_runs_the_scripted_tools(client, model, scratch):
    adder = {"command": sys.executable, "args": ["-c", _ADDER]}
    if client.name == "claude":
        (scratch / ".mcp.json").write_text(json.dumps({"mcpServers": {"handsoff": adder}}))
    else:
        with (client.home / "config.toml").open("a") as settings:
            settings.write(tomlkit.dumps({"mcp_servers": {"handsoff": adder | {"required": True}}}))
    model.script(shell("echo $((6 * 7))x"), mcp("handsoff", "add", a=2, b=3), say("all done"))

    assert "all done" in client.run("go").out

    from_shell, *_, from_server = model.requests[-1].results
    assert "42x" in from_shell
    assert "the sum is 5" in from_server


def test_an_interactive_client_takes_a_prompt(client, model):
    model.script(shell("echo $((6 * 7))x"), say("all done"), when="count for me")
    pane = client.open()
    pane.submit("count for me")
    pane.shows("all done")
    assert "42x" in model.requests[-1].results[0]


def test_an_api_error_fails_the_client(client, model):
    model.script(fail(429))
    client.run("go", code=1)


def test_a_box_has_only_loopback_and_leaves_nothing_running(box):
    assert box.run("cat", "/proc/net/route").lines[1:] == []
    box.run("setsid", "--fork", "sleep", "600", stdout=None, stderr=None)
    left = box.processes()
    assert left
    box.close()
    assert not any(process.is_running() for process in left)
