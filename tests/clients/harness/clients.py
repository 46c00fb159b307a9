"""The pinned Claude Code and Codex, each set up in the scratch home to talk to the mock model."""

import json
import os
from pathlib import Path

import tomlkit

from tests.support.servers import REPOSITORY

_PACKAGES = REPOSITORY / ".tools" / "clients" / "node_modules"
_PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": "@openai/codex-linux-*/vendor/*/bin/codex",
}


def program(name):
    found = sorted(_PACKAGES.glob(_PROGRAMS[name]), key=lambda path: len(str(path)))
    assert found, f"{name} is not installed: run tests/clients/install.sh"
    return found[0]


class Client:
    name: str
    one_shot: tuple
    interactive: tuple
    ready: str
    """On the screen once the interactive client takes a prompt."""

    def __init__(self, box, tmux):
        self._box, self._tmux = box, tmux
        self.home = Path.home() / f".{self.name}"
        self.home.mkdir(exist_ok=True)

    def command(self, prompt, *flags):
        """The one-shot command line. With a prompt of None, it reads one on standard input."""
        return [self.name, *self.one_shot, *flags, *(["--", prompt] if prompt else [])]

    def start(self, prompt, *flags, **options):
        return self._box.start(*self.command(prompt, *flags), **options)

    def run(self, prompt, *flags, code=0, **options):
        return self._box.finish(self.start(prompt, *flags, **options), code)

    def open(self, *flags, **options):
        """The interactive client in tmux, idle at its prompt."""
        pane = self._tmux.open(self.name, *self.interactive, *flags, **options)
        pane.shows(self.ready)
        return pane


class Claude(Client):
    name = "claude"
    interactive = ("--permission-mode", "manual", "--allowedTools=Bash,mcp__handsoff")
    one_shot = ("-p", *interactive)
    ready = "for shortcuts"

    def configure(self, model_url):
        """Writes its files, and returns its variables."""
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"]},
            "projects": {os.getcwd(): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(state))
        switches = (
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
            "DISABLE_TELEMETRY",
            "DISABLE_AUTOUPDATER",
        )
        return dict.fromkeys(switches, "1") | {
            "CLAUDE_CONFIG_DIR": str(self.home),
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }


class Codex(Client):
    name = "codex"
    interactive = ("--no-daemon", "--dangerously-bypass-hook-trust")
    one_shot = ("exec", "--json", "--dangerously-bypass-hook-trust")
    ready = "mock-model"

    def configure(self, model_url):
        provider = {"name": "mock", "base_url": f"{model_url}/v1", "env_key": "MOCK_KEY"}
        provider |= {"wire_api": "responses", "request_max_retries": 0, "stream_max_retries": 0}
        settings = {
            "model": "mock-model",
            "model_provider": "mock",
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "feedback": {"enabled": False},
            "otel": {"metrics_exporter": "none"},
            "features": {"plugins": False, "apps": False, "daemon_updates": False},
            "model_providers": {"mock": provider},
            # The scratch home is under /tmp, which the sandbox would otherwise let it write.
            "sandbox_workspace_write": {"exclude_slash_tmp": True},
            "projects": {os.getcwd(): {"trust_level": "trusted"}},
        }
        (self.home / "config.toml").write_text(tomlkit.dumps(settings))
        return {"CODEX_HOME": str(self.home), "MOCK_KEY": "dummy"}
