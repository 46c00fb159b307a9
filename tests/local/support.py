import ctypes
import errno
import os
import platform
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import redis

import handsoff
from handsoff.local import daemon, server
from tests.support.waiting import is_gone, until


def kill(pid):
    os.kill(pid, 9)
    until(lambda: is_gone(pid))


def ask(home, *command):
    with redis.Redis.from_url(server.url(home), socket_timeout=10) as client:
        return client.execute_command(*command)


def python(code, **options):
    """Start `code` in a new process, with `server` imported and `home` set."""
    start = "from handsoff.local import paths, server; home = paths.home()\n"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-P", "-c", start + code], **pipes | options)


def confine():
    """Give up new privileges, as every unprivileged sandbox must first."""
    no_new_privileges = 38
    assert ctypes.CDLL(None).prctl(no_new_privileges, 1, 0, 0, 0) == 0


def deny_sockets():
    """Have the kernel refuse this process every new socket, as agents' sandboxes do."""
    socket_call = {"x86_64": 41, "aarch64": 198}[platform.machine()]
    steps = [
        (0x20, 0, 0, 0),  # Load the system call's number.
        (0x15, 0, 1, socket_call),  # Unless it is socket(), skip a step.
        (0x06, 0, 0, 0x50000 | errno.EPERM),  # Refuse.
        (0x06, 0, 0, 0x7FFF0000),  # Allow.
    ]
    rules = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(rules))
    confine()
    set_seccomp, by_filter = 22, 2
    assert ctypes.CDLL(None).prctl(set_seccomp, by_filter, program, 0, 0) == 0


def warm_pids(home):
    return [pid for lock in home.glob("warm/*.lock") if (pid := daemon.holder(lock))]


class Install:
    """A copy of the package in `folder`, with reporting_app.py for its CLI."""

    def __init__(self, folder, home):
        self.home = home
        package = shutil.copytree(Path(handsoff.__file__).parent, folder / "handsoff")
        # Made now, or the first import would look like an upgrade.
        for init in list(package.rglob("__init__.py")):
            init.with_name("__pycache__").mkdir(exist_ok=True)
        self.app = package / "cli" / "app.py"
        shutil.copy(Path(__file__).with_name("reporting_app.py"), self.app)
        self.command = [sys.executable, "-P", "-m", "handsoff"]
        os.environ["PYTHONPATH"] = str(folder)
        os.environ["HANDSOFF_WARM"] = "1"

    def start(self, *arguments, env=(), **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        env = os.environ | dict(env)
        return subprocess.Popen([*self.command, *arguments], env=env, **pipes | options)

    def run(self, *arguments, input=b"", **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(input if process.stdin else None, timeout=60)
        return process.returncode, out, err

    def where(self, *arguments, **options):
        """Whether a call runs warm or cold."""
        status, out, err = self.run(*arguments or ["where"], **options)
        assert (status, err) == (0, b"")
        return out.split()[0].decode()

    def begin(self, *arguments, **options):
        """Start a warm call that says where it is. Gives the launcher and the child's pid."""
        launcher = self.start(*arguments, **options)
        place, _, pid = launcher.stdout.readline().split()
        assert place == b"warm"
        return launcher, int(pid)
