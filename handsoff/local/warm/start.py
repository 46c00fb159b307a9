"""Starting a warm process for the calls that come after a cold one."""

import os
import socket
import sys
from contextlib import suppress

from handsoff.local import daemon, launcher, paths
from handsoff.local.layout import layout
from handsoff.local.warm import guards


def start() -> None:
    """Never fails and never prints: without a warm process, commands are only slower."""
    with suppress(OSError):
        home = paths.home()
        # A command that had no use for a relay, such as `template`, leaves nothing behind.
        if (home.is_dir() or "redis" in sys.modules) and not guards.is_confined():
            _start()


def _start() -> None:
    # Where sockets are denied this raises, before anything is made.
    socket.socket(socket.AF_UNIX).close()
    folder = paths.private_dir(layout(paths.home()).warm)
    lock = folder / f"{launcher.name_of(launcher.identity())}.lock"
    address = lock.with_suffix(".sock")
    with daemon.turn(folder / "start", patience=0):
        if daemon.holder(lock) is None:
            address.unlink(missing_ok=True)
            command = [sys.executable, "-P", f"-Xutf8={sys.flags.utf8_mode}"]
            command += ["-m", "handsoff.local.warm.pool", str(lock)]
            daemon.start(command, lock, folder / "warm.log", _environment())
    if os.environ.get("HANDSOFF_WARM") == "1":
        # Asked for by name, as by a test or a benchmark: the very next call must be warm.
        daemon.within(30, lambda: address.exists() or daemon.holder(lock) is None)


def _environment() -> dict[str, str]:
    names = ["HOME", "PATH", "HANDSOFF_IDLE_SECONDS", *map(os.fsdecode, launcher.start_variables())]
    return {name: os.environ[name] for name in names if name in os.environ}
