"""Which valkey-server or redis-server a home runs, and installing one when there is none."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from handsoff.errors import Unreachable
from handsoff.local import daemon
from handsoff.local.layout import layout
from handsoff.local.paths import private_dir, write_private

_NAMES = ("valkey-server", "redis-server")
_OLDEST = 7
_PACKAGE = "valkey-server >=8"


def find_binary(home: Path) -> Path:
    """The server that last ran this home's store, else one on PATH, else our own."""
    for binary in _candidates(home):
        if _is_usable(binary):
            return binary
    return _own_binary(home)


def remember(home: Path, binary: Path) -> None:
    """Agents and terminals have different PATHs; a store should not change servers with them."""
    if binary != _remembered(home):
        write_private(layout(home).binary_record, os.fsencode(binary))


def _remembered(home: Path) -> Path | None:
    with suppress(FileNotFoundError):
        return Path(os.fsdecode(layout(home).binary_record.read_bytes()))
    return None


def _candidates(home: Path) -> Iterator[Path]:
    if remembered := _remembered(home):
        yield remembered
    for name in _NAMES:
        # A relative entry would run a program out of whatever repository we are in.
        for folder in filter(os.path.isabs, os.get_exec_path()):
            if found := shutil.which(name, path=folder):
                yield Path(found)


def _is_usable(binary: Path) -> bool:
    try:
        said = subprocess.run(
            [binary, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=False,
        ).stdout
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"\bv=(\d+)\.", said)
    return version is not None and int(version[1]) >= _OLDEST


def _own_binary(home: Path) -> Path:
    folder = private_dir(layout(home).home / "valkey")
    binary = folder / "env" / "bin" / "valkey-server"
    finished = folder / "installed"
    with daemon.turn(folder / "install.lock", patience=900):
        if finished.exists() and _is_usable(binary):
            return binary
        finished.unlink(missing_ok=True)
        print(
            f"handsoff: no valkey-server or redis-server {_OLDEST}.0+ is on PATH; "
            f"installing valkey-server from conda-forge into {folder}, once",
            file=sys.stderr,
            flush=True,
        )
        # In a process of its own: the caller may be inside an event loop, or about to fork.
        install = subprocess.run(
            [sys.executable, "-P", "-m", __name__, folder],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if install.returncode or not _is_usable(binary):
            cause = " ".join(install.stderr.split())[-300:] if install.returncode else ""
            raise Unreachable(
                "There is no server to run the relay, and one could not be installed.",
                f"installing valkey-server from conda-forge failed: {cause or 'it does not run'}",
                f"check the network and try again, or install Valkey or Redis {_OLDEST}.0+ with "
                "your package manager, or set HANDSOFF_URL to a server of yours",
                code="no_server",
            )
        write_private(finished, b"")
    return binary


async def _install(folder: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    prefix, cache = folder / "env", folder / "cache"
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        records = await solve(
            ["conda-forge"],
            [_PACKAGE],
            gateway=Gateway(cache_dir=cache / "index"),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(
            records, prefix, cache / "packages", execute_link_scripts=False, show_progress=False
        )
    finally:
        shutil.rmtree(cache, ignore_errors=True)


if __name__ == "__main__":
    import asyncio

    try:
        asyncio.run(asyncio.wait_for(_install(Path(sys.argv[1])), timeout=600))
    except Exception as error:
        print(str(error) or type(error).__name__, file=sys.stderr, flush=True)
        os._exit(1)
    # Rattler's threads may still call into Python while the interpreter shuts down.
    os._exit(0)
