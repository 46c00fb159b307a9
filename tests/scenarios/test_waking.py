"""An idle receiver is woken, and a giver is told when nothing can wake it."""

import os

from tests.support.batons import baton
from tests.support.waiting import is_waiting, until


def test_a_blocked_wait_returns_on_an_offer_and_consumes_nothing(relay, cli):
    builder = relay("build", session="s1")
    builder.open("A-1", title="Export", baton=baton())
    wait = cli.start("wait", "--as", "review")
    until(lambda: is_waiting(builder, "review"))
    offered = cli("offer", "A-1", "--to", "review", "--as", "build", session="s1")
    assert "review was waiting and has been woken." in offered.lines
    assert "Stop work on A-1" in offered.out
    assert cli.finish(wait).lines[0] == "A-1 (Export) is offered to review by build"
    assert builder.show("A-1").state == "offered"


def test_an_offer_made_before_the_wait_is_caught_once(relay, cli):
    relay("build").open("A-1", title="t", baton=baton(), to="review")
    caught = cli("wait", "--catch", "--as", "review")
    assert caught.lines[0] == "Caught A-1 at r1 from build via offer"
    assert "It grants no permissions" in caught.out
    assert "timeout: " in cli("wait", "--catch", "--as", "review", "--timeout", "0.1", code=7).err


def test_the_giver_hears_of_a_receiver_that_is_unknown_or_long_silent(relay, cli, advance):
    relay("review").wait(timeout=0)
    cli("open", "A-1", "--title", "t", "--baton", "-", "--lease", "9h", stdin=baton())
    assert "reveiw has never been seen" in cli("offer", "A-1", "--to", "reveiw").out
    advance("3h")
    assert (
        "Warning: review is not waiting, so nothing can wake it now; last seen 3h00m ago"
        in cli("offer", "A-1", "--to", "review").out
    )


def test_a_wait_that_was_stopped_no_longer_counts_as_waiting(relay, cli):
    wait = cli.start("wait", "--as", "review")
    until(lambda: is_waiting(relay(), "review"))
    wait.terminate()
    cli.finish(wait, code=143)
    assert not is_waiting(relay(), "review")


def test_an_uncaught_offer_and_a_silent_carrier_come_to_the_persons_attention(relay, cli, advance):
    builder = relay("build")
    builder.open("QUIET", title="t", lease="9h")
    builder.open("OFFERED", title="t", baton=baton(), to="review")

    def needing():
        return [(w["ref"], w["needs"]) for w in cli("status", "--json", "--attention").json]

    advance("14m")
    assert needing() == []
    advance("2m")
    assert needing() == [("OFFERED", "overdue")]
    advance("105m")
    builder.check_in(heard=False)
    assert needing() == [("QUIET", "overdue"), ("OFFERED", "overdue")]
    builder.save("QUIET", baton())
    assert needing() == [("OFFERED", "overdue")]
    assert relay("review").catch_next(0).ref == "OFFERED"


def test_a_catch_whose_brief_cannot_be_delivered_is_undone(relay, cli):
    leg = relay("build").open("A-1", title="t", baton=baton(), to="review")
    for command in (("continue",), ("wait", "--catch"), ("continue", "A-1", "--json")):
        read_end, write_end = os.pipe()
        os.close(read_end)
        assert "put back" in cli(*command, "--as", "review", stdout=write_end, code=1).err
        os.close(write_end)
        assert relay().show("A-1").state == "offered"
    assert leg.save(baton("the giver's leg is whole")).rev == 2
    assert cli("continue", "--as", "review").lines[0] == "Caught A-1 at r2 from build via offer"
