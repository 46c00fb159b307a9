"""A running `handsoff ui`, its stream of events, and a browser to look at it with."""

import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import httpx

from tests.support.servers import BIN, OUTER


class Dashboard:
    """`get` and `act` send the token, and insist on `status`."""

    def __init__(self, *args, env=None, command=("ui", "--no-open")):
        self.errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [BIN / "handsoff", *command, "--port", "0", *args],
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            text=True,
        )
        spoke = select.select([self.process.stdout], [], [], 150)[0]
        self.url = self.process.stdout.readline().strip() if spoke else ""
        assert self.url, self.stop()
        parts = urlsplit(self.url)
        self.origin, self.port = f"http://{parts.netloc}", parts.port
        self.token = (env or {}).get("HANDSOFF_UI_TOKEN") or parse_qs(parts.query)["token"][0]
        bearer = {"authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(base_url=self.origin, headers=bearer, timeout=60, trust_env=False)

    def get(self, page, status=200, /, **query):
        response = self.http.get(f"/api/{page}", params=query)
        assert response.status_code == status, response.text
        return response.json()

    def act(self, act, ref, status=200, /, **more):
        response = self.http.post("/api/act", json={"act": act, "ref": ref, **more})
        assert response.status_code == status, response.text
        return response.json()

    @contextmanager
    def frames(self, **query):
        with self.http.stream("GET", "/api/events", params=query) as response:
            yield Frames(response.iter_lines())

    def stop(self):
        """As by Ctrl-C. Returns what it wrote to standard error."""
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
        self.errors.seek(0)
        return self.errors.read()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        said = self.stop()
        self.http.close()
        self.process.stdout.close()
        self.errors.close()
        assert "Traceback" not in said, said


class Frames:
    """The feed is never silent, so a frame that does not come would otherwise be a hang."""

    def __init__(self, lines):
        self._lines = lines

    def __iter__(self):
        give_up_at = time.monotonic() + 90
        for line in self._lines:
            assert time.monotonic() < give_up_at, "the frame did not come"
            if line.startswith("event: "):
                yield line.removeprefix("event: "), json.loads(next(self._lines)[len("data: ") :])

    def next(self, kind, wanted=lambda data: True):
        return next(data for found, data in self if found == kind and wanted(data))


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium", path=OUTER.get("PATH"))
    assert program, "the browser tests need `chromium` on PATH"
    with tempfile.TemporaryDirectory(prefix="ho-") as home, sync_playwright() as playwright:
        env = {"HOME": home, "PATH": OUTER["PATH"], "LANG": "C.UTF-8"}
        browser = playwright.chromium.launch(executable_path=program, env=env)
        yield browser
        browser.close()
