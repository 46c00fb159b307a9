"""Where each client keeps its settings, and what handsoff puts there."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

from handsoff.agents import CLIENTS
from handsoff.client.repository.layout import find_repository
from handsoff.errors import UsageError

# Codex gives an MCP server almost none of its environment unless it is asked to.
FORWARDED = (
    *(f"HANDSOFF_{name}" for name in ("URL", "HOME", "CONFIG", "TIMEOUT", "IDLE_SECONDS")),
    *(f"HANDSOFF_{name}" for name in ("WORKSPACE", "AS", "SESSION", "REF", "SUPERVISED", "LOOP")),
    *("XDG_DATA_HOME", "XDG_CONFIG_HOME"),
)

_HOOK_SECONDS = 10
_WAKER_SECONDS = 14 * 24 * 3600
_LONGEST_WAIT_SECONDS = 3600

Handler = dict[str, Any]


class Installation(NamedTuple):
    client: str
    project: Path | None
    """None if it is for all of the user's projects."""
    hooks_file: Path
    hooks: dict[str, list[Handler]]
    server_file: Path
    server_table: str
    server: dict[str, Any]
    skill_file: Path
    to_approve: list[str]

    @property
    def command(self) -> str:
        return f"handsoff setup {self.client}" + ("" if self.project else " --user")


def program() -> str:
    """How a client should call us: by name if any shell finds us so, as suits a shared file."""
    ours = Path(sys.executable).with_name("handsoff")
    if not ours.exists():
        ours = Path(sys.argv[0]).absolute()
    found = shutil.which("handsoff")
    if not found:
        return str(ours) if ours.name == "handsoff" else "handsoff"
    # A virtual environment is on PATH only in the shells that activated it.
    only_here = sys.prefix != sys.base_prefix and Path(found).parent == ours.parent
    is_another = ours.name == "handsoff" and not os.path.samefile(found, ours)
    return str(ours) if only_here or is_another else "handsoff"


def _hook(client: str, *more: str, timeout: int) -> Handler:
    command = shlex.join([program(), "hook", client, *more])
    return {"type": "command", "command": command, "timeout": timeout}


def _server(client: str) -> dict[str, Any]:
    return {"command": program(), "args": ["mcp", "--client", client]}


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _claude(project: Path | None) -> Installation:
    folder = (
        project / ".claude" if project else _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    )
    hook = _hook("claude", timeout=_HOOK_SECONDS)
    waker = _hook("claude", "--wake", timeout=_WAKER_SECONDS) | {"asyncRewake": True}
    quick = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "SessionEnd")
    trust = [
        "Trust this folder when Claude Code asks.",
        'Answer "Use this MCP server" for `handsoff`, which keeps the leases. Its default is no.',
    ]
    return Installation(
        "claude",
        project,
        folder / "settings.json",
        {"SessionStart": [hook, waker], "Stop": [hook, waker]} | {name: [hook] for name in quick},
        project / ".mcp.json"
        if project
        else _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json",
        "mcpServers",
        _server("claude"),
        folder / "skills/handsoff/SKILL.md",
        [
            *(trust if project else []),
            "To spare it a question at each act, allow `mcp__handsoff` in /permissions.",
        ],
    )


def _codex(project: Path | None) -> Installation:
    folder = project / ".codex" if project else _folder("CODEX_HOME", Path.home() / ".codex")
    events = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostCompact", "Stop")
    hooks = {name: [_hook("codex", timeout=_HOOK_SECONDS)] for name in events}
    more = {"env_vars": list(FORWARDED), "tool_timeout_sec": _LONGEST_WAIT_SECONDS}
    trust = ["Trust this folder when Codex asks; it ignores the settings of any other."]
    return Installation(
        "codex",
        project,
        folder / "hooks.json",
        hooks | {"SessionEnd": [_hook("codex", timeout=3)]},  # the most that Codex allows
        folder / "config.toml",
        "mcp_servers",
        _server("codex") | more,
        (project or Path.home()) / ".agents/skills/handsoff/SKILL.md",
        [
            *(trust if project else []),
            "Trust the hooks with /hooks in Codex. Until then it skips them, and says nothing.",
        ],
    )


def _gemini(project: Path | None) -> Installation:
    folder = (project or _folder("GEMINI_CLI_HOME", Path.home())) / ".gemini"
    events = ("SessionStart", "BeforeAgent", "AfterTool", "PreCompress", "AfterAgent", "SessionEnd")
    # Gemini counts in milliseconds.
    hook = _hook("gemini", timeout=_HOOK_SECONDS * 1000) | {"name": "handsoff"}
    trust = ["Trust this folder when Gemini CLI asks; it ignores the settings of any other."]
    return Installation(
        "gemini",
        project,
        folder / "settings.json",
        {name: [hook] for name in events},
        folder / "settings.json",
        "mcpServers",
        _server("gemini") | {"timeout": _LONGEST_WAIT_SECONDS * 1000},
        folder / "skills/handsoff/SKILL.md",
        [*(trust if project else []), "Allow the `handsoff` tools and skill when it asks."],
    )


def installation(client: str, folder: Path | None) -> Installation:
    """For the project that `folder` is in; with None, for the user."""
    if client not in CLIENTS:
        raise UsageError(
            "handsoff cannot set up that client.",
            f"the client must be one of {', '.join(CLIENTS)}",
            "run `handsoff setup claude`, `handsoff setup codex` or `handsoff setup gemini`",
        )
    repository = find_repository(folder) if folder else None
    describe = {"claude": _claude, "codex": _codex, "gemini": _gemini}[client]
    return describe(repository.root if repository else folder)
