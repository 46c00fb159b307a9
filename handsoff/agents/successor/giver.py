"""The agent that called `pass`, as it was started."""

import os
from contextlib import suppress
from typing import NamedTuple

import psutil

from handsoff.agents.runner.command_lines import CommandLine
from handsoff.client.who import surroundings


class Giver(NamedTuple):
    line: CommandLine
    env: dict[str, str]
    """Its own. That of its shell tool has pagers, editors and colours turned off."""
    folder: str


def find() -> Giver | None:
    """The nearest agent above this process. If a sandbox hides it, only its client is known."""
    clients = [key.partition(":")[0] for key in surroundings.visible()]
    if not clients:
        return None
    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            words = process.cmdline()
            line = CommandLine.read(words)
            if not line and str(process.pid) == os.environ.get("CLAUDE_PID"):
                # Run by a path that ends in its version, or as a script.
                line = CommandLine.read([*words[:1], "claude", *words[2:]])
                line = CommandLine("claude", ["claude"], line.arguments if line else words[1:])
            if line and line.client in clients:
                return Giver(line, process.environ(), process.cwd())
    return Giver(CommandLine(clients[0], clients[:1], []), dict(os.environ), os.getcwd())
