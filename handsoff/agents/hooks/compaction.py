"""Gives an agent its baton once for each start and each compaction, though clients differ.

Claude Code starts its session again at once. Codex does so only at the next prompt, so the baton
goes with whichever hook comes first. Gemini CLI announces a compaction before every request to its
model, and only its transcript shows whether one followed.
"""

import os
import stat
from contextlib import suppress

from handsoff.agents.hooks.protocol import HookEvent
from handsoff.agents.session import conversations
from handsoff.agents.session.told import Told
from handsoff.client.who.agent_records import Conversation

_GEMINI_SUMMARY = b"<state_snapshot>"
_MOST_READ = 16 << 20


def follow(told: Told, event: HookEvent, agent: Conversation) -> Told:
    if event.kind == "start":
        if event.source == "compact" and told.compactions_announced:
            told.compactions_announced -= 1
        else:
            told.owed_baton = not (event.source == "startup" and conversations.is_briefed(agent))
            told.compactions_announced, told.transcript_at = 0, None
    elif event.hook_event_name == "PreCompress":
        size = None if event.trigger == "manual" else _size(event.transcript_path)
        if size is None:
            told.owed_baton = True
        elif told.transcript_at is None:
            told.transcript_at = size
    elif event.kind == "compaction":
        if (agent.client, event.hook_event_name) != ("claude", "PostCompact"):
            told.compactions_announced += not told.owed_baton
            told.owed_baton = True
    elif told.transcript_at is not None:
        told.owed_baton |= _has_summary(event.transcript_path, told.transcript_at)
        told.transcript_at = None
    return told


def _size(transcript: str | None) -> int | None:
    with suppress(OSError, ValueError):
        found = os.stat(transcript or "")
        return found.st_size if stat.S_ISREG(found.st_mode) else None
    return None


def _has_summary(transcript: str | None, start: int) -> bool:
    if not transcript or _size(transcript) is None:
        return False
    with open(transcript, "rb") as file:
        file.seek(start)
        return _GEMINI_SUMMARY in file.read(_MOST_READ)
