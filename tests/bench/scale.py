"""100,000 works (2,000 open), 1,000,000 revisions and 1,000 blocked waiters"""

import os
import sys
import time
from contextlib import ExitStack

from handsoff import Relay
from handsoff.store import keys
from tests.bench import commands, crowd, rig, texts
from tests.bench.rig import HANDSOFF, median, ms, verdict
from tests.support.servers import Server, running_worker
from tests.support.waiting import until


def _acts(stack, url):
    """A save, an offer, a catch and a hook, which go round for ever when called in turn."""
    relays = [stack.enter_context(Relay(handle=handle, url=url)) for handle in ("ping", "pong")]
    relays[0].open("TIMED", title="t", baton=texts.baton())
    baton = texts.baton(1)

    def catch():
        relays.reverse()
        assert relays[0].catch("TIMED").baton.next_action

    os.environ["HANDSOFF_URL"] = url
    return {
        "save": lambda: relays[0].save("TIMED", baton),
        "offer": lambda: relays[0].offer("TIMED", to=relays[1].handle),
        "catch": catch,
        "hook": commands.quiet_hook(f"agent-{os.urandom(4).hex()}"),
    }


def _revision_memory(server):
    sample = range(0, crowd.WORKS, 97)
    names = [keys.key("default", kind, f"w-{n}") for n in sample for kind in ("revisions", "packs")]
    used = sum(server.client.memory_usage(name, samples=0) or 0 for name in names)
    return used * crowd.WORKS / len(sample)


def _reads():
    def command(*args, lines):
        def run():
            assert len(rig.run([HANDSOFF, *args]).splitlines()) >= lines

        return run

    actions = {
        "`status`": command("status", lines=crowd.OPEN),
        "`status --json`": command("status", "--json", lines=1),
        "`search`, the oldest work alone matches": command("search", "n1x", "export", lines=1),
        "`search`, most match": command("search", "export", lines=20),
    }
    assert b"W-1 " in rig.run([HANDSOFF, "search", "n1x", "export"])
    return rig.in_turns(actions, 10, pause=0.1)


def run():
    with ExitStack() as stack:
        empty, full = stack.enter_context(Server()), stack.enter_context(Server(appendonly="no"))
        os.environ["HANDSOFF_URL"] = full.url
        raw = crowd.fill(full)
        workers = [stack.enter_context(running_worker(server.url)) for server in (empty, full)]
        while full.client.scard(keys.key("default", "packable")):
            assert workers[1].poll() is None
            time.sleep(1)
        memory = _revision_memory(full), full.client.info("memory")["used_memory"]
        full.client.config_set("appendonly", "yes")
        until(lambda: full.client.info("persistence")["aof_rewrites"], seconds=60)
        until(lambda: not full.client.info("persistence")["aof_rewrite_in_progress"], seconds=600)

        waiters = stack.enter_context(rig.running(rig.module_of(sys.executable, "crowd")))
        until(lambda: full.client.info("clients")["blocked_clients"] > crowd.WAITERS, seconds=120)
        rig.run([HANDSOFF, "status"], env={**os.environ, "HANDSOFF_WARM": "1"})
        rig.time_scripts(full.client)
        sides = {"empty": _acts(stack, empty.url), "full": _acts(stack, full.url)}
        in_order = {(side, act): call for side in sides for act, call in sides[side].items()}
        took, reads = rig.in_turns(in_order, 200, pause=0.01), _reads()
        assert waiters.poll() is None
        longest = rig.longest_script(full.client)

    rows = [
        (
            *(act, ms(took["full", act]), ms(took["empty", act])),
            verdict(median(took["full", act]) / median(took["empty", act]), at_most=1.5),
        )
        for act in sides["full"]
    ]
    for label, samples in reads.items():
        target = 200 if "status" in label else 1000
        rows.append((label, ms(samples), "", verdict(median(samples), at_most=target, unit=" ms")))
    rig.table(("Row", "At scale", "On an empty store", "Target"), rows)
    print(longest)
    print(
        f"{raw / 1e6:,.0f} MB of batons take {memory[0] / 1e6:,.0f} MB as revisions and packs; "
        f"the whole server takes {memory[1] / 1e6:,.0f} MB."
    )
