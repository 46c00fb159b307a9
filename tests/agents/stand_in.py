"""An agent client as its documentation describes it: hooks, shell and MCP, in a real process."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support.commands import Ran
from tests.support.servers import BIN

_GEMINI_NAMES = {
    "UserPromptSubmit": "BeforeAgent",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
}


class Answer(NamedTuple):
    text: str
    failed: bool


class StandIn:
    def __init__(self, client, env, id=None, cwd=None, launch=None):
        """`launch` is the name and the arguments that its process is seen to have."""
        self.client, self.id, self.cwd = client, id or str(uuid.uuid4()), str(cwd or Path.cwd())
        self.env = {name: value for name, value in (os.environ | env).items() if value is not None}
        program, arguments = Path(sys.executable).resolve(), ()
        if launch:
            name, *arguments = launch
            (Path.home() / name).symlink_to(program)
            program = Path.home() / name
        self.process = subprocess.Popen(
            [program, "-IS", Path(__file__).with_name("stand_in_process.py"), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=self.env,
            start_new_session=True,
        )
        self.server_pid = None
        self._numbers = count(1)
        self._started = []

    def _ask(self, *call):
        print(json.dumps(call), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def _start(self, name, command, env):
        pid = self._ask("start", name, command, self.env | env, self.cwd)
        with suppress(psutil.NoSuchProcess):
            self._started.append(psutil.Process(pid))
        return pid

    def finish(self, name):
        ran = Ran(*self._ask("finish", name))
        assert "Traceback" not in ran.err, ran.err
        return ran

    @property
    def shell_env(self):
        return {
            "claude": {"CLAUDE_CODE_SESSION_ID": self.id, "CLAUDE_PID": str(self.process.pid)},
            "codex": {"CODEX_THREAD_ID": self.id},
            "gemini": {"GEMINI_CLI": "1"},
        }[self.client]

    def shell(self, *arguments, stdin="", code=0, env=None, through=()):
        """Runs `handsoff` in its shell."""
        command = ["sh", "-c", '"$@"; exit $?', "sh", *through, str(BIN / "handsoff"), *arguments]
        self._start("shell", command, self.shell_env | (env or {}))
        self._ask("send", "shell", stdin, True)
        ran = self.finish("shell")
        assert ran.code == code, ran
        return ran

    def start_hook(self, name, event, *options, **fields):
        """Returns the hook's pid; `finish(name)` gives its result."""
        event = _GEMINI_NAMES.get(event, event) if self.client == "gemini" else event
        env = {"claude": self.shell_env, "codex": {}, "gemini": {"GEMINI_SESSION_ID": self.id}}
        pid = self._start(
            name, [str(BIN / "handsoff"), "hook", self.client, *options], env[self.client]
        )
        payload = {"session_id": self.id, "cwd": self.cwd, "hook_event_name": event} | fields
        self._ask("send", name, json.dumps(payload), True)
        return pid

    def hook(self, event, **fields):
        """What the hook printed, as JSON; None if nothing."""
        self.start_hook("hook", event, **fields)
        ran = self.finish("hook")
        assert (ran.code, ran.err) == (0, ""), ran
        self.last_output = ran.out
        return ran.json if ran.out else None

    def hears(self, event="PostToolUse", **fields):
        """The text that the hook gives the model."""
        answer = self.hook(event, **fields)
        if answer is None:
            return ""
        (said,) = answer.values()
        assert set(said) == {"hookEventName", "additionalContext"}
        return said["additionalContext"]

    def begin(self, source="startup"):
        return self.hears("SessionStart", source=source)

    def clear(self):
        if self.client != "codex":
            self.hook("SessionEnd", reason="clear")
        self.id = str(uuid.uuid4())
        return self.begin("clear")

    def start_server(self):
        env = {"claude": {"CLAUDE_CODE_SESSION_ID": self.id}, "codex": {}, "gemini": self.shell_env}
        command = [str(BIN / "handsoff"), "mcp", "--client", self.client]
        self.server_pid = self._start("mcp", command, env[self.client])
        about = {"name": self.client, "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}
        self.answer(self.request("initialize", hello))
        self.notify("notifications/initialized")

    def stop_server(self):
        self._ask("send", "mcp", "", True)
        self.server_pid = None
        return self.finish("mcp")

    def notify(self, method, **more):
        self._ask(
            "send", "mcp", json.dumps({"jsonrpc": "2.0", "method": method, **more}) + "\n", False
        )

    def request(self, method, params):
        self.notify(method, id=(number := next(self._numbers)), params=params)
        return number

    def answer(self, number):
        while (message := json.loads(self._ask("read_line", "mcp"))).get("id") != number:
            pass
        return message["result"]

    def start_call(self, tool, /, **arguments):
        if self.server_pid is None:
            self.start_server()
        meta = {"_meta": {"threadId": self.id}} if self.client == "codex" else {}
        return self.request("tools/call", {"name": tool, "arguments": arguments} | meta)

    def result(self, number):
        result = self.answer(number)
        return Answer(result["content"][0]["text"], result.get("isError", False))

    def call(self, tool, /, fails=False, **arguments):
        answer = self.result(self.start_call(tool, **arguments))
        assert answer.failed == fails, answer.text
        return answer.text

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        for process in self._started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.kill()
        self.process.stdin.close()
        self.process.stdout.close()
