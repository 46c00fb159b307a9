"""Kept-open clients that wake each other, or write flat out. Prints its samples as JSON.

This runs under a peer's own Python too, so each kind imports its library only when it is used.
"""

import json
import multiprocessing
import os
import sys
import time

from tests.bench import texts

BATONS = list(texts.history(1, 50))


class Handsoff:
    """The receiver has the work's record."""

    def __init__(self, name):
        from handsoff import Relay

        self.relay, self.name = Relay(handle=name), name

    def prepare(self):
        self.leg = self.relay.open(f"W-{os.urandom(6).hex()}", title="t", baton=BATONS[0])

    def send(self):
        self.leg.offer("receiver")

    def receive(self):
        self.ref = self.relay.wait(timeout=10).work.ref

    def finish(self):
        self.relay.done(self.ref)

    def write(self, number):
        self.leg.save(BATONS[number % len(BATONS)])

    def stored(self, count):
        assert self.relay.show(self.leg.ref).rev == count + 1
        assert self.relay.baton(self.leg.ref).to_markdown() == BATONS[(count - 1) % len(BATONS)]


class HandsoffCaught(Handsoff):
    """The receiver holds the work, and has its baton parsed."""

    def receive(self):
        leg = self.relay.catch_next(10)
        self.ref = leg.ref
        assert leg.baton.next_action in BATONS[0]


class Floor:
    """The least that Redis and redis-py can do for the same: one bare script, synced to disk."""

    def __init__(self, name):
        import redis

        self.redis, self.key = redis.Redis.from_url(os.environ["FLOOR_URL"]), os.urandom(6).hex()
        self.offer, self.catch, self.save = map(
            self.redis.register_script,
            (
                "redis.call('HSET', 'w', 'to', 1) return redis.call('XADD', 'in', '*', 'ref', 'w')",
                "redis.call('HSET', 'w', 'by', 1) return redis.call('HGET', 'w', 'text')",
                "local rev = redis.call('HINCRBY', KEYS[1], 'rev', 1) "
                "return redis.call('HSET', KEYS[1], rev, ARGV[1])",
            ),
        )

    def prepare(self):
        self.redis.hset("w", "text", BATONS[0])

    def send(self):
        self.offer()

    def receive(self):
        assert self.redis.xread({"in": 0}, block=10_000)

    def finish(self):
        self.redis.delete("in")

    def write(self, number):
        self.save([self.key], [BATONS[number % len(BATONS)]])

    def stored(self, count):
        assert self.redis.hlen(self.key) == count + 1


class FloorCaught(Floor):
    def receive(self):
        super().receive()
        assert self.catch().decode() == BATONS[0]


class Switchboard:
    def __init__(self, name):
        from switchboard import Client

        self.client, self.key = Client(agent_id=name), os.urandom(6).hex()
        self.client.register(name=name)

    def prepare(self):
        pass

    finish = prepare

    def send(self):
        self.client.send("receiver", BATONS[0])

    def receive(self):
        assert self.client.inbox(wait=10)

    def write(self, number):
        self.client.board_set(self.key, BATONS[number % len(BATONS)])

    def stored(self, count):
        assert self.client.board_get(self.key) == BATONS[(count - 1) % len(BATONS)]


def _receive(kind, count, pipe):
    party = kind("receiver")
    for _ in range(count):
        pipe.send("ready")
        party.receive()
        had_at = time.monotonic()
        party.finish()
        pipe.send(had_at)


def wakes(kind, count):
    """Milliseconds from just before the sender's call until the receiver has it."""
    ours, theirs = multiprocessing.Pipe()
    receiver = FORK.Process(target=_receive, args=(kind, count + 20, theirs), daemon=True)
    receiver.start()
    theirs.close()
    party, samples = kind("sender"), []
    for _ in range(count + 20):
        ours.recv()
        party.prepare()
        time.sleep(0.005)  # for the receiver to block
        sent_at = time.monotonic()
        party.send()
        samples.append((ours.recv() - sent_at) * 1000)
    receiver.join()
    return samples[20:]


def _write(kind, number, count, start, results):
    party = kind(f"writer-{number}")
    party.prepare()
    start.wait()
    began = time.monotonic()
    for write in range(count):
        party.write(write)
    ended = time.monotonic()
    start.wait()
    party.stored(count)
    results.put((began, ended))


def writers(kind, count):
    """Writes a second, by eight processes together."""
    start, results = FORK.Barrier(8, timeout=120), FORK.Queue()
    for number in range(8):
        FORK.Process(target=_write, args=(kind, number, count, start, results), daemon=True).start()
    began, ended = zip(*(results.get(timeout=120) for _ in range(8)), strict=True)
    return [8 * count / (max(ended) - min(began))]


FORK = multiprocessing.get_context("fork")

if __name__ == "__main__":
    measure, kind, count = sys.argv[1:]
    print(json.dumps(globals()[measure](globals()[kind], int(count))))
