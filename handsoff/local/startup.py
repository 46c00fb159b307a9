"""Starting and stopping the embedded server and its worker.

Processes are started and stopped only under the start lock. Nobody waits for the server while
holding it, so callers that meet a frozen server do not fail one after another.
"""

import os
import socket
import sys
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from handsoff.errors import Unreachable
from handsoff.local import binary, daemon, paths, repair
from handsoff.local.layout import SOCKET_NAME, Layout
from handsoff.local.server import SERVER_LOCK_VARIABLE

_SETTINGS = {
    "port": "0",
    # Relative to `dir`, so the home's depth does not matter.
    "unixsocket": SOCKET_NAME,
    "unixsocketperm": "600",
    "appendonly": "yes",
    "appendfsync": "always",
    # So that a torn file stops the server, and `repair` cuts it in the right place.
    "aof-load-truncated": "no",
    # Plain commands load in any Redis or Valkey; their snapshot formats have parted ways.
    "aof-use-rdb-preamble": "no",
    "save": "",
    "maxmemory-policy": "noeviction",
    # The slow log would keep the start of a baton in memory after a purge.
    "slowlog-log-slower-than": "-1",
}

# Seconds of silence after which a server counts as frozen.
_SILENCE = 1.2
_SILENCE_WHILE_LOADING = 15.0

_WORKER_PREFIXES = (
    "HANDSOFF_",
    "GH_",
    "GITHUB_TOKEN",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
)
_CALLER_VARIABLES = {
    f"HANDSOFF_{name}" for name in ("URL", "AS", "SESSION", "WORKSPACE", "REF", "LEG", "BATON")
}


def bring_up(files: Layout) -> None:
    paths.private_dir(files.folder)
    _link_shortcut(files)
    # Another try follows a repair, or a server that was stopped as we came.
    for _ in range(3):
        program = None
        if daemon.holder(files.server_lock) is None:
            program = binary.find_binary(files.home)
        with start_lock(files):
            _retire_unreachable_server(files)
            if daemon.holder(files.server_lock) is None:
                _start_server(files, program or binary.find_binary(files.home))
            pid = daemon.holder(files.server_lock)
        answered = _await_answer(files)
        with start_lock(files):
            now = daemon.holder(files.server_lock)
            if answered and now is not None and now == pid:
                mark_loaded(files, True)
                if daemon.holder(files.worker_lock) is None:
                    _start_worker(files)
                return
            if now is None:
                repair.cut_torn_tail(files.folder)
    raise Unreachable(
        "The embedded server does not start.",
        f"its log says: {_complaint(files.server_log)}",
        f"mend what {files.server_log} reports and run `handsoff server start`; "
        f"the data is in {files.data}, so copy that folder first",
    )


def take_down(files: Layout) -> None:
    with start_lock(files):
        daemon.stop(files.worker_lock, grace=2)
        stop_server(files)


def stop_server(files: Layout) -> None:
    """Call under the start lock. Force loses nothing: every accepted write is on disk."""
    daemon.stop(files.server_lock, grace=5)
    unlink_shortcut(files)


def start_lock(files: Layout) -> AbstractContextManager[None]:
    return daemon.turn(files.start_lock, patience=30)


def mark_loaded(files: Layout, loaded: bool) -> None:
    """While the mark is off, every caller goes through the start lock."""
    os.truncate(files.server_lock, int(loaded))


def unlink_shortcut(files: Layout) -> None:
    if files.shortcut:
        files.shortcut.unlink(missing_ok=True)


def _link_shortcut(files: Layout) -> None:
    if files.shortcut is None:
        return
    if files.shortcut.parent.is_symlink():
        files.shortcut.parent.unlink()
    paths.private_dir(files.shortcut.parent)
    with suppress(FileExistsError):
        files.shortcut.symlink_to(files.folder)


def _retire_unreachable_server(files: Layout) -> None:
    """Stop a server whose socket or lock file was deleted, so that two never share the data."""
    _link_shortcut(files)
    if daemon.holder(files.server_lock) is None:
        with suppress(FileNotFoundError, ConnectionError):
            _ask(files, b"SHUTDOWN", _SILENCE)
    elif _is_loaded(files) and not files.socket.exists():
        daemon.stop(files.server_lock, grace=5)


def _start_server(files: Layout, program: Path) -> None:
    # The last server's worker is about to leave, and must not be taken for this one's.
    daemon.stop(files.worker_lock, grace=0)
    binary.remember(files.home, program)
    command = [str(program), "--dir", str(files.folder)]
    for name, value in _SETTINGS.items():
        command += [f"--{name}", value]
    # The server refuses to start under a locale that is not installed.
    env = daemon.plain_environment() | {"LC_ALL": "C"}
    daemon.start(command, files.server_lock, files.server_log, env)


def _start_worker(files: Layout) -> None:
    env = daemon.plain_environment()
    for name, value in os.environ.items():
        wanted = name.startswith(_WORKER_PREFIXES) or name.lower().endswith("_proxy")
        if wanted and name not in _CALLER_VARIABLES:
            env[name] = value
    if files.home == paths.home():
        env["HANDSOFF_CONFIG"] = str(paths.config_file())
    env["HANDSOFF_HOME"] = str(files.home)
    # Handed over open, so the worker finds its server even if the home is gone before it is up.
    with files.server_lock.open("rb") as file:
        server_lock = daemon.spare_descriptor(file.fileno())
    try:
        env[SERVER_LOCK_VARIABLE] = str(server_lock)
        command = [sys.executable, "-P", "-m", "handsoff_workers", "--embedded"]
        daemon.start(command, files.worker_lock, files.worker_log, env, keep=[server_lock])
    finally:
        os.close(server_lock)


def _await_answer(files: Layout) -> bool:
    """Wait for as long as the server says that it is loading. False if it ended."""
    patience = _SILENCE if _is_loaded(files) else _SILENCE_WHILE_LOADING
    heard = time.monotonic()
    while daemon.holder(files.server_lock) is not None:
        try:
            reply = _ask(files, b"PING", patience)
        except (FileNotFoundError, ConnectionError):
            reply = b""
        if reply.startswith(b"-LOADING"):
            heard = time.monotonic()
        elif reply:
            return True
        elif time.monotonic() - heard > patience:
            raise _frozen(files)
        time.sleep(0.02 if reply else 0.003)
    return False


def _ask(files: Layout, command: bytes, patience: float) -> bytes:
    with socket.socket(socket.AF_UNIX) as link:
        link.settimeout(patience)
        try:
            link.connect(str(files.socket))
            link.sendall(command + b"\r\n")
            return link.recv(256)
        except (TimeoutError, BlockingIOError):
            raise _frozen(files) from None


def _is_loaded(files: Layout) -> bool:
    return files.server_lock.stat().st_size > 0


def _frozen(files: Layout) -> Unreachable:
    return Unreachable(
        "The embedded server is running but does not answer.",
        f"no reply on {files.socket}",
        "run `handsoff server stop`, then try again; nothing that was accepted is lost",
    )


def _complaint(log: Path) -> str:
    lines = log.read_text(errors="replace").strip().splitlines() or ["nothing"]
    # The server marks warnings with "#".
    warnings = [line.partition(" # ")[2] for line in lines[-3:] if " # " in line]
    return (warnings or lines)[-1][:300]
