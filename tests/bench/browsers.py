"""The dashboard"""

from tests.bench import dashboard, rig
from tests.bench.rig import median, ms, verdict
from tests.support.servers import Server

ROWS = {
    "event to subscriber": ("Event to subscriber, 200 subscribers", 10),
    "board usable": ("Board usable in Chromium, 2,000 open works", 1000),
}


def run():
    server = Server()
    try:
        took = dashboard.measure(server.url)
    finally:
        server.close()
    rows = [
        (label, ms(took[name]), verdict(median(took[name]), at_most=target, unit=" ms"))
        for name, (label, target) in ROWS.items()
    ]
    rig.table(("Row", "handsoff", "Target"), rows)
