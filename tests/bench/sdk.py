"""Kept-open clients"""

import json
import os
import sys

from tests.bench import peers, rig
from tests.bench.rig import median, ms, verdict
from tests.support.servers import Server

ROUNDS = 5


def _sample(measure, kinds):
    samples = {kind: [] for kind in kinds}
    for _ in range(ROUNDS):
        for kind, count in kinds.items():
            python = peers.SWITCHBOARD_PYTHON if kind == "Switchboard" else sys.executable
            command = rig.module_of(python, "parties", measure, kind, str(count))
            samples[kind] += json.loads(rig.run(command))
    return samples


def run():
    rig.start_embedded()
    with Server() as bare, peers.switchboard_hub():
        os.environ["FLOOR_URL"] = bare.url
        kinds = ("Handsoff", "HandsoffCaught", "Floor", "FloorCaught", "Switchboard")
        wakes = _sample("wakes", dict.fromkeys(kinds, 100))
        rates = _sample("writers", {"Handsoff": 1000, "Floor": 1000, "Switchboard": 200})

    peer = wakes["Switchboard"]
    rows = [
        (
            *(
                row,
                ms(wakes[f"Handsoff{kind}"]),
                f"switchboard {ms(peer)}",
                ms(wakes[f"Floor{kind}"]),
            ),
            verdict(median(peer) / median(wakes[f"Handsoff{kind}"]), at_least=target),
        )
        for row, kind, target in (("Offer to wake", "", 3), ("Offer to caught", "Caught", 2))
    ]
    ours, floor, peer = (median(rates[kind]) for kind in ("Handsoff", "Floor", "Switchboard"))
    rates = (f"{ours:,.0f}/s", f"switchboard {peer:,.0f}/s", f"{floor:,.0f}/s")
    rows.append(("8 writers", *rates, verdict(ours / peer, at_least=6)))
    rig.table(("Row", "handsoff", "Peer", "Floor", "Against the peer"), rows)
