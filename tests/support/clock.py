"""Moves a workspace's clock on a real server, as `handsoff.testing` does on its own."""

from handsoff.client.arguments.durations import to_ms
from handsoff.store import keys


def advance(server, workspace, duration):
    server.client.hincrby(keys.key(workspace, "meta"), "clock_offset", to_ms("time", duration))
