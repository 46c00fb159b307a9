"""Where handsoff keeps its files, and how it keeps them private."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedWriter
from pathlib import Path


def home() -> Path:
    """The folder for all local state. It may not exist yet."""
    if chosen := os.environ.get("HANDSOFF_HOME"):
        return Path(os.path.abspath(os.path.expanduser(chosen)))
    import platformdirs

    return platformdirs.user_data_path("handsoff").absolute()


def config_file() -> Path:
    """The user's settings. The file may not exist."""
    # The embedded worker is always given a home, and must still read its starter's settings.
    if chosen := os.environ.get("HANDSOFF_CONFIG"):
        return Path(chosen).absolute()
    if os.environ.get("HANDSOFF_HOME"):
        return home() / "config.toml"
    import platformdirs

    return platformdirs.user_config_path("handsoff").absolute() / "config.toml"


def private_dir(path: Path) -> Path:
    """Make `path`, and any missing folder above it, for this user alone."""
    _make_dir(path)
    found = path.stat()
    if found.st_uid != os.geteuid():
        raise PermissionError(errno.EACCES, "The folder belongs to another user", str(path))
    if found.st_mode & 0o777 != 0o700:
        path.chmod(0o700)
    return path


def write_private(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BufferedWriter]:
    """A file for this user alone, to take the place of `path`. A crash leaves the old or the new.

    It may also leave a `.*.partial` file beside it.
    """
    _make_dir(path.parent)
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    _sync_dir(path.parent)


def _make_dir(path: Path) -> None:
    if not path.is_dir():
        _make_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        _sync_dir(path.parent)


def _sync_dir(path: Path) -> None:
    """A new name is on disk only once its folder is."""
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
