"""Pasted conversations: turns labelled as a person's and as a model's, in the same text."""

import re

from handsoff.baton.patterns import lazy

_PEOPLE = ("user", "human", "you")
_MODELS = ("assistant", "claude", "chatgpt", "codex", "gemini", "copilot", "cursor", "ai", "model")


def find_transcript(text: str, lowered: str) -> tuple[str, int] | None:
    if "assistant" not in lowered:
        return None
    first = _turn("user|human")().search("\n" + lowered)
    second = _turn("assistant")().search("\n" + lowered)
    return ("transcript-roles", min(first.start(), second.start())) if first and second else None


def _turn(roles: str):  # type: ignore[no-untyped-def]
    return lazy(rf"\n[ \t>*#-]*+(?:{roles})\**:", re.I)
