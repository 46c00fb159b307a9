"""A Leg: its fence, its revisions, and its background renewal."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from handsoff import AsyncRelay, Baton, Conflict, NotCarrier, Parts, QualityRefused
from tests.support.batons import baton
from tests.support.histories import acts
from tests.support.waiting import until


def test_two_relays_pass_work(relay):
    leg = relay("build").open("BILL-52", title="Export", baton=Baton.parse(baton()))
    assert leg.save(Baton.parse(baton("newer"))).rev == 2
    leg.offer(to="review")
    caught = relay("review").catch_next(timeout=5)
    assert (caught.ref, caught.rev, caught.baton.true_now) == ("BILL-52", 2, "newer")
    assert caught.number > leg.number
    assert relay("review").catch_next(timeout=0) is None


def test_relays_given_no_session_are_different_carriers(relay):
    relay("build").open("A-1", title="t")
    with pytest.raises(NotCarrier):
        relay("build").renew("A-1")


def test_a_superseded_leg_is_dead_even_when_its_carrier_holds_the_work_anew(relay):
    builder = relay("build")
    old = builder.open("A-1", title="t", baton=baton())
    old.end()
    new = builder.catch("A-1")
    for write in (old.renew, old.end, old.release, old.done, lambda: old.flip("x", "why")):
        with pytest.raises(NotCarrier):
            write()
    with pytest.raises(NotCarrier) as raised:
        old.save(baton("stale"))
    assert builder.baton("A-1", late=raised.value.late_save).true_now == "stale"
    assert new.save(baton("fresh")).rev == 2


def test_a_superseded_leg_cannot_act_for_its_handles_court(relay):
    builder = relay("build")
    old = builder.open("A-1", title="t", baton=baton())
    old.offer("review")
    relay("review").catch("A-1").offer("build")
    for write in (old.done, old.withdraw, lambda: old.flip("x", "why")):
        with pytest.raises(NotCarrier):
            write()


def test_a_leg_follows_its_own_resume(relay, advance):
    leg = relay("build").open("A-1", title="t", baton=baton())
    first = leg.number
    advance("31m")
    assert leg.save(baton("after the lapse")).resumed
    assert leg.number > first
    assert (leg.work.state, leg.work.via) == ("held", "resume")
    assert not leg.save(baton("and on")).resumed


def test_a_leg_never_undoes_a_revision_that_it_has_not_seen(relay):
    builder = relay("build")
    leg = builder.open("A-1", title="t", baton=baton())
    builder.save("A-1", baton("by a subagent"))
    leg.save(Parts(add_traps=("a part goes on top",)))
    for write in (leg.save, lambda text: leg.offer("review", baton=text)):
        with pytest.raises(Conflict) as raised:
            write(baton("from r1"))
        assert builder.baton("A-1", late=raised.value.late_save).true_now == "from r1"
    assert leg.refresh().true_now == "by a subagent"
    assert leg.save(baton("merged")).rev == 4


def test_parts_added_at_once_are_all_kept(relay):
    builder = relay("build")
    builder.open("A-1", title="t")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: builder.save("A-1", Parts(add_traps=(f"trap {n}.",))), range(40)))
    assert all(f"trap {n}." in builder.baton("A-1").traps for n in range(40))
    assert (builder.show("A-1").rev, builder.show("A-1").late_saves) == (40, 0)


def test_an_offer_with_a_rough_baton_saves_nothing(relay):
    leg = relay("build").open("A-1", title="t", baton=baton())
    with pytest.raises(QualityRefused):
        leg.offer("review", baton=Baton(true_now="only this"))
    assert relay().show("A-1").rev == 1


def test_within_a_leg_the_lease_is_renewed_and_leaving_ends_it(relay):
    builder = relay("build")
    with builder.open("A-1", title="t", lease="3s") as leg:
        first = leg.work.lease_expires_at
        until(lambda: builder.show("A-1").lease_expires_at > first)
    assert acts(builder, "A-1") == ["open", "end", "drop"]
    assert builder.catch_next(0) is None


def test_an_exception_in_a_leg_is_a_crash_that_wakes_its_handle(relay):
    with pytest.raises(ZeroDivisionError), relay("build").open("A-1", title="t"):
        raise ZeroDivisionError("text that is nobody's business")
    assert relay("build").catch_next(0).work.handover == "stopped by ZeroDivisionError"


@pytest.mark.parametrize("status", [0, 1])
def test_an_exit_in_a_leg_is_a_crash_unless_it_is_a_success(relay, status):
    with pytest.raises(SystemExit), relay("build").open("A-1", title="t"):
        raise SystemExit(status)
    assert bool(relay("build").catch_next(0)) == bool(status)


def test_a_relay_takes_a_folder_and_its_times_as_text(relay, scratch):
    assert relay(folder=str(scratch), timeout="10s", patience="1s").status() == []


def test_nothing_renews_a_leg_once_it_has_offered(relay):
    with relay("build").open("A-1", title="t", baton=baton()) as leg:
        deadline = leg.offer("review").work.lease_expires_at
        assert leg.keep()
        assert leg.work.lease_expires_at == deadline
    assert (leg.work.state, leg.work.carrier) == ("offered", None)


def test_a_leg_that_is_taken_finds_out_and_leaves_quietly(relay):
    with relay("build").open("A-1", title="t", lease="3s") as leg:
        relay("review").catch("A-1", take=True, reason="urgent")
        assert "review" in until(lambda: leg.lost).detail
    assert acts(relay(), "A-1") == ["open", "catch"]


def test_the_async_relay_does_the_same(server):
    async def scenario():
        async with AsyncRelay(handle="build") as builder, AsyncRelay(handle="review") as reviewer:
            waiting = asyncio.create_task(reviewer.catch_next(30, lease="3s"))
            leg = await builder.open("A-1", title="t", baton=baton())
            await leg.offer("review", baton=baton("second"))
            async with await waiting as caught:
                assert caught.baton.true_now == "second"
                first = caught.work.lease_expires_at
                while caught.work.lease_expires_at == first:
                    await asyncio.sleep(0.01)
            with pytest.raises(NotCarrier):
                await leg.renew()
            return [event.act for event in await builder.log("A-1")]

    assert asyncio.run(scenario()) == ["open", "save", "offer", "catch", "end", "drop", "refusal"]


def test_a_catch_cancelled_at_any_moment_is_either_delivered_or_undone(relay):
    builder = relay("build")

    async def cancel_after(turns):
        async with AsyncRelay(handle="review") as reviewer:
            await reviewer.status()
            catching = asyncio.create_task(reviewer.catch_next(30))
            for _ in range(turns):
                await asyncio.sleep(0)
            catching.cancel()
            return (await asyncio.gather(catching, return_exceptions=True))[0]

    undone = 0
    for turns in range(40):
        builder.open(f"A-{turns}", title="t", baton=baton(), to="review")
        result = asyncio.run(cancel_after(turns))
        work = builder.show(f"A-{turns}")
        if isinstance(result, asyncio.CancelledError):
            assert (work.state, work.carrier) == ("offered", "build")
            undone += "undo" in acts(builder, work.ref)
            builder.close(work.ref, "cancelled")
        else:
            assert (work.state, work.carrier) == ("held", "review")
    assert undone
