"""Who is woken by what."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.batons import baton
from tests.support.waiting import is_waiting, until

# Less than the ten seconds after which a waiter looks again by itself.
WOKEN = 7


@pytest.fixture
def waiting(relay):
    """Starts a wait, and returns its future once it is blocked."""
    with ThreadPoolExecutor() as pool:

        def start(waiter, **options):
            future = pool.submit(waiter.wait, timeout=9, **options)
            until(lambda: is_waiting(waiter, waiter.handle))
            return future

        yield start


def test_a_session_is_not_woken_by_its_own_offer_but_its_namesake_is(relay):
    builder = relay("build")
    builder.open("A-1", title="t", baton=baton()).offer("build")
    assert builder.wait(timeout=0) is None
    assert relay("build").wait(timeout=0).work.ref == "A-1"


@pytest.mark.parametrize("act", ["decline", "withdraw", "expire"])
def test_a_returned_offer_wakes_its_live_giver_once(relay, waiting, act):
    builder = relay("build")
    leg = builder.open("A-1", title="t", baton=baton())
    leg.offer("review", expires="1s" if act == "expire" else None)
    wake = waiting(builder)
    if act == "decline":
        relay("review").decline("A-1", "no access")
    elif act == "withdraw":
        leg.withdraw()
    assert [notice.event.act for notice in wake.result(WOKEN).notices] == [act]
    assert builder.show("A-1").state == "held"
    assert builder.wait(timeout=0) is None


def test_news_of_a_returned_offer_is_void_once_the_work_has_moved_on(relay):
    builder = relay("build")
    leg = builder.open("A-1", title="t", baton=baton(), to="review")
    relay("review").decline("A-1", "no")
    leg.offer("test")
    assert builder.wait(timeout=0) is None


def test_an_offer_outlives_its_givers_leg_and_then_drops_when_declined(relay, waiting, advance):
    relay("build").open("A-1", title="t", baton=baton(), to="review")
    advance("31m")
    assert relay().show("A-1").state == "offered"
    wake = waiting(relay("rescue"), drops=True)
    relay("review").decline("A-1", "no")
    assert wake.result(WOKEN).work.drop_reason == "offer declined"


@pytest.mark.parametrize("how", ["declined", "expired", "flip declined"])
def test_an_offer_that_comes_back_after_its_leg_stays_dropped_and_its_giver_is_told(
    relay, cli, advance, how
):
    builder = relay("build")
    with builder.open("A-1", title="t", baton=baton()) as leg:
        if how == "flip declined":
            leg.flip("review", "yours")
        else:
            leg.offer("review", expires="40m" if how == "expired" else None)
        advance("41m")
        if how != "expired":
            relay("review").decline("A-1", "no")
        assert builder.check_in(resume=True).legs == ()
        leg.keep()
    work = builder.show("A-1")
    assert (work.state, work.drop_reason) == ("dropped", f"offer {how.split()[-1]}")
    told = cli("wait", "--as", "build", "--timeout", "0", session=builder.session).out
    assert "It has dropped; to take it back, run `handsoff continue A-1 --as build`" in told


@pytest.mark.parametrize("how", ["crash", None])
def test_only_a_loss_wakes_the_carriers_handle_and_the_pool(relay, how):
    relay("planner").open("A-1", title="t", ready=True)
    relay("build").claim().end(how=how)
    assert relay("rescue").wait(timeout=0, drops=True)
    assert bool(relay("build").wait(timeout=0)) == (how == "crash")
    assert bool(relay("other").wait(timeout=0, ready=True)) == (how == "crash")
    assert relay("other").wait(timeout=0) is None


def test_with_no_worker_a_waiter_settles_a_deadline_set_after_it_began(relay, waiting):
    wake = waiting(relay("rescue"), drops=True, catch=True)
    relay("build").open("A-1", title="t", lease="200ms")
    assert wake.result(WOKEN).brief.work.via == "drop"


def test_a_mass_lapse_hides_nothing_from_a_look(relay, advance):
    builder = relay("build")
    for number in range(150):
        builder.open(f"A-{number}", title="t")
    relay("late").open("LAST", title="t", lease="31m")
    advance("32m")
    assert relay("late").catch_next(0).ref == "LAST"


def test_finishing_a_prerequisite_wakes_the_pool(relay, waiting):
    planner = relay("planner")
    first = planner.open("A-1", title="t", baton=baton())
    planner.open("A-2", title="t", after=["A-1"], labels=["db"])
    wake = waiting(relay("build"), label="db", catch=True)
    assert first.done().freed == ("A-2",)
    assert wake.result(WOKEN).brief.work.ref == "A-2"


def test_a_directed_offer_wakes_only_its_receiver(server, relay, waiting):
    wakes = {handle: waiting(relay(handle)) for handle in ("review", "test")}
    until(lambda: server.client.info("clients")["blocked_clients"] == 2)
    relay("build").open("A-1", title="t", baton=baton(), lease="2h", to="review")
    assert wakes["review"].result(WOKEN).work.ref == "A-1"
    assert not server.client.exists("handsoff:{default}:inbox:test")
    assert not wakes["test"].done()
    relay("build").note("A-1", "you may go", to="test")


def test_a_waiter_outlasts_a_restart(server, relay, waiting):
    wake = waiting(relay("review"), catch=True)
    server.restart()
    relay("build").open("A-1", title="t", baton=baton(), to="review")
    assert wake.result(WOKEN).brief.work.carrier == "review"


def test_a_save_that_clears_a_bounce_wakes_the_receiver(relay, waiting):
    sides = [relay("a"), relay("b")]
    sides[0].open("A-1", title="t", baton=baton())
    for turn in range(4):
        leg = sides[turn % 2].catch("A-1")
        leg.offer(sides[1 - turn % 2].handle)
    wake = waiting(sides[0])
    leg.save(baton("a real change"))
    assert wake.result(WOKEN).work.ref == "A-1"


def test_a_carrier_hears_that_a_take_was_undone(relay):
    builder, taker = relay("build"), relay("review")
    builder.open("A-1", title="t")
    assert taker.undo_catch(taker.catch("A-1", take=True, reason="urgent").brief)
    assert [notice.event.act for notice in builder.notices()] == ["catch", "undo"]
    assert builder.renew("A-1").leg == 1
