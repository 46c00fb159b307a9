"""Stands for an agent's process: it starts what it is told to, so that all are its children.

Each line of its input is a call of one of the functions below, and gets a line in answer.
"""

import json
import subprocess
import sys

children = {}


def start(name, command, env, cwd):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    children[name] = subprocess.Popen(command, env=env, cwd=cwd, encoding="utf-8", **pipes)
    return children[name].pid


def send(name, text, close):
    children[name].stdin.write(text)
    children[name].stdin.flush()
    if close:
        children[name].stdin.close()


def read_line(name):
    return children[name].stdout.readline()


def finish(name):
    child = children.pop(name)
    out, err = child.stdout.read(), child.stderr.read()
    return child.wait(), out, err


for line in sys.stdin:
    function, *arguments = json.loads(line)
    print(json.dumps(globals()[function](*arguments)), flush=True)
