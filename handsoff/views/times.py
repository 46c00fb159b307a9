"""Times and spans in words."""

from datetime import datetime

from handsoff.client.durations import span as span


def stamp(time: datetime | None) -> str:
    return time.isoformat(timespec="microseconds") if time else "never"


def ago(time: datetime, now: datetime) -> str:
    return f"{span(now - time)} ago"
