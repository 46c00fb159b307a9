"""A warm process serves only its own user, sandbox and installed code."""

import os
import re
import site
import sys
from pathlib import Path

import handsoff

_PRIVILEGES = re.compile(rb"\n(?:Uid|Gid|Groups|Cap...|NoNewPrivs|Seccomp\w*):[^\n]*")
_PLACES = ("root", "ns/mnt", "ns/net", "ns/pid", "ns/user", "ns/uts")


def sandbox_of(pid: int) -> list[object]:
    """Who a process is, and what it can see and do, as the kernel tells it."""
    found: list[object] = [os.readlink(f"/proc/{pid}/{place}") for place in _PLACES]
    found += _PRIVILEGES.findall(_read(f"/proc/{pid}/status"))
    try:
        return [*found, _read(f"/proc/{pid}/attr/current")]
    except OSError:
        return found  # No security module labels processes here.


def is_confined() -> bool:
    """Landlock and seccomp rules cannot be compared, but setting them takes this flag."""
    return b"\nNoNewPrivs:\t0" not in _read("/proc/self/status")


class InstalledCode:
    """Notices an edit to handsoff, and any package being installed, upgraded or removed."""

    def __init__(self) -> None:
        package = Path(handsoff.__file__).parent
        paths = [str(path) for path in package.rglob("*") if "__pycache__" not in path.parts]
        paths += [str(package), sys.executable, *site.getsitepackages(), site.getusersitepackages()]
        self._paths = [os.fsencode(path) for path in paths if os.path.exists(path)]
        self._stamp = self._stamp_now()

    def has_changed(self) -> bool:
        return self._stamp_now() != self._stamp

    def _stamp_now(self) -> list[int] | None:
        try:
            return [os.stat(path).st_mtime_ns for path in self._paths]
        except OSError:
            return None


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
