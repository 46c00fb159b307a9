"""Stands in for the CLI in a copy of the package, and reports what a command can see."""

import atexit
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time

from handsoff.local import caller

VERSION = "first"
preloaded = False


def preload():
    global preloaded
    preloaded = True


def commands():
    return []


def main(argv):
    act, *rest = argv
    return ACTS.get(act, where)(*rest) or 0


def where(*_):
    print("warm" if preloaded else "cold", VERSION, os.getpid(), flush=True)


def look(*_):
    streams = sys.stdin, sys.stdout, sys.stderr
    seen = {
        "argv": sys.argv,
        "env": dict(os.environ),
        "child_env": repr(sorted(subprocess.check_output("env").splitlines())),
        "cwd": os.getcwd(),
        "umask": os.umask(0),
        "terminal": caller.terminal(),
        "parent": caller.parent_pid(),
        "zone": time.strftime("%z"),
        "temp": tempfile.gettempdir(),
        "nice": os.nice(0),
        "file_size": resource.getrlimit(resource.RLIMIT_FSIZE),
        "streams": [
            (s.name, s.mode, s.encoding, s.errors, s.isatty(), s.line_buffering, s.fileno())
            for s in streams
        ],
    }
    print(json.dumps([preloaded, seen]))


def echo(status):
    sys.stdout.buffer.write(sys.stdin.buffer.read())
    atexit.register(print, "no newline", end="", file=sys.stderr)
    return int(status)


def block(*handled):
    for name in handled:
        signal.signal(getattr(signal, name), lambda *_: sys.exit(42))
    where()
    print(sys.stdin.readline(), end="")


def write_then_block(path):
    with open(path, "a") as file:
        file.write("written\n")
    block()


def flood():
    where()
    try:
        while True:
            os.write(1, b"x" * 4096)
    except BrokenPipeError:
        return 141


def crash():
    raise RuntimeError(sys.stdin.read())


ACTS = {act.__name__: act for act in (look, echo, block, write_then_block, flood, crash)}
