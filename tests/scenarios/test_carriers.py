"""Sessions that share a name, an environment or a repository stay apart."""

import multiprocessing

from handsoff import AlreadyHeld, Relay
from tests.support.batons import baton
from tests.support.repositories import new_repository

AS = ("--as", "build")


def test_a_namesake_cannot_write_without_taking_over(server, cli):
    cli("open", "A-1", "--title", "t", "--baton", "-", *AS, stdin=baton(), session="one")
    for command in ("save", "renew", "end", "continue"):
        refused = cli(command, "A-1", *AS, stdin=baton("two's"), session="two", code=3)
        assert "held by build in session one" in refused.err
    assert "via take" in cli("continue", "A-1", "--take", *AS, session="two").lines[0]
    assert "build took over A-1" in cli("wait", *AS, "--timeout", "0", session="one").out
    cli("renew", "A-1", *AS, session="one", code=3)


def test_a_namesakes_activity_does_not_keep_a_dead_sessions_lease(relay, advance):
    relay("build").open("DEAD", title="t")
    alive = relay("build")
    alive.open("ALIVE", title="t")
    for _ in range(2):
        advance("20m")
        alive.check_in()
        alive.save("ALIVE", baton())
    assert {work.ref: work.state for work in alive.status()} == {"DEAD": "dropped", "ALIVE": "held"}


def test_taking_from_another_handle_needs_a_reason_and_is_recorded(relay, cli):
    builder = relay("build")
    builder.open("A-1", title="t")
    assert "needs a reason" in cli("continue", "A-1", "--take", code=2).err
    assert (
        "Taken over: usage limit" in cli("continue", "A-1", "--take", "--reason", "usage limit").out
    )
    (notice,) = builder.notices()
    assert (notice.event.via, notice.event.by, notice.event.reason) == (
        "take",
        "owner",
        "usage limit",
    )


def test_a_named_session_that_continues_its_own_work_gets_the_brief_again(server, cli):
    cli("open", "A-1", "--title", "t", "--baton", "-", "--lease", "2h", stdin=baton(), session="s")
    assert cli("continue", "A-1", session="s").lines[0] == "You hold A-1 at r1"
    work = cli("show", "A-1", "--json").json
    assert (work["leg"], work["lease_ms"]) == (1, 7_200_000)


def test_plain_terminals_are_one_carrier_with_two_exceptions(server, cli):
    elsewhere = {"start_new_session": True}
    cli("open", "A-1", "--title", "t")
    assert cli("save", "A-1", stdin=baton(), **elsewhere).out == "accepted as r1\n"
    assert "already_held" in cli("continue", "A-1", code=3, **elsewhere).err
    cli("continue", "A-1", "--take", **elsewhere)
    assert "late save 1" in cli("save", "A-1", stdin=baton("superseded"), code=3).err
    assert cli("save", "A-1", stdin=baton(), **elsewhere).out == "accepted as r2\n"
    cli("continue", "A-1", "--take")
    assert cli("save", "A-1", stdin=baton()).out == "accepted as r3\n"


def test_a_child_with_its_parents_environment_consumes_and_overwrites_nothing(relay, cli):
    relay("planner").open("OFFERED", title="t", baton=baton(), to="build")
    parent = {"session": "shared", "env": {"HANDSOFF_AS": "build"}}
    cli("open", "A-1", "--title", "t", "--baton", "-", stdin=baton(), **parent)
    for look in (("status",), ("mine",), ("wait",), ("baton", "OFFERED"), ("show", "OFFERED")):
        cli(*look, **parent)
    assert relay().show("OFFERED").state == "offered"

    cli("save", "A-1", stdin=baton("the parent's"), **parent)
    refused = cli("save", "A-1", "--if-rev", "1", stdin=baton("the child's"), code=3, **parent)
    assert "conflict: A-1 is at r2" in refused.err
    assert cli("baton", "A-1").out == baton("the parent's")
    assert cli("baton", "A-1", "--late", "1").out == baton("the child's")


def test_a_bare_continue_picks_by_the_rule_or_lists_the_choices(relay, cli, scratch):
    new_repository(scratch)
    relay("live").open("LIVE", title="t")
    assert "nothing_to_catch" in cli("continue", code=3).err
    for number in range(10):
        relay("build").open(f"A-{number}", title=f"Task {number}", baton=baton(str(number))).end()
    choices = cli("continue", code=3).err
    assert all(f"A-{number} (Task {number}" in choices for number in range(10))
    assert "LIVE" not in choices

    for ref in ("OLDER", "NEWER"):
        relay("build").open(ref, title="t", baton=baton(), to="owner")
    assert [cli("continue", "--json").json["ref"] for _ in range(2)] == ["OLDER", "NEWER"]
    for number in range(9):
        assert relay("next").catch(f"A-{number}").baton.true_now == str(number)
    assert cli("continue", "--json").json["ref"] == "A-9"


def _race(number, start, results):
    with Relay(handle=f"racer-{number}") as relay:
        for round in range(100):
            start.wait()
            try:
                results.put((round, relay.catch(f"R-{round}").work.carrier, None))
            except AlreadyHeld as refusal:
                results.put((round, None, refusal.detail))


def test_of_thirty_processes_that_race_one_wins_and_the_rest_are_told_who(relay):
    for round in range(100):
        relay("build").open(f"R-{round}", title="t").end()
    forks = multiprocessing.get_context("fork")
    start, results = forks.Barrier(30, timeout=120), forks.Queue()
    racers = [forks.Process(target=_race, args=(n, start, results), daemon=True) for n in range(30)]
    for racer in racers:
        racer.start()
    outcomes = [results.get(timeout=120) for _ in range(3000)]
    for racer in racers:
        racer.join()
    for round in range(100):
        (winner,) = [carrier for r, carrier, _ in outcomes if r == round and carrier]
        told = [detail for r, _, detail in outcomes if r == round and detail]
        assert len(told) == 29
        assert all(f"held by {winner} " in detail for detail in told)


def test_a_session_that_forgot_its_handle_is_not_told_to_take_its_own_work(server, cli):
    cli("open", "A-1", "--title", "t", *AS, session="one")
    assert "add --as build" in cli("renew", "A-1", session="one", code=3).err
