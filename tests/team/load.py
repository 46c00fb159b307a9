"""Writers, a watcher and a waiter that run through whatever a test does to the servers."""

import asyncio
import itertools
import threading
from concurrent.futures import Future
from contextlib import suppress

from handsoff import AsyncRelay, Relay
from handsoff.errors import SavePending, Unreachable
from tests.support.batons import baton
from tests.support.waiting import is_waiting, until


def in_background(function, *args):
    """On a thread that cannot keep a failed test from ending."""
    future = Future()

    def run():
        try:
            future.set_result(function(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def eventually(call):
    def attempt():
        with suppress(Unreachable):
            return [call()]

    return until(attempt, seconds=60)[0]


class Load:
    def __init__(self, url, workspace):
        self._place = {"url": url, "workspace": workspace}
        self.relay = Relay(handle="owner", **self._place)
        self.saves = {"SYNC": {}, "ASYNC": {}}
        """For each work, every text sent -> its receipt, or None if it was kept as pending."""
        self._stop = threading.Event()
        self._seen = []
        self._last = self.relay.open("LAST", title="t", baton=baton())
        self._watcher = in_background(self._watch)
        self._waiter = in_background(self._wait)
        self._writers = [
            in_background(self._write),
            in_background(asyncio.run, self._write_awaited()),
        ]
        until(lambda: is_waiting(self.relay, "review"))
        self.await_progress()

    def _texts(self):
        numbers = itertools.takewhile(lambda _: not self._stop.wait(0.003), itertools.count())
        return (f"Step {number} is done." for number in numbers)

    def _write(self):
        with Relay(handle="sync", **self._place) as relay:
            leg = relay.open("SYNC", title="t")
            for text in self._texts():
                try:
                    self.saves["SYNC"][text] = leg.save(baton(text))
                except SavePending:
                    self.saves["SYNC"][text] = None

    async def _write_awaited(self):
        async with AsyncRelay(handle="async", **self._place) as relay:
            leg = await relay.open("ASYNC", title="t")
            for text in self._texts():
                try:
                    self.saves["ASYNC"][text] = await leg.save(baton(text))
                except SavePending:
                    self.saves["ASYNC"][text] = None

    def _watch(self):
        with Relay(handle="watcher", **self._place) as relay:
            for event in relay.watch("0"):
                self._seen.append(event.id)
                if event.act == "catch":
                    return

    def _wait(self):
        with Relay(handle="review", **self._place) as relay:
            return relay.catch_next(timeout=170).ref

    def await_progress(self, more=20):
        """Until each writer has had that many more saves accepted."""

        def accepted():
            for writer in self._writers:
                assert not writer.done(), writer.result()
            return [sum(map(bool, list(saves.values()))) for saves in self.saves.values()]

        before = accepted()
        until(lambda: all(b + more <= a for b, a in zip(before, accepted(), strict=True)), 90)

    def finish_and_check(self):
        """Each text is stored once and in order, and the watcher and waiter missed nothing."""
        self._stop.set()
        for writer in self._writers:
            writer.result(60)
        eventually(lambda: self._last.offer("review"))
        assert self._waiter.result(60) == "LAST"
        self._watcher.result(60)
        assert len(set(self._seen)) == len(self._seen)
        for ref, saves in self.saves.items():
            stored = self.relay.show(ref).rev
            assert stored == len(saves), f"{ref}: {stored} revisions for {len(saves)} saves"
            for rev, (text, receipt) in enumerate(saves.items(), 1):
                assert self.relay.revision(ref, rev).baton.true_now == text
                assert receipt is None or receipt.rev == rev
            assert {event.id for event in self.relay.log(ref)} <= set(self._seen)
        self.relay.disconnect()
