"""The embedded relay's files under a home."""

import os
from functools import lru_cache
from pathlib import Path

SOCKET_NAME = "relay.sock"
# macOS allows 104 bytes and Linux 108, with the closing NUL.
_LONGEST_SOCKET_PATH = 103


class Layout:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / "server"
        self.data = self.folder / "appendonlydir"
        self.binary_record = self.folder / "binary"
        self.start_lock = self.folder / "start.lock"
        self.server_lock = self.folder / "server.lock"
        """Empty until the server that holds it has loaded its data."""
        self.server_log = self.folder / "server.log"
        self.worker_lock = self.folder / "worker.lock"
        self.worker_log = self.folder / "worker.log"
        self.warm = home / "warm"
        self.socket = self.folder / SOCKET_NAME
        self.shortcut: Path | None = None
        """A link to `folder`, through which the socket of a deep home is reached."""
        if not _can_name_a_socket(self.socket):
            from hashlib import sha256

            name = sha256(os.fsencode(home)).hexdigest()[:32]
            # Not TMPDIR, on which two processes may disagree.
            self.shortcut = Path(f"/tmp/handsoff-{os.geteuid()}", name)
            self.socket = self.shortcut / SOCKET_NAME


@lru_cache(maxsize=16)
def _layout(home: Path) -> Layout:
    return Layout(home)


def layout(home: Path) -> Layout:
    return _layout(home.absolute())


def _can_name_a_socket(path: Path) -> bool:
    # Bytes that are not UTF-8 are not printable, and would not survive a URL.
    return str(path).isprintable() and len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH
