"""Plays the workspace's past quickly, then serves the dashboard while its carriers work on."""

import heapq
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from handsoff.client.relay import Relay
from handsoff.demo.busy import backlog
from handsoff.demo.busy.carriers import MINUTE, PERSON, WORKSPACE, Shift, plan, relay_of, teams
from handsoff.demo.busy.trouble import trouble
from handsoff.errors import HandsoffError
from handsoff.local import paths
from handsoff.web import server

_PAST = 80 * MINUTE
# Live, the carriers work this much faster than they did, so that there is always something to see.
_HASTE = 3
_BLOCK_SECONDS = 2

Due = list[tuple[float, int, Shift]]


def _set_clock(relay: Relay, seconds_from_now: float) -> None:
    store = relay.context.store
    offset = round(seconds_from_now * 1000)
    relay.driver.run(store.link.command("HSET", store.key("meta"), "clock_offset", offset))


def _play_the_past(relay: Relay, shifts: Sequence[Shift]) -> Due:
    """Real acts, with the relay's clock set back. Returns when each shift goes on."""
    due: Due = [(-_PAST, n, shift) for n, shift in enumerate(shifts)]
    while due[0][0] < 0:
        at, n, shift = heapq.heappop(due)
        _set_clock(relay, at)
        if (seconds := next(shift, None)) is not None:
            heapq.heappush(due, (at + seconds, n, shift))
    _set_clock(relay, 0)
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


def run(announce: Callable[[str], None], port: int | None, open_browser: bool) -> None:
    backlog.stand_in_for_gh(paths.home().with_name("bin"))
    carriers = teams()
    with ExitStack() as stack:
        person, planner = (stack.enter_context(relay_of(name)) for name in (PERSON, "planner"))
        for carrier in carriers.values():
            stack.enter_context(carrier.relay)
        shifts = [carrier.shift() for carrier in carriers.values()]
        due = _play_the_past(person, [plan(planner), *shifts, trouble(carriers, person)])
        for carrier in carriers.values():
            carrier.patience = _BLOCK_SECONDS
        stack.enter_context(_playing_on(due))
        who = person.identity
        server.serve(WORKSPACE, who, announce=announce, port=port, open_browser=open_browser)
