"""The faults. Each begins, yields whether it is seen to have struck, and is then repaired."""

import resource
import time
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple

from handsoff.local.repair import newest_log
from tests.chaos.clients import LEASE
from tests.support.servers import frozen

SECONDS_TO_STRIKE = 5
_MULTI = b"*1\r\n$5\r\nMULTI\r\n"


class Fault(NamedTuple):
    target: str
    """Faults with different targets may overlap."""
    inject: Callable


FAULTS = {}


def fault(target):
    def register(function):
        FAULTS[function.__name__.replace("_", " ")] = Fault(target, contextmanager(function))

    return register


def _rises(world, count):
    before = count()
    return world.sees(lambda: count() > before, SECONDS_TO_STRIKE)


def _heard(world, result):
    return sum(count for (_, heard), count in world.journals.results.items() if heard == result)


@fault("client")
def carrier_killed(world, random):
    yield from _killed(random.choice(world.carriers))


@fault("client")
def waiter_or_giver_killed(world, random):
    yield from _killed(random.choice([world.waiter, world.giver]))


@fault("worker")
def worker_killed(world, random):
    yield from _killed(random.choice(world.workers))


@fault("worker")
def no_worker(world, random):
    for worker in world.workers:
        worker.kill()
    # Long enough for leases to lapse with nobody to keep time.
    time.sleep(2 * LEASE)
    yield True
    for worker in world.workers:
        worker.start()


def _killed(process):
    process.kill()
    yield True
    process.start()


@fault("client")
def carrier_paused(world, random):
    carrier = random.choice(world.carriers)
    world.sees(lambda: carrier.name in world.journals.latest, SECONDS_TO_STRIKE)
    with frozen(carrier.process.pid):
        time.sleep(1.5 * LEASE)
        latest = world.journals.follow().latest.get(carrier.name)
        yield bool(latest and latest.turn)


@fault("link")
def replies_lost(world, random):
    proxy = random.choice(world.machines).proxy
    proxy.loss = random.uniform(0.05, 0.4)
    yield _rises(world, lambda: proxy.lost)
    proxy.mend()


@fault("link")
def link_cut_after_a_save(world, random):
    proxy = random.choice(world.machines).proxy
    proxy.lose_reply_to("save", then_down=True)
    yield world.sees(lambda: proxy.down, SECONDS_TO_STRIKE) and _rises(
        world, lambda: _heard(world, "pending")
    )
    proxy.mend()


@fault("link")
def link_cut_after_a_catch(world, random):
    proxy = random.choice(world.machines).proxy
    proxy.lose_reply_to(random.choice(["catch", "look"]), then_down=True)
    yield world.sees(lambda: proxy.down, SECONDS_TO_STRIKE)
    proxy.mend()


@fault("server")
def server_killed(world, random):
    world.server.kill()
    yield True
    world.server.start()


@fault("server")
def server_paused(world, random):
    """Past the clients' timeout: it then runs requests whose senders have given up."""
    with frozen(world.server.process.pid):
        yield _rises(world, lambda: _heard(world, "pending") + _heard(world, "unreachable"))


@fault("server")
def scripts_flushed(world, random):
    yield bool(world.server.client.script_flush())


@fault("server")
def memory_full(world, random):
    world.server.client.config_set("maxmemory", 1)
    yield _rises(world, lambda: _heard(world, "server_full"))
    world.server.client.config_set("maxmemory", 0)


@fault("server")
def disk_full(world, random):
    """A limit on the size of the server's files. It dies of the write that does not fit."""
    server = world.server
    server.kill()
    sizes = [file.stat().st_size for file in (newest_log(server.folder), server.folder / "log")]
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    # The server inherits the limit, and this process writes no file meanwhile.
    resource.setrlimit(
        resource.RLIMIT_FSIZE, (max(sizes) + random.randrange(20_000, 100_000), usual[1])
    )
    try:
        server.start()
    except AssertionError:
        # The clients filled the disk before it had answered us.
        if server.process.poll() is None:
            raise
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    yield world.sees(lambda: server.process.poll() is not None, SECONDS_TO_STRIKE)
    server.restart()


@fault("server")
def torn_tail(world, random):
    """The start of one more write, as a power cut leaves it: here, part of the last one again."""
    world.server.kill()
    file = newest_log(world.server.folder)
    written = file.read_bytes()
    last = written[written.rfind(_MULTI) :].partition(b"EXEC\r\n")[0]
    can_tear = last.startswith(_MULTI) and written.endswith(b"\r\n")
    if can_tear:
        with file.open("ab") as tail:
            tail.write(last[: random.randrange(1, len(last))])
    yield can_tear
    world.server.start()
