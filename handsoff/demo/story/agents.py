"""The demo's three agents. Each runs in a process of its own and reports over a pipe."""

import time
from multiprocessing.connection import Connection

from handsoff import Baton, Parts, Relay
from handsoff.views import brief

WORKSPACE, REF, LEASE = "demo", "BILL-52", "1s"
PATIENCE = 60

FIRST_BATON = """\
## True now
January to June are exported.

## Next action
Export July to December.
Done when: The export folder holds twelve monthly files.

## Traps
Running a month twice mails its customers twice.

## Evidence
The export folder holds six files.

## References
- work: BILL-42 -- the migration these invoices came from
"""


def build(pipe: Connection) -> None:
    with Relay(WORKSPACE, "build-agent") as relay:
        leg = relay.open(REF, title="Export the 2025 invoices", baton=Baton.parse(FIRST_BATON))
        offered_at = time.time()
        leg.offer(to="export-agent")
        pipe.send(offered_at)


def export(pipe: Connection) -> None:
    with Relay(WORKSPACE, "export-agent") as relay:
        leg = relay.catch_next(PATIENCE, lease=LEASE)
        caught_at = time.time()
        assert leg
        with leg:
            saved = leg.save(
                Parts(
                    true_now="January to September are exported.",
                    next_action="Export October to December.",
                    add_evidence=("It now holds nine.",),
                )
            )
            pipe.send((caught_at, brief.headline(leg.brief), saved.rev))
            pipe.recv()  # Works on, renewing its lease, until it is killed.


def rescue(pipe: Connection) -> None:
    with Relay(WORKSPACE, "rescue-agent") as relay:
        leg = relay.catch_next(PATIENCE, drops=True)
        caught_at = time.time()
        assert leg
        text = brief.text(leg.brief)
        leg.done("The export folder holds twelve files.")
        pipe.send((caught_at, text))
