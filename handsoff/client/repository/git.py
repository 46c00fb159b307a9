"""Asks git about a repository, under a time limit, without running anything that it names."""

import os
import subprocess
import time

from handsoff.client.repository.layout import Repository

# Hooks and the MCP server call this from outside the agent's sandbox, and a repository's own
# configuration can name programs for `git status` to run.
_INERT = ("core.fsmonitor=false", "protocol.allow=never", "log.showSignature=false")
_MAY_NAME_FILTERS = (b"filter", b"include", b"worktreeconfig")


class Git:
    def __init__(self, repository: Repository, seconds: float) -> None:
        self._repository = repository
        self._stop_at = time.monotonic() + seconds
        self._settings = [setting.partition("=")[::2] for setting in _INERT]

    def ask(self, *args: str, at_least: float = 0) -> str | None:
        """The command's output, or None if it failed or the time ran out."""
        # A caller inside a git hook has GIT_DIR and the like set for another repository.
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_CONFIG_COUNT": str(len(self._settings))}
        for number, (name, value) in enumerate(self._settings):
            env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
        try:
            ran = subprocess.run(
                ["git", *args],
                cwd=self._repository.root,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=max(at_least, self._stop_at - time.monotonic()),
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        return None if ran.returncode else os.fsdecode(ran.stdout)

    def status(self) -> str | None:
        if not self._turn_off_filters():
            return None
        form = ("--porcelain=v2", "-z", "--branch", "--show-stash", "--no-renames")
        return self.ask("status", *form, "--untracked-files=normal", "--ignore-submodules=dirty")

    def _turn_off_filters(self) -> bool:
        try:
            config = (self._repository.common / "config").read_bytes().lower()
        except OSError:
            return False
        if not any(word in config for word in _MAY_NAME_FILTERS):
            return True
        listed = self.ask("config", "--list", "--name-only", "--show-scope", "-z")
        fields = (listed or "").split("\0")
        for scope, name in zip(fields[::2], fields[1::2], strict=False):
            if scope in ("local", "worktree") and name.startswith("filter."):
                self._settings.append((name, "false" if name.endswith(".required") else ""))
        return listed is not None
