"""The baton as text: its model, its Markdown and the checks on it. Nothing here does I/O."""

from handsoff.baton.checks import check_text, for_terminal, is_clean
from handsoff.baton.markdown import MAX_INPUT_BYTES, TEMPLATE
from handsoff.baton.model import Baton
from handsoff.baton.parts import Parts
from handsoff.baton.reference import Reference

__all__ = [
    "MAX_INPUT_BYTES",
    "TEMPLATE",
    "Baton",
    "Parts",
    "Reference",
    "check_text",
    "for_terminal",
    "is_clean",
]
