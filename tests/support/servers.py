"""Real servers and workers that a test owns, and may kill, freeze and start again."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import redis

from handsoff.local.server import find_binary
from tests.support.waiting import until

REPOSITORY = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
OUTER = dict(os.environ)
"""The environment that the suite was started in. Tests themselves get an emptied one."""


@cache
def server_binary():
    """HANDSOFF_TEST_SERVER, else one on PATH, else one installed once under .tools."""
    return Path(OUTER.get("HANDSOFF_TEST_SERVER") or find_binary(REPOSITORY / ".tools" / "server"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """Listens on a Unix socket, or with `tcp` on a loopback port. Options are the server's own."""

    def __init__(self, *, tcp=False, **options):
        self.folder = Path(tempfile.mkdtemp(prefix="ho-"))
        self.socket = self.folder / "s"
        self.port = free_port() if tcp else 0
        self.url = f"redis://127.0.0.1:{self.port}" if tcp else f"unix://{self.socket}"
        self.options = {"appendonly": "yes", "appendfsync": "always", "save": ""} | options
        self.client = redis.Redis(unix_socket_path=str(self.socket), socket_timeout=30)
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def start(self):
        place = {"dir": self.folder, "unixsocket": self.socket, "port": self.port}
        place |= {"bind": "127.0.0.1", "logfile": self.folder / "log"}
        options = [
            word
            for name, value in (place | self.options).items()
            for word in (f"--{name.replace('_', '-')}", str(value))
        ]
        self.process = subprocess.Popen([server_binary(), *options], stdin=subprocess.DEVNULL)
        until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def close(self):
        self.kill()
        self.client.close()
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def frozen(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


@contextmanager
def running_worker(url, **env):
    process = subprocess.Popen(
        [BIN / "handsoff-worker"], env={**os.environ, "HANDSOFF_URL": url, **env}
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
