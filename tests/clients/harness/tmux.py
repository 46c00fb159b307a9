"""A tmux server inside a box, for programs that need a terminal."""

import os
import shlex

from tests.support.waiting import until


class Tmux:
    """TMUX_TMPDIR is in the scratch folder, so a plain `tmux` in the box reaches this one too."""

    def __init__(self, box):
        self._box = box

    def __call__(self, *arguments, **options):
        return self._box.run("tmux", "-u", "-f", os.devnull, *arguments, **options).out

    def open(self, *command, env=None, cwd=None):
        """A new session that runs `command`. Its screen stays when the command ends."""
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        line = "exec " + shlex.join(["env", *variables, *map(str, command)])
        pane = self(
            *("start-server", ";", "set", "-g", "remain-on-exit", "on", ";"),
            *("new-session", "-d", "-x", "160", "-y", "50", "-P", "-F", "#{pane_id}"),
            *("-c", cwd or os.getcwd(), "sh", "-c", line),
        )
        return Pane(self, pane.strip())

    def panes(self):
        return [Pane(self, one) for one in self("list-panes", "-a", "-F", "#{pane_id}").split()]


class Pane:
    def __init__(self, tmux, name):
        self._tmux, self.name = tmux, name

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J", "-S", "-200", "-t", self.name)

    @property
    def has_ended(self):
        return self._tmux("display", "-p", "-t", self.name, "#{pane_dead}").strip() == "1"

    def shows(self, text, seconds=90):
        try:
            until(lambda: text in self.screen, seconds)
        except AssertionError:
            raise AssertionError(f"no {text!r} on this screen:\n{self.screen}") from None

    def press(self, *keys):
        """Keys by their tmux names: Enter, Escape, C-c."""
        self._tmux("send-keys", "-t", self.name, *keys)

    def submit(self, text):
        """Enters one short line. It is pasted: the clients take quick typing for a paste anyway."""
        before = self.screen.count(text)
        self._tmux("set-buffer", "--", text, ";", "paste-buffer", "-p", "-d", "-t", self.name)
        until(lambda: self.screen.count(text) > before)
        self.press("Enter")
