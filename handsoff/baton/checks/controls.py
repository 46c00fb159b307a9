"""Characters that act on a terminal, or hide text from a person, instead of showing."""

import re

from handsoff.baton.patterns import lazy

_CONTROL = r"\x00-\x08\x0b-\x1f\x7f-\x9f"
_BIDI = r"\u202a-\u202e\u2066-\u2069"
_TAGS = r"\U000e0000-\U000e007f"
_SUSPECT = lazy(rf"[{_CONTROL}{_BIDI}{_TAGS}\ud800-\udfff]")
# The flags of England, Scotland and Wales are the only honest use of the invisible tag letters.
_FLAG = lazy(r"\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f")
# In UTF-8, everything in _SUSPECT starts with one of these bytes, bar the bidi codes.
_SUSPECT_BYTES = bytes([*range(9), *range(11, 32), 0x7F, 0xC2, 0xED, 0xF3])
_SUSPECT_AS_ZERO = bytes(byte not in _SUSPECT_BYTES for byte in range(256))
_BIDI_BYTES = re.compile(rb"\xe2(?:\x80[\xaa-\xae]|\x81[\xa6-\xa9])")


def _may_hold_controls(text: str) -> bool:
    data = text.encode(errors="surrogatepass")
    if 0 in data.translate(_SUSPECT_AS_ZERO):
        return True
    return 0xE2 in data and _BIDI_BYTES.search(data) is not None


def _without_flags(text: str) -> str:
    return _FLAG().sub(" " * 7, text) if "\U0001f3f4" in text else text


def find_control(text: str) -> tuple[str, int] | None:
    if not _may_hold_controls(text):
        return None
    for match in _SUSPECT().finditer(_without_flags(text)):
        character, offset = match[0], match.start()
        if "\u202a" <= character <= "\u2069":
            return "bidi-override", offset
        if character > "\uffff":
            return "invisible-text", offset
        if character <= "\x9f" and not text.startswith("\r\n", offset):
            return "control-code", offset
    return None


def for_terminal(text: str) -> str:
    """Any text, safe to print: what a terminal would act on is shown as an escape."""
    if not _may_hold_controls(text):
        return text
    pieces, done = [], 0
    for match in _SUSPECT().finditer(_without_flags(text)):
        pieces += [text[done : match.start()], ascii(match[0])[1:-1]]
        done = match.end()
    return "".join(pieces) + text[done:]
