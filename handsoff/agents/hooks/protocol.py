"""What the clients send a hook, and what they take back."""

import json
import os
from contextlib import suppress
from typing import Literal

import orjson
from pydantic import BaseModel, Field

from handsoff.baton import for_terminal

Kind = Literal["start", "prompt", "tool", "compaction", "stop", "end"]

_KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent"), "prompt"),
    **dict.fromkeys(("PostToolUse", "PostToolUseFailure", "AfterTool"), "tool"),
    **dict.fromkeys(("PreCompact", "PostCompact", "PreCompress"), "compaction"),
    **dict.fromkeys(("Stop", "AfterAgent"), "stop"),
    "SessionEnd": "end",
}
_LARGEST_EVENT = 64 << 20


class HookEvent(BaseModel):
    """The few fields that count. Prompts and tools' output are never looked at."""

    hook_event_name: str = Field(max_length=100)
    session_id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._:@/+=-]{0,99}$")
    cwd: str | None = None
    agent_id: str | None = None
    source: str | None = None
    reason: str | None = None
    trigger: str | None = None
    transcript_path: str | None = None
    stop_hook_active: bool | None = None

    @property
    def kind(self) -> Kind | None:
        """None for a subagent's event, and for any other that only renews."""
        return None if self.agent_id else _KINDS.get(self.hook_event_name)


def read_event() -> HookEvent:
    with open(0, "rb", closefd=False) as source:
        data = source.read(_LARGEST_EVENT)
    # The standard parser, since it takes the half emoji that a client's truncation can leave.
    return HookEvent.model_validate(json.loads(data))


def write(descriptor: int, data: bytes) -> None:
    """Unbuffered: no error means that the client has it."""
    with open(descriptor, "wb", closefd=False) as sink:
        sink.write(data + b"\n")


def as_text(lines: list[str]) -> str:
    return for_terminal("[handsoff] " + "\n".join(lines))


def add_context(event: HookEvent, lines: list[str]) -> None:
    # Codex throws away an answer with any key that it does not know.
    said = {"hookEventName": event.hook_event_name, "additionalContext": as_text(lines)}
    write(1, orjson.dumps({"hookSpecificOutput": said}))


def remind(client: str, line: str) -> None:
    """Codex puts no cap on a stop that is blocked, so there the person is told instead."""
    text = as_text([line])
    decision = {"claude": "block", "gemini": "deny"}.get(client)
    answer = {"decision": decision, "reason": text} if decision else {"systemMessage": text}
    write(1, orjson.dumps(answer))


def working_folder(event: HookEvent) -> str:
    with suppress(FileNotFoundError):  # Its worktree may have been removed under it.
        return event.cwd if event.cwd and os.path.isdir(event.cwd) else os.getcwd()
    return event.cwd or os.devnull
