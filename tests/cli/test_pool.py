"""The pool: claim, release, priorities and prerequisites."""

import multiprocessing
import random

from handsoff import Relay
from tests.support.batons import baton


def test_claim_never_steals_and_only_the_carrier_releases(server, cli):
    assert "ready in the pool" in cli("open", "P-1", "--title", "t", "--ready").out
    assert cli("claim", "P-1", "--as", "a").lines[0] == "Caught P-1 at r0 from owner via pool"
    assert "already_held: P-1 is held by a" in cli("claim", "P-1", "--as", "b", code=3).err
    assert "not_carrier: P-1 is held by a" in cli("release", "P-1", "--as", "b", code=3).err
    assert (
        cli("release", "P-1", "--as", "a", "--reason", "too big").out
        == "Released P-1 to the pool\n"
    )
    assert "too big" in cli("wait", "--ready", "--catch", "--as", "b").out
    assert "nothing_to_catch" in cli("claim", code=3).err


def test_the_next_is_by_priority_then_age_and_by_label(relay, cli):
    planner = relay("planner")
    for ref, priority, labels in (("Z", 0, []), ("Y", 0, ["db"]), ("X", 5, []), ("W", -1, ["db"])):
        planner.open(ref, title="t", ready=True, priority=priority, labels=labels)
    cli("open", "V", "--title", "t", "--ready", "--label", "ui,db", "--priority", "-2")
    cli("amend", "V", "--priority", "3", "--remove-label", "db")
    assert cli("claim", "--label", "db", "--json").json["ref"] == "Y"
    assert [planner.claim().ref for _ in range(4)] == ["X", "V", "Z", "W"]
    assert "wait --ready --catch --label db`" in cli("claim", "--label", "db", code=3).err


def test_work_waits_for_its_prerequisites_and_a_cancelled_one_is_shown(server, cli):
    for ref in ("A", "B"):
        cli("open", ref, "--title", "t")
    assert "enters the pool after A, B" in cli("open", "C", "--title", "t", "--after", "a,b").out
    assert "C comes after A, B" in cli("claim", "C", code=3).err
    assert "handsoff continue" not in cli("renew", "C", code=3).err
    cli("close", "A", "--status", "merged")
    cli("close", "B", "--status", "cancelled")
    cli("claim", code=3)
    assert "B was cancelled" in next(line for line in cli("status").lines if line.startswith("! C"))
    fix = cli("continue", "C", "--json", code=3).json["error"]["fix"]
    cli(*fix.split("`")[1].split()[1:])
    cli("reopen", "A")
    cli("claim", code=3)
    assert "Now in the pool: C" in cli("done", "A", "--evidence", "it works").out
    assert cli("claim", "--json").json["ref"] == "C"


def test_cycles_and_unknown_prerequisites_are_refused(server, cli):
    assert "cycle: A after A" in cli("open", "A", "--title", "t", "--after", "a", code=3).err
    assert "no work named Z" in cli("open", "A", "--title", "t", "--after", "Z", code=3).err
    cli("open", "A", "--title", "t", "--ready")
    cli("open", "B", "--title", "t", "--after", "A")
    cli("open", "C", "--title", "t", "--after", "B")
    assert "cycle: A after C after B after A" in cli("amend", "A", "--after", "C", code=3).err
    assert cli("show", "A", "--json").json["after"] == []


def test_done_and_release_done_are_one_gate(server, cli):
    for ref, finish in (("A", ("done",)), ("B", ("release", "--done"))):
        cli("open", ref, "--title", "t", "--baton", "-", stdin=baton(evidence=""))
        cli(*finish, ref, "--as", "stranger", "--evidence", "trust me", code=3)
        for evidence in ((), ("--evidence", " "), ("--evidence", "<how you know>")):
            refused = cli(*finish, ref, *evidence, code=4).err
            assert "Done when: The folder holds twelve files." in refused
            assert "sibling cases" in refused
        closed = cli(*finish, ref, "--evidence", "Twelve files are there.")
        assert closed.lines[:3] == [
            f"Closed {ref} as done",
            "Done when: The folder holds twelve files.",
            "Evidence: Twelve files are there.",
        ]
        assert "sibling cases" in closed.out
    assert cli("status", "--json").json == []


def _drain(number):
    with Relay(handle=f"worker-{number}") as relay:
        while (leg := relay.catch_next(60, ready=True)) and not leg.ref.startswith("STOP"):
            leg.done("it ran")


def test_thirty_processes_drain_a_pool_claiming_each_work_once_and_none_early(relay):
    planner, chance = relay("planner"), random.Random(3)
    after = {
        f"P-{n}": [f"P-{chance.randrange(n)}" for _ in range(chance.randrange(3) * bool(n))]
        for n in range(1000)
    }
    for ref, prerequisites in after.items():
        planner.open(ref, title="t", ready=True, after=prerequisites, priority=chance.randrange(3))
    drainers = [
        multiprocessing.get_context("fork").Process(target=_drain, args=(n,), daemon=True)
        for n in range(30)
    ]
    for drainer in drainers:
        drainer.start()

    finished, claims = set(), []
    for event in planner.watch("0", acts=["claim", "catch", "done"]):
        if event.act == "done":
            finished.add(event.ref)
        else:
            assert finished >= set(after[event.ref])
            claims.append(event)
        if len(finished) == 1000:
            break
    for number in range(30):
        planner.open(f"STOP-{number}", title="t", ready=True)
    for drainer in drainers:
        drainer.join()
    assert sorted(claim.ref for claim in claims) == sorted(after)
    assert len({claim.by for claim in claims}) > 1
    assert {drainer.exitcode for drainer in drainers} == {0}


def test_work_that_is_only_ever_released_is_flagged(relay, cli):
    relay("planner").open("P-1", title="t", ready=True)
    unable = relay("build")
    for _ in range(5):
        unable.catch_next(0, ready=True).release("cannot")
    assert unable.catch_next(0, ready=True) is None
    assert "flagged: keeps being released" in cli("status").lines[2]
    leg = relay("expert").claim("P-1")
    leg.save(baton())
    assert leg.release().flagged is None
