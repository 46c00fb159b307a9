"""`handsoff.testing`, as a user's own tests would use it."""

import asyncio
import threading

import pytest

from handsoff import ContentRefused, NotCarrier
from handsoff.testing import InMemory
from tests.support.batons import baton, secret


def test_it_keeps_the_same_rules_with_no_server_and_no_file(home):
    memory = InMemory()
    builder, reviewer = memory.relay("build"), memory.relay("review")
    leg = builder.open("A-1", title="Export", baton=baton())
    with pytest.raises(ContentRefused):
        leg.save(baton(secret()))
    assert reviewer.catch_next(0, drops=True) is None
    memory.advance("31m")
    caught = reviewer.catch_next(0, drops=True)
    with pytest.raises(NotCarrier):
        leg.save(baton("late"))
    caught.done()
    assert [hit.work.status for hit in builder.search("export")] == ["done"]
    assert not home.exists()


def test_a_blocked_waiter_is_woken():
    memory = InMemory()
    leg = memory.relay("build").open("A-1", title="t", baton=baton())
    threading.Timer(0.05, leg.offer, ["review"]).start()
    assert memory.relay("review").catch_next(8).ref == "A-1"


def test_it_is_awaited_too_and_each_one_is_separate():
    memory = InMemory()
    memory.relay("build").open("A-1", title="t", ready=True)

    async def claim():
        async with memory.async_relay("review") as relay:
            return (await relay.claim()).ref

    assert asyncio.run(claim()) == "A-1"
    assert InMemory().relay("build").status() == []
