"""The demo's throw-away home."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from handsoff.local import server


@contextmanager
def throw_away_home() -> Iterator[Path]:
    """For this process and its children. The user's settings, server and work are left alone."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="handsoff-demo-") as folder, chdir(folder):
        home = Path(folder) / "home"
        for name in before:
            if name.startswith("HANDSOFF_") and name != "HANDSOFF_TIMEOUT":
                del os.environ[name]
        # If the demo is killed outright, its relay stops by itself soon after.
        os.environ.update(HANDSOFF_HOME=str(home), HANDSOFF_IDLE_SECONDS="60")
        os.environ.update(HANDSOFF_DESKTOP="0")
        try:
            yield home
        finally:
            server.stop(home)
            os.environ.clear()
            os.environ.update(before)
