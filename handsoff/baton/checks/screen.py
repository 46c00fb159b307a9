"""Runs every content check, and words the refusals. No refusal holds any of the text."""

from typing import NamedTuple

from handsoff.baton.checks.controls import find_control
from handsoff.baton.checks.secrets import find_secret
from handsoff.baton.checks.transcripts import find_transcript
from handsoff.baton.markdown import MAX_INPUT_BYTES, not_utf8, plain_newlines
from handsoff.errors import ContentRefused, SizeRefused

# By the first word of a pattern's name: the line for the person, and the fix.
_WORDING = {
    "secret": (
        "This field looks like a credential; name where the secret lives instead.",
        "replace the value with where it lives, such as env:NAME or a vault path",
    ),
    "transcript": (
        "This field looks like a session transcript; write a summary instead.",
        "say what was decided and what is true now, without the turns of the conversation",
    ),
    "control": (
        "This field holds a terminal control code; paste plain text instead.",
        "remove the control codes; most tools leave them out when NO_COLOR=1 is set",
    ),
    "bidi": (
        "This field holds a character that reorders text on screen; remove it.",
        "remove the characters U+202A to U+202E and U+2066 to U+2069",
    ),
    "invisible": (
        "This field holds text that a person cannot see; remove it.",
        "remove the characters U+E0000 to U+E007F",
    ),
}


class Finding(NamedTuple):
    rule: str
    offset: int


def scan(text: str) -> Finding | None:
    """The first check that the text fails, and where."""
    text = text.replace("\xa0", " ")
    narrow = text if text.isascii() else text.replace("：", ":").encode("ascii", "replace").decode()
    lowered = narrow.lower()
    found = find_secret(text, lowered) or find_transcript(text, lowered) or find_control(text)
    return Finding(*found) if found else None


def is_clean(text: str) -> bool:
    """Whether text of any shape passes the content checks, and so may be kept."""
    return scan(plain_newlines(text).removeprefix("\ufeff")) is None


def check_text(field: str, text: str, cap: int) -> None:
    """The content checks and a cap in UTF-8 bytes, for a title, a reason, a note or a name."""
    if len(text) <= max(cap, MAX_INPUT_BYTES) and (finding := scan(text)):
        raise refusal(finding.rule, field, text.count("\n", 0, finding.offset) + 1)
    if (size := byte_size(field, text)) > cap:
        raise too_long(field, size, cap)


def byte_size(field: str, text: str) -> int:
    if text.isascii():
        return len(text)
    try:
        return len(text.encode())
    except UnicodeEncodeError:
        raise not_utf8(f"field {field}") from None


def refusal(rule: str, field: str, line: int, where: str = "") -> ContentRefused:
    message, fix = _WORDING[rule.partition("-")[0]]
    detail = f"field {field}, line {line}, pattern {rule}; see docs/content-checks.md"
    return ContentRefused(message, detail, where + fix, rule=rule)


def too_long(field: str, size: int, cap: int, hint: str = "") -> SizeRefused:
    return SizeRefused(
        "This field is too long; shorten it and refer out instead of pasting.",
        f"{field}: {size:,} bytes, at most {cap:,}",
        f"shorten {field} by {size - cap:,} bytes or more; put the detail in a file "
        f"and refer to it{hint}",
    )
