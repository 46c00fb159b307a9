"""The promises hold under every fault, and the checker notices when they do not."""

import pytest

from tests.chaos.bugs import BUGS
from tests.chaos.run import Run

# Only there to end a hang.
SECONDS = 150


def unnoticed(*bugs):
    """The promises that the bugs break and the checker passes. A run may not bring a bug out."""

    def plant(code):
        for bug in bugs:
            bug.plant(code)

    kinds = sorted({kind for bug in bugs for kind in bug.needs})
    missed = {bug.breaks for bug in bugs}
    for seed, operations in enumerate([2000, 4000, 8000]):
        plan = {"operations": operations, "faults": 3 * len(kinds), "seconds": SECONDS}
        missed -= set(Run(seed=seed, kinds=kinds, plant=plant, **plan).report().broken)
        if not missed:
            break
    return missed


def test_the_promises_hold_under_every_fault():
    report = Run(seed=1, operations=4000, faults=16, seconds=SECONDS).report()
    assert report.passed, str(report)


def test_a_run_that_did_too_little_fails():
    report = Run(seed=1, operations=4000, faults=16, seconds=0, plant=lambda code: None).report()
    assert not report.passed
    assert "0 of 16 faults struck" in report.shortfalls


def test_the_checker_finds_a_breach_of_each_promise_in_one_run():
    bugs = [
        BUGS["held work can be caught"],
        BUGS["any token will do"],
        BUGS["a retry is applied again"],
        BUGS["a refused save is not kept"],
        BUGS["a revision number is skipped"],
        BUGS["an offer wakes nobody"],
    ]
    assert not unnoticed(*bugs)


@pytest.mark.full
@pytest.mark.parametrize("name", BUGS)
def test_the_checker_finds_a_planted_bug(name):
    assert not unnoticed(BUGS[name])
