"""What a new carrier's process is told, and what it must not inherit from an old one."""

import os
import shutil
import sys
from collections.abc import Mapping

from handsoff.agents.runner.process_tree import OUTLIVES
from handsoff.client.who.agent_records import AGENT_VARIABLES

# With these a new agent would take itself for a part of the old one.
_OF_ONE_SESSION = {
    *AGENT_VARIABLES,
    *("AI_AGENT", "CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ATTENDED"),
    *("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_ENTRYPOINT"),
    *("CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_EXECPATH"),
    *("CODEX_TOOL_CALL_ID", "CODEX_CI"),
    *("HANDSOFF_SESSION", "HANDSOFF_SUPERVISED", "HANDSOFF_PROMPT", OUTLIVES),
    *("HANDSOFF_BRIEFED", "HANDSOFF_BRIEF_FILE", "HANDSOFF_LOOP"),
}


def fresh_session(kind: str) -> str:
    """A session's name passes the content checks, to which `pass:` and digits are a password."""
    return f"{kind}:{os.urandom(8).hex()}"


def carrier(ref: str, handle: str, workspace: str, session: str) -> dict[str, str]:
    """The variables that make a process this carrier."""
    return {
        "HANDSOFF_REF": ref,
        "HANDSOFF_AS": handle,
        "HANDSOFF_WORKSPACE": workspace,
        "HANDSOFF_SESSION": session,
    }


def inheritable(env: Mapping[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in env.items() if name not in _OF_ONE_SESSION}
    # The carrier may change folder, and must still find the same relay.
    for name in ("HANDSOFF_HOME", "HANDSOFF_CONFIG"):
        if kept.get(name):
            kept[name] = os.path.abspath(os.path.expanduser(kept[name]))
    path = kept.get("PATH", os.defpath)
    if not shutil.which("handsoff", path=path):
        kept["PATH"] = os.pathsep.join([path, os.path.dirname(os.path.abspath(sys.argv[0]))])
    return kept
