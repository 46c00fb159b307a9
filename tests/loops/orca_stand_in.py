"""Answers `terminal create` and `terminal read` as Orca's CLI does, and records each call.

ORCA_STAND_IN=down has no runtime; `old` does not know --screen.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path


def answer(**fields):
    print(json.dumps({"id": "1", "ok": "result" in fields, "_meta": {"runtimeId": "r"}, **fields}))
    sys.exit("error" in fields)


with open("orca-calls", "a") as calls:
    print(json.dumps([Path(sys.argv[0]).name, *sys.argv[1:]]), file=calls)
parser = argparse.ArgumentParser()
parser.add_argument("--json", action="store_true", required=True)
parser.add_argument("group", choices=["terminal"])
parser.add_argument("act", choices=["create", "read"])
for flag in ("--worktree", "--title", "--command", "--terminal", "--limit"):
    parser.add_argument(flag)
parser.add_argument("--screen", action="store_true")
call, mode = parser.parse_args(), os.environ.get("ORCA_STAND_IN")

if mode == "down":
    answer(error={"code": "runtime_unavailable", "message": "Orca is not running"})
if mode == "old" and call.screen:
    answer(error={"code": "invalid_argument", "message": "unknown flag --screen"})
if call.act == "create":
    # A tab has neither the caller's environment nor its folder.
    env = {"PATH": "/usr/bin:/bin", "ORCA_TERMINAL_HANDLE": "term_2", "HANDSOFF_URL": "unix:///no"}
    with open("orca-screen", "w") as screen:
        tab = {"stdin": subprocess.DEVNULL, "stdout": screen, "stderr": screen}
        subprocess.Popen(["sh", "-c", call.command], env=env, cwd="/", **tab)
    answer(result={"terminal": {"handle": "term_2", "worktreeId": "w", "title": call.title}})
if call.terminal != "term_2":
    answer(error={"code": "terminal_handle_stale", "message": "no such terminal"})
tail = Path("orca-screen").read_text().splitlines()
read = {"handle": "term_2", "status": "running", "tail": tail, "truncated": False}
answer(result={"terminal": read | {"nextCursor": str(len(tail))}})
