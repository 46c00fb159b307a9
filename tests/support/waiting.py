"""Tests wait for a condition, never for a length of time."""

import time

from handsoff.client.who import processes


def until(condition, seconds=30):
    """Returns the condition's first true value. The limit is only there to end a hang."""
    give_up_at = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up_at, f"still false after {seconds} s: {condition}"
        time.sleep(0.01)
    return value


def is_waiting(relay, handle):
    return any(one.waiting for one in relay.handles() if one.handle == handle)


def is_gone(pid):
    """A zombie counts: whoever should reap it may never do so."""
    return processes.find(pid) is None
