"""Runs in the new terminal: reads a launch from its private file, deletes that, and becomes it."""

import json
import os
import signal
import sys

# How the names start of the variables that describe a terminal. The giver's do not hold here.
_OF_THE_TERMINAL = ("TERM", "COLORTERM", "TMUX", "ORCA_", "LINES", "COLUMNS", "OSC7577_")


def main(file: str) -> None:
    try:
        with open(file, encoding="utf-8") as opened:
            launch = json.load(opened)
        os.unlink(file)
    except FileNotFoundError:
        sys.exit("This successor was started already, or `handsoff pass` gave up on it.")
    env = {name: v for name, v in launch["env"].items() if not name.startswith(_OF_THE_TERMINAL)}
    env |= {name: v for name, v in os.environ.items() if name.startswith(_OF_THE_TERMINAL)}
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them
        signal.signal(number, signal.SIG_DFL)
    try:
        os.chdir(launch["folder"])
        os.execvpe(launch["words"][0], launch["words"], env | {"PWD": launch["folder"]})
    except OSError as error:
        sys.exit(f"The successor cannot be started: {error}")


if __name__ == "__main__":
    main(sys.argv[1])
