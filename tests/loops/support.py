"""Commands that tell the test where they are, through files in the working folder."""

from pathlib import Path

import psutil

from tests.support import waiting

STAY = (
    "echo $$ > $HANDSOFF_REF.pid; "
    "until [ -e $HANDSOFF_REF.go ]; do [ -e $HANDSOFF_REF.pid ] || exit; sleep 0.05; done"
)
"""Runs until the test calls `let_go`, or its folder is gone."""

BROOD = (
    "sleep 600 & echo $! > child.pid; "
    "setsid sleep 600 & echo $! > apart.pid; "
    "env -i /usr/bin/setsid --fork /bin/sh -c 'echo $$ > orphan.pid; exec sleep 600'; "
)
"""Starts a child, one in a session of its own, and an orphan that has lost its environment."""

FINISH = "handsoff done $HANDSOFF_REF --evidence 'It ran.' > /dev/null"

HASTY = {"HANDSOFF_TIMEOUT": "1"}
"""For a command that must notice an outage soon."""


def sh(script):
    return ("--", "sh", "-c", script)


def written(name):
    file = Path(name)
    return waiting.until(
        lambda: file.exists() and file.read_text().endswith("\n") and file.read_text()
    )


def process(name):
    return psutil.Process(int(written(f"{name}.pid")))


def brood():
    return [process(name) for name in ("child", "apart", "orphan")]


def let_go(ref):
    Path(f"{ref}.go").touch()


def is_gone(*processes):
    return all(waiting.is_gone(one.pid) for one in processes)
