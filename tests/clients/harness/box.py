"""Network, mount and process namespaces of a test's own: no traffic leaves, no daemon survives."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil

from tests.support.commands import Ran
from tests.support.waiting import until

_IS_ROOT = os.geteuid() == 0


class Box:
    """Files are shared with the test, so a server's Unix socket is reached from both sides."""

    def __init__(self):
        self._started = []
        self._line, theirs = socket.socketpair()
        namespaces = ["-n", "-m", "-p", "-f", "--kill-child", "--mount-proc"]
        with theirs:
            self._unshare = subprocess.Popen(
                [
                    *("unshare", *([] if _IS_ROOT else ["-r"]), *namespaces),
                    *(sys.executable, "-I", Path(__file__).with_name("init.py")),
                ],
                stdin=theirs,
                env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
            )
        _, descriptors, _, _ = socket.recv_fds(self._line, 1, 1)
        assert descriptors, "these tests need unshare, ip and the right to make namespaces"
        self.listener = socket.socket(fileno=descriptors[0])
        self._init = psutil.Process(self._unshare.pid).children()[0]

    def start(self, *command, env=None, cwd=None, **options):
        """A Popen, in the test's environment plus `env` (where None unsets). Its input is empty."""
        enter = ["nsenter", "-t", str(self._init.pid), "-n", "-m", "-p"]
        enter += [] if _IS_ROOT else ["-U", "--preserve-credentials"]
        # With nsenter's own --wd, the folder would lie outside the box's mounts and have no path.
        enter += ["env", "-C", cwd or Path.cwd()]
        variables = {
            name: str(v) for name, v in (os.environ | (env or {})).items() if v is not None
        }
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([*enter, *command], env=variables, **pipes | options)
        self._started.append(process)
        return process

    def finish(self, process, code=0):
        out, err = process.communicate(timeout=150)
        ran = Ran(process.returncode, (out or b"").decode(), (err or b"").decode())
        assert code is None or ran.code == code, ran
        return ran

    def run(self, *command, code=0, **options):
        return self.finish(self.start(*command, **options), code)

    def inner(self, process):
        """The command itself, to send signals to: what `start` returns is only its doorway."""
        return until(psutil.Process(process.pid).children)[0]

    def processes(self, name=None):
        """What runs in the box now, as psutil processes. The warm process is no session's own."""
        ours = os.readlink(f"/proc/{self._init.pid}/ns/pid")
        found = []
        for process in psutil.process_iter():
            try:
                if (
                    os.readlink(f"/proc/{process.pid}/ns/pid") == ours
                    and process != self._init
                    and process.status() != psutil.STATUS_ZOMBIE
                    and not any("handsoff.local.warm" in word for word in process.cmdline())
                    and name in (None, process.name())
                ):
                    found.append(process)
            except (OSError, psutil.Error):
                continue
        return found

    def close(self):
        self._line.close()
        for process in self._started:
            process.kill()
            process.wait()
        self._unshare.wait()
        self.listener.close()
