"""Keeps a board on the screen, read again whenever an event changes it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from handsoff.baton import for_terminal
from handsoff.errors import HandsoffError, Unreachable

if TYPE_CHECKING:
    from handsoff.client.relay import Relay

Draw = Callable[[timedelta], str]
"""The board as text, given how long ago it was read."""

# A lapse with no worker, GitHub and other workspaces change the board without an event here.
_READ_AT_LEAST_EVERY = 10
_READ_AT_MOST_EVERY = 0.1


def _follow(relay: "Relay", changed: threading.Event) -> None:
    while True:
        with suppress(HandsoffError):
            for _ in relay.watch(on_news=lambda news: changed.set()):
                changed.set()
        time.sleep(1)


def show(relay: "Relay", read: Callable[[], Draw]) -> None:
    """Runs until interrupted."""
    from rich.live import Live
    from rich.text import Text

    draw, read_at, trouble = read(), time.monotonic(), ""
    changed = threading.Event()
    threading.Thread(target=_follow, args=(relay, changed), daemon=True).start()
    with Live(screen=True, auto_refresh=False) as live, suppress(KeyboardInterrupt):
        while True:
            age = timedelta(seconds=time.monotonic() - read_at)
            text = Text(for_terminal(trouble + draw(age)), no_wrap=True)
            text.highlight_regex(r"(?m)^!.*$", "yellow")
            live.update(text, refresh=True)
            time.sleep(_READ_AT_MOST_EVERY)
            if changed.wait(1) or trouble or age.total_seconds() > _READ_AT_LEAST_EVERY:
                changed.clear()
                try:
                    draw, read_at, trouble = read(), time.monotonic(), ""
                except Unreachable as error:
                    trouble = f"! Disconnected: {error.detail}. This is the last board read.\n"
