"""How soon an event reaches 200 subscribers, and how soon a large board can be used"""

import selectors
import socket
import time
from contextlib import ExitStack

from handsoff import Relay
from tests.bench import rig
from tests.bench.rig import median, ms, verdict
from tests.support.batons import baton
from tests.support.servers import Server
from tests.web.dashboards import Dashboard, chromium

SUBSCRIBERS = 200
EVENTS = 50
WARM_UP = 5
OPEN_WORKS = 2000
PAGE_LOADS = 7

_PATIENCE = 60


class _Subscribers:
    """Real connections to the stream of events, all read by this one thread."""

    def __init__(self, stack: ExitStack, dashboard: Dashboard, workspace: str) -> None:
        self._selector = stack.enter_context(selectors.DefaultSelector())
        request = (
            f"GET /api/events?w={workspace} HTTP/1.1\r\nHost: 127.0.0.1:{dashboard.port}\r\n"
            f"Authorization: Bearer {dashboard.token}\r\n\r\n"
        )
        for _ in range(SUBSCRIBERS):
            link = stack.enter_context(socket.create_connection(("127.0.0.1", dashboard.port)))
            link.sendall(request.encode())
            self._selector.register(link, selectors.EVENT_READ, bytearray())

    def arrivals(self, text: bytes) -> list[float]:
        """When each subscriber had the whole frame with this text in it."""
        times = []
        give_up_at = time.monotonic() + _PATIENCE
        while len(times) < SUBSCRIBERS:
            assert time.monotonic() < give_up_at, f"only {len(times)} subscribers got {text!r}"
            for key, _ in self._selector.select(1):
                received = key.data
                data = key.fileobj.recv(1 << 16)
                assert data, "the dashboard hung up"
                received += data
                if (at := received.find(text)) >= 0 and (end := received.find(b"\n\n", at)) >= 0:
                    times.append(time.perf_counter())
                    del received[:end]
        return times


def _event_to_subscriber(url: str, dashboard: Dashboard) -> list[float]:
    samples = []
    with ExitStack() as stack:
        relay = stack.enter_context(Relay("bench-events", "build-agent", url=url))
        for number in range(30):
            relay.open(f"W-{number}", title=f"Export month {number}", baton=baton())
        subscribers = _Subscribers(stack, dashboard, relay.workspace)
        subscribers.arrivals(b"event: board")
        for number in range(WARM_UP + EVENTS):
            # Uneven, so that events fall anywhere among the board's own refreshes.
            time.sleep(0.02 + number * 37 % 100 / 1000)
            text = f"Note number {number}."
            started = time.perf_counter()
            relay.note(f"W-{number % 30}", text)
            arrivals = subscribers.arrivals(f'"text":"{text}"'.encode())
            samples += [(at - started) * 1000 for at in arrivals] * (number >= WARM_UP)
    assert len(samples) == EVENTS * SUBSCRIBERS
    return samples


# Since the start of the navigation, once the frame that holds the rows has been painted.
_TIME_THE_BOARD = """
window.usable = new Promise((resolve) => new MutationObserver(() => {
  if (document.querySelector(".row")) {
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  }
}).observe(document, {childList: true, subtree: true}));
"""


def _board_usable(url: str, dashboard: Dashboard) -> list[float]:
    with Relay("bench-board", "planner", url=url) as relay:
        for number in range(OPEN_WORKS):
            place = [{"ready": True}, {"ready": True}, {"to": f"agent-{number % 30}"}, {}]
            title = f"Export the invoices of customer {number}"
            relay.open(f"W-{number}", title=title, baton=baton(), **place[number % 4])
    samples = []
    with chromium() as browser:
        for _ in range(PAGE_LOADS):
            # Nothing is cached: not in the browser, nor in the dashboard, where nobody was looking.
            with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                page = context.new_page()
                page.add_init_script(_TIME_THE_BOARD)
                page.goto(f"{dashboard.url}#/bench-board")
                samples.append(page.evaluate("usable"))
                page.get_by_role("button", name=f"Open {OPEN_WORKS:,}").wait_for()
                page.get_by_label("Search").fill(f"customer {OPEN_WORKS - 3}")
                page.locator(f'.row[data-ref="W-{OPEN_WORKS - 3}"]').wait_for()
            time.sleep(0.5)
    return samples


def run():
    with Server() as server, Dashboard(env={"HANDSOFF_URL": server.url}) as dashboard:
        events = _event_to_subscriber(server.url, dashboard)
        boards = _board_usable(server.url, dashboard)
    rows = [
        (label, ms(took), verdict(median(took), at_most=target, unit=" ms"))
        for label, took, target in (
            (f"Event to subscriber, {SUBSCRIBERS} subscribers", events, 10),
            (f"Board usable in Chromium, {OPEN_WORKS:,} open works", boards, 1000),
        )
    ]
    rig.table(("Row", "handsoff", "Target"), rows)
