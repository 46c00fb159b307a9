"""`handsoff demo --ui`: the dashboard over a busy workspace, driven by real carriers."""

import heapq
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from handsoff.cli import output
from handsoff.client.relay import Relay
from handsoff.demo import busy_backlog, busy_carriers
from handsoff.demo.busy_carriers import MINUTE, PERSON, WORKSPACE, Carrier, Shift
from handsoff.demo.busy_trouble import trouble
from handsoff.errors import HandsoffError
from handsoff.local import paths
from handsoff.store.steps import Command
from handsoff.web import server

_PAST = 80 * MINUTE
# Live, the carriers work this much faster than they did, so that there is always something to see.
_HASTE = 3
_BLOCK_SECONDS = 2

Due = list[tuple[float, int, Shift]]


def _set_clock(relay: Relay, seconds_from_now: float) -> None:
    store = relay.subject.store
    command = Command(("HSET", store.key("meta"), "clock_offset", round(seconds_from_now * 1000)))
    relay.driver.run(store.link.send(command))


def _play_the_past(carriers: Mapping[str, Carrier]) -> Due:
    """Real acts, with the relay's clock set back. Returns when each shift goes on."""
    shifts = [one.shift() for one in carriers.values() if one.handle != PERSON]
    due: Due = [(-_PAST, n, shift) for n, shift in enumerate([*shifts, trouble(carriers)])]
    while due[0][0] < 0:
        at, n, shift = heapq.heappop(due)
        _set_clock(carriers[PERSON].relay, at)
        if (seconds := next(shift, None)) is not None:
            heapq.heappush(due, (at + seconds, n, shift))
    _set_clock(carriers[PERSON].relay, 0)
    return due


@contextmanager
def _playing_on(due: Due) -> Iterator[None]:
    stop = threading.Event()

    def play(seconds: float | None, shift: Shift) -> None:
        # If the relay goes away, the dashboard says so.
        with suppress(HandsoffError):
            while seconds is not None and not stop.wait(seconds / _HASTE):
                seconds = next(shift, None)

    threads = [threading.Thread(target=play, args=(at, shift), daemon=True) for at, _, shift in due]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        # A carrier that was still acting would start the relay again after it is stopped.
        stop.set()
        give_up_at = time.monotonic() + 5 * _BLOCK_SECONDS
        for thread in threads:
            thread.join(max(0, give_up_at - time.monotonic()))


def run(port: int | None, open_browser: bool) -> int:
    def announce(url: str) -> None:
        output.say(url)
        output.warn("Thirty handles are at work there. Ctrl-C stops them and deletes it all.")

    output.warn("Playing the last hour of a busy workspace…")
    busy_backlog.stand_in_for_gh(paths.home().with_name("bin"))
    carriers = busy_carriers.everyone()
    with ExitStack() as stack:
        for carrier in carriers.values():
            stack.enter_context(carrier.relay)
        due = _play_the_past(carriers)
        for carrier in carriers.values():
            carrier.patience = _BLOCK_SECONDS
        stack.enter_context(_playing_on(due))
        who = carriers[PERSON].relay.identity
        server.serve(WORKSPACE, who, announce=announce, port=port, open_browser=open_browser)
    return 0
