"""Durations as people write them: `90s`, `45m`, `1h30m`. In the SDK, also seconds or timedelta."""

import re
from datetime import timedelta
from typing import TypeAlias

from handsoff.errors import UsageError

Duration: TypeAlias = str | float | timedelta

DEFAULT_LEASE_MS = 30 * 60_000
_UNIT_MS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_LONGEST_MS = 365 * _UNIT_MS["d"]
_NUMBER = r"\d{1,12}(?:\.\d{1,6})?"
_PART = rf"({_NUMBER}) ?(ms|s|m|h|d) ?"


def _milliseconds(duration: Duration) -> float | None:
    if isinstance(duration, timedelta):
        return duration.total_seconds() * 1000
    if not isinstance(duration, str):
        return duration * 1000
    text = duration.strip().lower()
    if not re.fullmatch(f"(?:{_PART}){{1,5}}", text):
        return None
    return sum(float(amount) * _UNIT_MS[unit] for amount, unit in re.findall(_PART, text))


def to_ms(what: str, duration: Duration, *, least: int = 100) -> int:
    ms = _milliseconds(duration)
    if ms is None or not least <= ms <= _LONGEST_MS:
        raise UsageError(
            f"That {what} is not a duration that handsoff can use.",
            f"the {what} must be a number with a unit (ms, s, m, h, d), from {least}ms to 365d",
            "write it like 90s, 45m or 2h",
        )
    return round(ms)


def lease_ms(lease: Duration | None) -> int:
    return DEFAULT_LEASE_MS if lease is None else to_ms("lease", lease)


def renewal_seconds(lease_ms: int) -> float:
    """How often to renew. At most 20 s, to be well within the 60 s of grace after a sleep."""
    return min(lease_ms / 3000, 20)


def timeout_seconds(timeout: Duration | None) -> float | None:
    """A bare number is seconds here, as for `timeout` and `sleep`. For a lease it is a guess."""
    if isinstance(timeout, str) and re.fullmatch(_NUMBER, timeout):
        timeout = float(timeout)
    return None if timeout is None else to_ms("timeout", timeout, least=0) / 1000


def span(length: timedelta) -> str:
    seconds = max(0, int(length.total_seconds()))
    if seconds < 60:
        return f"{seconds}s"
    minutes = seconds // 60
    if minutes < 60:
        return f"{minutes}m"
    if minutes < 48 * 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes // (24 * 60)}d"
