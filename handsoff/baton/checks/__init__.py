"""The content checks: what no text that a user supplies may hold."""

from handsoff.baton.checks.controls import for_terminal
from handsoff.baton.checks.screen import (
    Finding,
    byte_size,
    check_text,
    is_clean,
    refusal,
    scan,
    too_long,
)

__all__ = [
    "Finding",
    "byte_size",
    "check_text",
    "for_terminal",
    "is_clean",
    "refusal",
    "scan",
    "too_long",
]
