"""The thinnest MCP client, so that what is timed is the server."""

import json
import subprocess
from contextlib import contextmanager

from tests.bench.rig import running

EMPTY_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("empty")
@server.tool(structured_output=False)
async def save(ref: str, baton: str) -> str:
    return "accepted"
server.run()
"""


@contextmanager
def connected(command, **options):
    """Yields `call(tool, **arguments)`, which returns the result's text."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with running(command, **pipes, **options) as server:

        def send(method, params, **id):
            message = {"jsonrpc": "2.0", "method": method, "params": params, **id}
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
            return id and json.loads(server.stdout.readline())["result"]

        def call(tool, **arguments):
            result = send("tools/call", {"name": tool, "arguments": arguments}, id=1)
            assert not result.get("isError"), result
            return result["content"][0]["text"]

        hello = {"capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        send("initialize", {"protocolVersion": "2025-06-18", **hello}, id=0)
        send("notifications/initialized", {})
        yield call
