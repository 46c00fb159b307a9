"""How soon a dead carrier's work moves on"""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from handsoff import Relay
from handsoff.store import keys
from tests.bench import rig, texts
from tests.bench.rig import HANDSOFF, median, ms, p99, verdict
from tests.support.servers import Server, running_worker
from tests.support.waiting import is_waiting, until

LIVE = 10_000


def _deadlines(carrier, waiter):
    samples = []
    for number in range(300):
        leg = carrier.open(f"SHORT-{number}", title="t", lease="100ms")
        wake = waiter.wait(timeout=10, drops=True)
        samples.append((time.time() - leg.work.lease_expires_at.timestamp()) * 1000)
        assert wake.work.ref == leg.ref
        waiter.close(leg.ref, "cancelled")
    return samples


def _kills(carrier, waiter):
    def catch():
        leg = waiter.catch_next(30, drops=True)
        assert leg.baton.next_action
        return time.perf_counter(), leg

    samples = []
    with ThreadPoolExecutor() as pool:
        for number in range(25):
            ref = carrier.open(f"KILLED-{number}", title="t", baton=texts.baton(), to="runner").ref
            child = ("sh", "-c", "echo $$; exec sleep 60")
            command = [HANDSOFF, "run", ref, "--as", "runner", "--", *child]
            with rig.running(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as runner:
                pid = int(runner.stdout.readline())
                caught = pool.submit(catch)
                until(lambda: is_waiting(carrier, waiter.handle))
                time.sleep(0.1)
                killed_at = time.perf_counter()
                os.kill(pid, signal.SIGKILL)
                caught_at, leg = caught.result()
                runner.wait()
            samples.append((caught_at - killed_at) * 1000)
            assert leg.done().work.ref == ref
    return samples


def _mass_lapse(server):
    """Milliseconds from the one deadline that they share until the last is dropped."""
    with Relay("mass", "carrier") as carrier:
        deadline = time.time() + 20
        for number in range(LIVE):
            carrier.open(f"M-{number}", title="t", lease=deadline - time.time())
        time.sleep(max(0, deadline - time.time()))
        until(lambda: server.client.zcard(keys.key("mass", "dropped")) == LIVE)
        return (time.time() - deadline) * 1000


def run():
    with Server() as server, running_worker(server.url):
        os.environ["HANDSOFF_URL"] = server.url
        with Relay(handle="carrier") as carrier, Relay(handle="waiter") as waiter:
            for number in range(LIVE):
                carrier.open(f"LIVE-{number}", title="t", lease="1h")
            woken, killed = _deadlines(carrier, waiter), _kills(carrier, waiter)
        assert server.client.zcard(keys.key("default", "deadlines")) == LIVE
        mass = _mass_lapse(server)
    rows = [
        (
            "Deadline to waiter woken, 10,000 live leases",
            ms(woken),
            "p99 " + verdict(p99(woken), at_most=10, unit=" ms"),
        ),
        (
            "SIGKILL under `run` to a waiter holding the baton",
            ms(killed),
            verdict(median(killed), at_most=50, unit=" ms"),
        ),
        (
            "10,000 leases lapse together, to the last drop",
            f"{mass:,.0f} ms",
            verdict(mass, at_most=2000, unit=" ms"),
        ),
    ]
    rig.table(("Row", "handsoff", "Target"), rows)
