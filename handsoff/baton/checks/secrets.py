"""Credentials: by their own shape, by where they stand, or by the name they are given."""

from handsoff.baton.checks import values
from handsoff.baton.checks.assignments import find_assignment
from handsoff.baton.checks.commands import find_in_command
from handsoff.baton.checks.connections import find_in_connection_string, find_in_url
from handsoff.baton.checks.logins import find_in_column, find_login
from handsoff.baton.checks.vendors import find_vendor_token
from handsoff.baton.patterns import lazy

# These read the lowered text. The last group is a value, which is judged in its own case.
_PRIVATE_KEY = lazy(
    r"begin [a-z0-9 ]{0,24}private key(?: block)? ?-{4,5}+"
    r"(?:[ \t]*+(?:[\r\n]|\\[rn]|\Z)|\s*+[a-z0-9+/]{16})|private-lines: \d"
)
_AUTHORIZATION = lazy(
    r"""authorization[\\"'`*\]]{0,4}+ ?[:=,|]?[ \\"'`*]{1,6}+"""
    r"(?:(basic|bearer|token|bot|apikey|key) ++)?([\w+/=.~|:-]{8,200}+)"
)
_BEARER = lazy(r"bearer[ :]++`?([\w+/=.~|-]{12,200}+)")
_COOKIE = lazy(r"""cookie[\\"'*]{0,3}+:([^\n]{1,1000}+)""")
_COOKIE_VALUE = lazy(r"(?i:sess|sid|auth|token|jwt)[\w.-]{0,30}+=([\w%+/=.-]{16,200}+)")


def find_secret(text: str, lowered: str) -> tuple[str, int] | None:
    if found := find_vendor_token(text):
        return found
    for rule, find in _CHECKS:
        if (offset := find(text, lowered)) is not None:
            return rule, offset
    return None


def _find_private_key(text: str, lowered: str) -> int | None:
    found = "private" in lowered and _PRIVATE_KEY().search(lowered)
    return found.start() if found else None


def _find_in_header(text: str, lowered: str) -> int | None:
    for header in _AUTHORIZATION().finditer(lowered) if "authorization" in lowered else ():
        value = values.as_typed(text, header).rstrip(".")
        encoded = header[1] == "basic" and values.has_both_cases(value[1:]) and len(value) % 4 == 0
        numbered = header[1] and len(value) >= 12 and values.has_digit(value)
        if values.is_random(value) or ((encoded or numbered) and not values.is_stand_in(value)):
            return header.start()
    for header in _BEARER().finditer(lowered) if "bearer" in lowered else ():
        if values.is_random(values.as_typed(text, header)):
            return header.start()
    for header in _COOKIE().finditer(lowered) if "=" in text and "cookie" in lowered else ():
        if any(map(values.is_random, _COOKIE_VALUE().findall(values.as_typed(text, header)))):
            return header.start()
    return None


_CHECKS = (
    ("secret-private-key", _find_private_key),
    ("secret-url", find_in_url),
    ("secret-header", _find_in_header),
    ("secret-assignment", find_assignment),
    ("secret-command", find_in_command),
    ("secret-connection", find_in_connection_string),
    ("secret-assignment", find_login),
    ("secret-assignment", find_in_column),
)
