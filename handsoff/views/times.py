"""Times and spans in words."""

from datetime import datetime, timedelta


def stamp(time: datetime | None) -> str:
    return time.isoformat(timespec="microseconds") if time else "never"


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


def ago(time: datetime, now: datetime) -> str:
    return f"{span(now - time)} ago"
