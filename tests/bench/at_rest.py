"""The embedded relay at rest"""

import os
import time

import psutil
import redis

from handsoff import Relay
from handsoff.local import paths, server
from handsoff.store import keys
from tests.bench import rig, texts
from tests.bench.rig import verdict
from tests.support.waiting import until

SAVES, IDLE_SECONDS = 200, 60


def _packed_share(client):
    histories = {f"h-{seed}": list(texts.history(seed, SAVES)) for seed in range(10)}
    with Relay() as relay:
        for ref, history in histories.items():
            leg = relay.open(ref, title="t")
            for text in history:
                leg.save(text)
        loose = [keys.key("default", "revisions", ref) for ref in histories]
        until(lambda: all(client.hlen(name) == 1 for name in loose), seconds=300)
        for ref, history in histories.items():
            assert [relay.revision(ref, n + 1).body.text for n in range(SAVES)] == history
    names = [keys.key("default", kind, ref) for ref in histories for kind in ("revisions", "packs")]
    used = sum(client.memory_usage(name, samples=0) or 0 for name in names)
    return 100 * used / sum(len(text.encode()) for one in histories.values() for text in one)


def _idle_share():
    home = os.environ["HANDSOFF_HOME"]
    ours = [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get("HANDSOFF_HOME") == home
    ]
    status = server.status(paths.home())
    ours = {*ours, psutil.Process(status.pid), psutil.Process(status.worker_pid)} - {
        psutil.Process()
    }

    def used():
        return sum(sum(process.cpu_times()[:2]) for process in ours)

    before = used()
    time.sleep(IDLE_SECONDS)
    return 100 * (used() - before) / IDLE_SECONDS


def run():
    with redis.Redis.from_url(rig.start_embedded()) as client:
        packed = _packed_share(client)
    for workspace in ("second", "third"):
        rig.run([rig.HANDSOFF, "open", "A-1", "--title", "t", "-w", workspace])
    time.sleep(5)
    rows = [
        (
            f"Memory for {SAVES} revisions of open work, against their text",
            verdict(packed, at_most=20, unit="%"),
        ),
        ("Of one core, idle, with three workspaces", verdict(_idle_share(), at_most=0.5, unit="%")),
    ]
    rig.table(("Row", "handsoff"), rows)
