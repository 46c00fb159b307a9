"""Times, spans and counts in words."""

from datetime import datetime

from handsoff.client.arguments.durations import span as span


def stamp(time: datetime | None) -> str:
    return time.isoformat(timespec="microseconds") if time else "never"


def ago(time: datetime, now: datetime) -> str:
    return f"{span(now - time)} ago"


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
