"""Runs the installed `handsoff` command as a user would."""

import json
import os
import subprocess
from typing import NamedTuple

from tests.support.servers import BIN


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()

    @property
    def json(self):
        return json.loads(self.out)


class Cli:
    """`cli("save", "A-1", stdin=text)` must exit 0, or `code=`. `session=` names the session."""

    def __init__(self):
        self._started = []

    def start(self, *args, session=None, env=None, **options):
        variables = {**os.environ, **({"HANDSOFF_SESSION": session} if session else {})}
        variables = {name: v for name, v in (variables | (env or {})).items() if v is not None}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([BIN / "handsoff", *args], env=variables, **pipes | options)
        self._started.append(process)
        return process

    def finish(self, process, stdin="", code=0):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        out, err = process.communicate(data if process.stdin else None, timeout=120)
        ran = Ran(process.returncode, (out or b"").decode(), (err or b"").decode())
        assert "Traceback" not in ran.err, ran.err
        assert code is None or ran.code == code, ran
        return ran

    def __call__(self, *args, stdin="", code=0, **options):
        return self.finish(self.start(*args, **options), stdin, code)

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()
