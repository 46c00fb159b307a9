"""The short texts that go with an act. Each passes the same content checks as a baton."""

from handsoff.baton import check_text
from handsoff.errors import FormatRefused

CAPS = {"title": 300, "reason": 1000, "note": 3000, "evidence": 3000}
_ONE_LINE = ("title", "reason")


def required(field: str, text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    check_text(field, text, CAPS[field])
    if not text:
        raise FormatRefused(f"The {field} is empty.", f"field {field}: empty", f"give a {field}")
    return " ".join(text.split()) if field in _ONE_LINE else text


def optional(field: str, text: str | None) -> str | None:
    return required(field, text) if text and text.strip() else None
