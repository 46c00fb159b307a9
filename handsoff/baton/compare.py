"""What changed between two batons, section by section."""

from difflib import SequenceMatcher

from pydantic import BaseModel, ConfigDict

from handsoff.baton.model import Baton


class SectionChange(BaseModel):
    """All the lines of a section, each after ' ' (kept), '-' (removed) or '+' (added)."""

    model_config = ConfigDict(frozen=True)

    section: str
    lines: list[str]


def compare(old: Baton, new: Baton) -> list[SectionChange]:
    """The sections that differ, in the baton's order."""
    before = old.sections()
    return [
        SectionChange(section=section, lines=_diff(before[section], text))
        for section, text in new.sections().items()
        if text != before[section]
    ]


def _diff(old: str, new: str) -> list[str]:
    before, after = (text.split("\n") if text else [] for text in (old, new))
    lines = []
    for change, i, j, k, m in SequenceMatcher(a=before, b=after).get_opcodes():
        if change == "equal":
            lines += [" " + line for line in before[i:j]]
        else:
            lines += ["-" + line for line in before[i:j]] + ["+" + line for line in after[k:m]]
    return lines
