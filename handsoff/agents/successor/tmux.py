"""A successor in tmux: in a new window beside the giver's, or else in a session of its own."""

import os

from handsoff.agents.runner import environment
from handsoff.agents.runner.process_tree import OUTLIVES
from handsoff.agents.successor.terminal import TerminalFailed, ask, require


def is_around() -> bool:
    return bool(os.environ.get("TMUX"))


class Tmux:
    def __init__(self, env: dict[str, str]) -> None:
        """`env` is the successor's. A server that starts now hands it to every later window."""
        require("tmux", "tmux")
        shared = environment.inheritable(env).items()
        self._env = {name: v for name, v in shared if not name.startswith(("HANDSOFF_", "TMUX"))}
        self._env |= {name: v for name, v in os.environ.items() if name.startswith("TMUX")}
        self._env[OUTLIVES] = "1"
        self._pane = ""
        self.place = "tmux"

    def _tmux(self, *arguments: str) -> str:
        answer = ask(["tmux", *arguments], self._env)
        if answer.returncode:
            raise TerminalFailed(f"tmux said: {answer.stderr.strip()}")
        return answer.stdout

    def open(self, title: str, command: list[str]) -> None:
        new = ("new-window",) if is_around() else ("new-session", "-x", "120", "-y", "40")
        # `cat` holds the place, so that the screen is kept even of a command that ends at once.
        made = self._tmux(*new, "-d", "-n", title, "-P", "-F", "#{pane_id}", "cat", "-")
        self._pane = pane = made.strip()
        self._tmux("set-option", "-w", "-t", pane, "remain-on-exit", "on")
        self._tmux("respawn-pane", "-k", "-t", pane, *command)
        go_there = "select-window" if is_around() else "attach"
        self.place = f"tmux window {title} (`tmux {go_there} -t {pane}`)"

    def screen(self) -> str:
        return self._tmux("capture-pane", "-p", "-J", "-S", "-20", "-t", self._pane)

    def has_failed(self) -> bool:
        facts = self._tmux("list-panes", "-t", self._pane, "-F", "#{pane_dead}:#{pane_dead_status}")
        # After a clean exit, something that it started may still catch the work.
        return facts.startswith("1:") and facts.strip() != "1:0"

    def settle(self) -> None:
        self._tmux("set-option", "-u", "-w", "-t", self._pane, "remain-on-exit")
