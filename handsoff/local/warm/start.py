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
    with socket.socket(socket.AF_UNIX) as listener:
        folder = paths.private_dir(layout(paths.home()).warm)
        name = launcher.name_of(launcher.identity())
        lock = folder / f"{name}.lock"
        with daemon.turn(folder / "start", patience=0):
            if daemon.holder(lock) is not None:
                return
            # Bound here, so that the very next command waits for it rather than go cold.
            lock.with_suffix(".sock").unlink(missing_ok=True)
            place = os.open(folder, os.O_PATH)
            try:
                listener.bind(f"/proc/self/fd/{place}/{name}.sock")
            finally:
                os.close(place)
            listener.listen(1024)
            command = [sys.executable, "-P", f"-Xutf8={sys.flags.utf8_mode}"]
            command += ["-m", "handsoff.local.warm.pool", str(lock), str(listener.fileno())]
            daemon.start(command, lock, folder / "warm.log", _environment(), [listener.fileno()])


def _environment() -> dict[str, str]:
    names = ["HOME", "PATH", "HANDSOFF_IDLE_SECONDS", *map(os.fsdecode, launcher.start_variables())]
    return {name: os.environ[name] for name in names if name in os.environ}
