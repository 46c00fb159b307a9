"""The signals that ask `run` or `loop` to stop."""

import asyncio
import signal
from collections.abc import Callable


def on_stop(handler: Callable[[signal.Signals], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # One that is ignored, as under nohup, was meant to be.
        if signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, handler, number)
