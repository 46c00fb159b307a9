"""Credentials."""

from handsoff.baton.patterns import lazy

_ASSIGNMENT = lazy(r"(?:password|secret|token|api_key)=(?=[a-z]{0,99}\d)[a-z0-9]{12}")


def find_secret(text: str, lowered: str) -> tuple[str, int] | None:
    found = _ASSIGNMENT().search(lowered)
    return ("secret-assignment", found.start()) if found else None
