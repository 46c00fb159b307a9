"""What is said of a work reaches whoever carries it, and nobody is told what is no longer true."""

import pytest

from tests.support.batons import baton
from tests.support.waiting import is_waiting, until


def told(relay):
    return [notice.event.text or notice.event.act for notice in relay.notices()]


@pytest.mark.parametrize("meanwhile", ["lapsed", "offered"])
@pytest.mark.parametrize("carries_on", [True, False])
def test_a_carrier_that_had_stopped_gets_a_note_only_if_it_carries_on(
    relay, advance, meanwhile, carries_on
):
    builder = relay("build")
    leg = builder.open("A-1", title="t", baton=baton())
    advance("31m") if meanwhile == "lapsed" else leg.offer("review")
    relay().note("A-1", "stop")
    assert told(builder) == []
    if carries_on:
        leg.renew() if meanwhile == "lapsed" else leg.withdraw()
    else:
        assert relay("review").catch("A-1").brief.attention[-1].text == "stop"
    assert told(builder) == ["stop"] * carries_on


def test_a_catch_keeps_a_note_that_is_older_than_its_brief(relay):
    relay("plan").open("A-1", title="t", baton=baton(), to="build")
    relay().note("A-1", "for the review", to="review")
    relay("build").catch("A-1").offer("review")
    relay().note("A-1", "in the brief")
    wake = relay("review").wait(catch=True, timeout=0)
    assert [event.text for event in wake.brief.attention] == ["in the brief"]
    assert [notice.event.text for notice in wake.notices] == ["for the review"]


def test_a_save_repeats_a_note_to_its_handle(server, cli):
    cli("open", "A-1", "--title", "t")
    cli("note", "A-1", "wrong branch", "--to", "owner", "--as", "review")
    assert "wrong branch" in cli("save", "A-1", stdin=baton()).err


def test_whoever_reopens_work_is_shown_its_notes(relay, cli):
    relay("build").open("A-1", title="t", baton=baton()).done()
    relay("review").note("A-1", "July is wrong")
    assert "Note on A-1 from review: July is wrong" in cli("reopen", "A-1").lines


def test_a_namesake_that_waits_does_not_count_as_the_carrier_woken(relay, cli):
    relay("build").open("A-1", title="t")
    cli.start("wait", "--as", "build", session="namesake")
    until(lambda: is_waiting(relay(), "build"))
    assert not relay().note("A-1", "for the carrier").receiver.waiting
    assert not relay().note("A-1", "for it by name", to="build").receiver.waiting
    relay("plan").open("A-2", title="t")
    assert relay().note("A-2", "for the handle", to="build").receiver.waiting


def test_a_note_to_the_handle_of_a_successor_is_not_for_its_giver(relay):
    giver, successor = relay("build"), relay("build")
    giver.open("A-1", title="t", baton=baton())
    giver.offer("A-1", to="build", reserve=successor.session)
    relay().note("A-1", "before the catch", to="build")
    assert (told(giver), told(successor)) == ([], ["before the catch"])
    successor.catch("A-1")
    relay().note("A-1", "after it", to="build")
    assert (told(giver), told(successor)) == ([], ["after it"])


@pytest.mark.parametrize("meanwhile", ["lapse", "crash"])
def test_a_giver_that_carries_on_still_hears_that_its_offer_came_back(relay, advance, meanwhile):
    builder = relay("build")
    leg = builder.open("A-1", title="t", baton=baton(), to="review")
    relay("review").decline("A-1", "no access")
    advance("31m") if meanwhile == "lapse" else leg.end(how="crash")
    assert [notice.event.act for notice in builder.check_in(resume=True).notices] == ["decline"]
    leg.end()
    assert told(builder) == []


def test_a_decline_reaches_the_handle_of_a_giver_that_has_gone(relay):
    relay("build").open("A-1", title="t", baton=baton(), to="review").end(how="exit")
    relay("review").decline("A-1", "no access")
    assert told(relay("build")) == ["decline"]


def test_work_that_is_only_offered_and_declined_is_flagged(relay):
    builder, reviewer = relay("build"), relay("review")
    leg = builder.open("A-1", title="t", baton=baton())
    flags = []
    for _ in range(4):
        flags.append(leg.offer("review").work.flagged)
        reviewer.decline("A-1", "no")
    assert flags == [None, None, None, "bouncing"]


@pytest.mark.parametrize("cut_off", ["lapse", "take", "exit", "stall"])
def test_a_rescuer_gets_what_the_last_carrier_was_told_until_a_save(relay, cli, advance, cut_off):
    def rescue():
        if cut_off == "lapse":
            advance("31m")
        elif cut_off != "take":
            work = relay().show("A-1")
            relay(work.carrier, session=work.session).end("A-1", how=cut_off)
        return cli("continue", "A-1", "--take", "--reason", "it hung", session="rescuer").out

    relay("build").open("A-1", title="t").flip("review", "look at the refund path")
    relay("plan").note("A-1", "mind the rounding")
    relay("review").catch("A-1")
    brief = rescue()
    assert "Since the last save, build said: look at the refund path" in brief
    assert "mind the rounding" in brief
    cli("save", "A-1", stdin=baton(), session="rescuer")
    brief = rescue()
    assert "refund" not in brief
    assert "rounding" not in brief


def test_pool_work_that_went_on_to_turns_does_not_fall_back_into_the_pool(relay, advance):
    relay("plan").open("A-1", title="t", baton=baton(), ready=True)
    relay("build").claim().flip("owner", "approved; yours to merge")
    relay().catch("A-1")
    advance("31m")
    assert relay("other").catch_next(0, ready=True) is None
    assert relay().status()[0].state == "dropped"


@pytest.mark.parametrize("where", [("--turn", "build"), ("--ready",)])
def test_the_reason_for_a_reopen_reaches_the_catcher(relay, cli, where):
    relay("build").open("A-1", title="t", baton=baton()).done()
    cli("reopen", "A-1", *where, "--reason", "July is wrong")
    assert cli("continue", "A-1", "--as", "build").out.count("July is wrong") == 1


def test_the_reason_for_an_end_reaches_the_receiver_of_an_open_offer(relay, cli):
    relay("build").open("A-1", title="t", baton=baton(), to="owner").end("it does not build")
    assert "Reason: it does not build" in cli("continue").lines


def test_a_brief_names_an_unfinished_prerequisite(relay, cli):
    builder = relay("build")
    builder.open("FIRST", title="t")
    builder.open("A-1", title="t").end()
    builder.amend("A-1", after=["FIRST"])
    assert "it comes after FIRST" in cli("continue", "A-1").out


def test_only_the_terminal_that_lost_the_work_is_told_to_stop(server, cli):
    second = {"start_new_session": True}
    cli("open", "A-1", "--title", "t")
    cli("continue", "A-1", "--take", **second)
    cli("wait", "--timeout", "0", code=7, **second)
    assert "stop work" in cli("wait", "--timeout", "0").out


def test_a_carrier_that_reopens_is_not_told_to_stop(relay):
    builder = relay("build")
    builder.open("A-1", title="t")
    relay().close("A-1", "cancelled", take=True)
    assert told(builder) == ["close"]
    builder.reopen("A-1")
    assert told(builder) == []


def test_a_receiver_that_has_the_offer_anew_is_not_told_to_stop(relay):
    reviewer = relay("review")
    relay("build").open("A-1", title="t", baton=baton(), to="review")
    taken = relay().catch("A-1", take=True, reason="one more change")
    assert told(reviewer) == ["catch"]
    taken.offer("review")
    assert told(reviewer) == []
