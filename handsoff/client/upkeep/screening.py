"""The content checks, on text that was stored once already.

It passed the checks of its day, and those of a later release may be stricter. Refused text is still
stored nowhere, so a restore can leave out just that text instead of refusing the whole file.
"""

from functools import lru_cache
from typing import Any

from handsoff.baton import Baton, Reference, check_text
from handsoff.errors import ContentRefused, TextRefused

LONGEST_LINE = 4 << 20

_LEFT_OUT = "(left out of a restore by the content checks; the export still has it)"


def _refusal(field: str, text: str) -> ContentRefused | None:
    try:
        check_text(field, text, LONGEST_LINE)
    except ContentRefused as refusal:
        return refusal
    return None


# Events repeat a few short words.
_short_refusal = lru_cache(maxsize=4096)(_refusal)


def _baton_refusal(text: str) -> ContentRefused | None:
    if (refusal := _refusal("baton", text)) is None:
        return None
    # A save checks the sections and not the headings between them, so that has the last word.
    baton = Baton.from_stored(text)
    try:
        baton.check()
    except TextRefused as exact:
        return exact if isinstance(exact, ContentRefused) else refusal
    return None if baton.to_markdown() == text else refusal


def _redacted_baton(text: str) -> str:
    """A whole section goes, since a secret may run on past the line that gave it away."""
    baton = Baton.from_stored(text)
    sections: dict[str, Any] = {
        name: _LEFT_OUT for name, part in baton if isinstance(part, str) and _refusal(name, part)
    }
    if _refusal("references", baton.sections()["References"]):
        sections["references"] = (Reference(target=_LEFT_OUT),)
    rest = baton.model_copy(update=sections).to_markdown()
    return Baton(true_now=_LEFT_OUT).to_markdown() if _baton_refusal(rest) else rest


class Screen:
    def __init__(self, *, redact: bool) -> None:
        self._redact = redact
        self.redacted = 0

    def __call__(self, value: Any, field: str = "") -> Any:
        """The same JSON value, or with `redact`, the value less the text that is refused."""
        if isinstance(value, dict):
            for name in value:
                if refusal := _short_refusal("name", name):
                    raise refusal
            return {
                name: self(part, f"{field}.{name}" if field else name)
                for name, part in value.items()
            }
        if isinstance(value, list):
            return [self(part, field) for part in value]
        if not isinstance(value, str):
            return value
        is_baton = field == "body.text"
        check = _short_refusal if len(value) < 200 else _refusal
        if (refusal := _baton_refusal(value) if is_baton else check(field, value)) is None:
            return value
        if not self._redact:
            raise refusal
        self.redacted += 1
        return _redacted_baton(value) if is_baton else _LEFT_OUT
