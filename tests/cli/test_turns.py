"""Turns, closing, and notes."""

import json

import pytest

from tests.support.batons import baton
from tests.support.waiting import is_waiting, until

OPEN = ("open", "R-1", "--title", "Fix", "--participants", "author,reviewer")


def test_a_review_loop_ends_with_the_person(server, cli):
    cli(*OPEN, "--turn", "author", "--phase", "in-progress", "--as", "author")
    cli("flip", "R-1", "reviewer", "please look", "--phase", "in-review", "--as", "author")
    work = cli("show", "R-1", "--json").json
    assert (work["state"], work["offered_to"], work["carrier"]) == ("offered", "reviewer", None)
    assert "R-1" in cli("mine", "--as", "reviewer").out
    assert "R-1" not in cli("mine", "--as", "author").out
    assert (
        "offered to reviewer" in cli("flip", "R-1", "author", "mine!", "--as", "author", code=3).err
    )

    brief = cli("continue", "--as", "reviewer")
    assert brief.lines[0] == "Caught R-1 at r0 from author via flip"
    assert {"author says: please look", "Phase: in-review"} <= set(brief.lines)
    cli("flip", "R-1", "owner", "approved", "--as", "reviewer")
    assert "your move: approved" in cli("status").lines[2]
    assert cli("close", "R-1", "--status", "merged").out == "Closed R-1 as merged\n"
    assert "closed: " in cli("continue", "R-1", code=3).err

    cli("reopen", "R-1", "--phase", "planning", "--turn", "author")
    cli("rename", "R-1", "--title", "Fix it (done)")
    work = cli("show", "R-1", "--json").json
    assert (work["state"], work["phase"], work["title"]) == ("offered", "planning", "Fix it (done)")
    acts = [json.loads(line)["act"] for line in cli("log", "R-1", "--json").lines]
    assert [act for act in acts if act != "refusal"] == [
        *("open", "flip", "catch", "flip", "close", "reopen", "flip", "rename")
    ]


def test_a_flip_goes_only_to_a_participant_and_one_can_be_added(server, cli):
    assert "not_participant" in cli(*OPEN, "--turn", "stranger", code=3).err
    cli(*OPEN, "--turn", "author")
    flip = ("flip", "R-1", "security", "check the query", "--as", "author")
    fix = cli(*flip, "--json", code=3).json["error"]["fix"]
    cli(*fix.split("`")[1].split()[1:])
    assert cli(*flip).lines[0] == "Flipped R-1 at r0 to security"


def test_closing_what_someone_else_holds_needs_take_and_tells_them(relay, cli):
    builder = relay("build")
    builder.open("A-1", title="t")
    assert "add --take" in cli("close", "A-1", "--status", "cancelled", code=3).err
    cli("close", "A-1", "--status", "done", code=2)
    cli("close", "A-1", "--status", "cancelled", "--take", "--reason", "not needed")
    assert "fix: stop work on it" in cli("renew", "A-1", session=builder.session, code=3).err
    told = cli("wait", "--as", "build", session=builder.session).out
    assert (
        told
        == "owner closed A-1 as cancelled: not needed. It is no longer yours; stop work on it.\n"
    )


@pytest.mark.parametrize(("verb", "passes"), [("offer", 4), ("flip", 6)])
def test_work_that_bounces_with_no_new_revision_is_flagged(relay, cli, verb, passes):
    sides = [relay("a"), relay("b")]

    def pass_on(leg, side):
        to = sides[1 - side].handle
        leg.offer(to) if verb == "offer" else leg.flip(to, "yours")
        return sides[1 - side].catch_next(0)

    leg = sides[0].open("A-1", title="t", baton=baton())
    for turn in range(10):
        leg.save(baton(f"turn {turn}"))
        leg = pass_on(leg, turn % 2)
    leg.save(baton("the last real change"))
    for turn in range(passes - 1):
        leg = pass_on(leg, turn % 2)
    assert pass_on(leg, 1) is None
    assert "flagged: bouncing" in cli("status").lines[2]

    leg = sides[0].catch("A-1")
    assert leg.save(baton("a real change")).work.flagged is None


def test_a_note_wakes_the_carrier_once_moves_nothing_and_stays_in_the_history(relay, cli):
    builder = relay("build")
    builder.open("A-1", title="t")
    carrier = ("wait", "--as", "build")
    wait = cli.start(*carrier, session=builder.session)
    until(lambda: is_waiting(builder, "build"))
    cli("note", "A-1", "the index is missing", "--as", "review")
    assert cli.finish(wait).out == "Note on A-1 from review: the index is missing\n"
    cli(*carrier, "--timeout", "0", session=builder.session, code=7)
    assert builder.end("A-1").leg == 1
    assert "the index is missing" in cli("log", "A-1").out
    assert "note by review to build: the index is missing" in cli("continue").out


def test_whom_a_note_reaches(relay, cli):
    builder, namesake, tester, reviewer = (relay(h) for h in ("build", "build", "test", "review"))
    builder.open("A-1", title="t", baton=baton())
    tester.wait(timeout=0)

    def heard():
        wakes = [one.wait(timeout=0) for one in (namesake, builder, tester)]
        return [[notice.event.text for notice in wake.notices] if wake else [] for wake in wakes]

    cli("note", "A-1", "for the carrier")
    assert heard() == [[], ["for the carrier"], []]
    cli("note", "A-1", "for one", "--to", "test")
    assert heard() == [[], [], ["for one"]]
    assert "2 other handles" in cli("note", "A-1", "for all", "--all").out
    assert heard() == [["for all"], [], ["for all"]]

    builder.offer("A-1", to="review")
    cli("note", "A-1", "for the receiver")
    assert reviewer.catch("A-1").brief.attention[-1].text == "for the receiver"
    assert reviewer.notices() == ()


def test_a_carrier_cannot_finish_without_being_shown_a_note(server, cli):
    cli("open", "A-1", "--title", "t", "--status", "in-progress")
    assert "put -- before" in cli("note", "A-1", "- wrong branch", code=2).err
    cli("note", "A-1", "--as", "review", "--", "- wrong branch")
    assert "- wrong branch" in cli("save", "A-1", stdin=baton()).err
    assert "- wrong branch" in cli("done", "A-1").err
    cli("wait", "--timeout", "0", code=7)
