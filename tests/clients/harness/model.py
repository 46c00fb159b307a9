"""A scripted model that speaks Claude Code's and Codex's APIs, and records what reaches it."""

import json
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

from tests.clients.harness import wire
from tests.clients.harness.steps import Call, Fail, say, shell
from tests.support.waiting import until


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


class Request(NamedTuple):
    client: str
    body: dict

    @property
    def messages(self):
        return self.body.get("messages") or self.body.get("input") or []

    @property
    def text(self):
        """The whole conversation: prompts, hooks' context, tool calls and their results."""
        return "\n".join(_strings(self.messages))

    @property
    def results(self):
        """The text of each tool result so far, oldest first."""
        return ["\n".join(_strings(result)) for result in wire.results(self.client, self.messages)]


class Script:
    def __init__(self, steps, when, client):
        self.steps, self.when, self.client = deque(steps), when, client

    def suits(self, request):
        return self.steps and self.client in (None, request.client) and self.when in request.text

    def next_step(self, request):
        # Codex starts a turn while its MCP servers are still starting. A real model would call
        # only the tools that it is offered.
        step, offered = self.steps[0], [tool.get("name") for tool in request.body["tools"]]
        is_early = isinstance(step, Call) and step.server and f"mcp__{step.server}" not in offered
        return shell("sleep 1") if is_early and request.client == "codex" else self.steps.popleft()

    def wait(self, seconds=90):
        """Until the last step has been asked for."""
        until(lambda: not self.steps, seconds)


class Model:
    """Serves on `listener`. Only a request that offers tools is a turn, and takes a step."""

    def __init__(self, listener):
        self.requests = []
        """Every turn's request, oldest first."""
        self.errors = []
        self.closing = threading.Event()
        self._scripts = []
        self._lock = threading.Lock()
        self._ids = count(1)
        self._server = ThreadingHTTPServer(listener.getsockname(), _Handler, False)
        self._server.socket.close()
        self._server.socket, self._server.model = listener, self
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def script(self, *steps, when="", client=None):
        """One step a turn, for conversations that contain `when`. With none left, it says "ok".

        A step may be a function of the Request that returns a step. It may block.
        """
        self._scripts.append(script := Script(steps, when, client))
        return script

    def saw(self, text, client=None, seconds=90):
        """Waits for the first request that contains `text`, and returns it."""

        def found():
            ours = (one for one in self.requests if client in (None, one.client))
            return next((one for one in ours if text in one.text), None)

        return until(found, seconds)

    def hang(self, _request):
        """A step that is never answered, so that the agent stays in its turn."""
        self.closing.wait()
        return say("ok")

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _step(self, request):
        if not request.body.get("tools"):
            return say("ok")
        with self._lock:
            self.requests.append(request)
            script = next((one for one in self._scripts if one.suits(request)), None)
            step = script.next_step(request) if script else say("ok")
        try:
            return step(request) if callable(step) else step
        except Exception as error:
            self.errors.append(error)
            return Fail(400)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        client = wire.CLIENT_AT.get(self.path.partition("?")[0])
        model = self.server.model
        step = model._step(Request(client, body)) if client else Fail(404)
        if isinstance(step, Fail):
            error = {"type": "error", "error": {"type": "api_error", "message": "scripted"}}
            self._send(step.status, "application/json", json.dumps(error))
        else:
            self._send(200, "text/event-stream", wire.stream(client, step, next(model._ids)))

    def _send(self, status, kind, text):
        with suppress(ConnectionError):  # the test may have killed the client
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
