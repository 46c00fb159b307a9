"""`loop`: a command for each offer, with no hot loop and no work left in silence."""

import json
import os
import re
import signal

import pytest

from tests.loops.support import BROOD, FINISH, HASTY, STAY, brood, is_gone, let_go, process, sh
from tests.support.waiting import is_waiting, until

pytestmark = pytest.mark.usefixtures("build_agent")


def told(looping, text):
    while text not in (line := looping.stderr.readline().decode()):
        assert line, f"it never said {text!r}"


def test_each_offer_gets_a_command_in_a_session_of_its_own(cli, owner, offer):
    offer("A-1")
    looping = cli.start("loop", "--max", "2", "--json", *sh(FINISH))
    until(lambda: owner.show("A-1").status and is_waiting(owner, "build-agent"))
    offer("A-2")
    offer("A-3")

    first, second = map(json.loads, cli.finish(looping).lines)
    assert [(one["ref"], one["status"]) for one in (first, second)] == [
        ("A-1", "done"),
        ("A-2", "done"),
    ]
    assert first["session"] != second["session"]
    assert owner.show("A-3").state == "offered"


def test_drops_and_the_pool_are_taken_only_when_asked_for(cli, owner, offer):
    offer("DROP-1", to=None).end()
    offer("POOL-1", to=None, ready=True)
    offer("POOL-2", to=None, ready=True, labels=["docs"])
    offer("A-1")
    for flags, ref in ([], "A-1"), (["--label=docs"], "POOL-2"), (["--ready"], "POOL-1"):
        assert cli("loop", "--max=1", "--json", *flags, *sh(FINISH)).json["ref"] == ref
    assert cli("loop", "--max=1", "--json", "--drops", *sh(FINISH)).json["ref"] == "DROP-1"


def test_a_command_that_exits_without_a_word_flags_its_work(cli, owner, offer):
    offer("A-1")
    assert "It is flagged" in cli("loop", "--drops", "--max=1", "--", "true").err
    assert owner.show("A-1").flagged == "stalled"
    assert owner.catch_next(0, drops=True) is None


def test_a_failing_command_is_retried_ever_later_and_then_flagged(cli, owner, offer):
    offer("A-1")
    ran = cli("loop", "--max=3", "--backoff=200ms", "--", "false")
    assert re.findall(r"Backing off for (\S+)s", ran.err) == ["0.2", "0.4"]
    assert owner.show("A-1").flagged == "drops"
    drops, catches = ([e.at for e in owner.log("A-1") if e.act == act] for act in ("drop", "catch"))
    assert (catches[2] - drops[1]).total_seconds() >= 0.39


def test_releasing_over_and_over_backs_off_and_finishing_resets_that(cli, offer):
    offer("A-1", to=None, ready=True)
    offer("A-2", to=None, after=["A-1"])
    script = f"echo >> n; [ $(wc -l < n) = 3 ] && {FINISH} || handsoff release $HANDSOFF_REF"
    ran = cli("loop", "--ready", "--max=5", "--backoff=100ms", *sh(script))
    assert re.findall(r"Backing off for (\S+)s", ran.err) == ["0.1", "0.2", "0.1"]


def test_no_more_work_is_caught_than_can_run(cli, owner, offer):
    for ref in ("A-1", "A-2", "A-3"):
        offer(ref)
    looping = cli.start("loop", "--concurrency=2", "--max=3", *sh(f"{STAY}; {FINISH}"))
    process("A-1"), process("A-2")
    assert owner.show("A-3").state == "offered"
    let_go("A-2")
    process("A-3")
    assert owner.show("A-1").state == "held"
    let_go("A-1"), let_go("A-3")
    cli.finish(looping)
    assert owner.status() == []


def test_an_idle_loop_stops_at_once_and_no_longer_counts_as_waiting(cli, owner):
    looping = cli.start("loop", "--", "true")
    until(lambda: is_waiting(owner, "build-agent"))
    looping.send_signal(signal.SIGINT)
    cli.finish(looping)
    assert not is_waiting(owner, "build-agent")


def test_ctrl_c_lets_the_running_command_finish(cli, owner, offer):
    offer("A-1")
    looping = cli.start("loop", "--concurrency=2", *sh(f"{STAY}; {FINISH}"), start_new_session=True)
    process("A-1")
    os.killpg(looping.pid, signal.SIGINT)
    told(looping, "Taking no more work")
    offer("A-2")
    let_go("A-1")
    cli.finish(looping)
    assert (owner.show("A-1").status, owner.show("A-2").state) == ("done", "offered")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_leaves_nothing_running_and_the_work_to_the_next_loop(cli, offer, number):
    offer("A-1")
    looping = cli.start("loop", *sh(BROOD + STAY))
    started = [*brood(), process("A-1")]
    if number == signal.SIGINT:
        looping.send_signal(number)
        told(looping, "Press Ctrl-C again")
    looping.send_signal(number)
    cli.finish(looping)
    until(lambda: is_gone(*started), 5)
    assert cli("loop", "--max=1", "--json", *sh(FINISH)).json["status"] == "done"


def test_a_loop_goes_on_after_its_work_is_taken(cli, owner, offer, relay):
    offer("A-1")
    looping = cli.start("loop", "--max=2", *sh(f"{STAY}; {FINISH}"))
    process("A-1")
    relay("rival").catch("A-1", take=True, reason="stuck")
    let_go("A-2")
    offer("A-2")
    assert "A-1 was taken from its command" in cli.finish(looping).err
    assert (owner.show("A-1").carrier, owner.show("A-2").status) == ("rival", "done")


def test_a_loop_tells_of_an_outage_and_outlasts_it(cli, owner, offer, server):
    looping = cli.start("loop", "--max=1", *sh(FINISH), env=HASTY)
    until(lambda: is_waiting(owner, "build-agent"))
    server.kill()
    told(looping, "The relay is out of reach")
    server.start()
    told(looping, "The relay is back")
    offer("A-1")
    cli.finish(looping)
    assert owner.show("A-1").status == "done"


def test_a_relay_that_was_never_reached_is_an_error(cli, server):
    server.kill()
    cli("loop", "--", "true", code=5)


def test_a_command_that_cannot_start_ends_the_loop_and_loses_nothing(cli, owner, offer, program):
    offer("A-1")
    offer("A-2")
    program("broken", "#!/no/such/shell\n")
    cli("loop", "--concurrency=2", "--", "broken", code=2)
    assert [work.state for work in owner.status()] == ["offered", "offered"]


@pytest.mark.parametrize(
    "flags", ["--concurrency=0", "--max=0", "--backoff=soon", "--lease=5", "--label=?"]
)
def test_bad_options_are_refused_before_any_catch(cli, owner, offer, flags):
    offer("A-1")
    cli("loop", flags, "--", "true", code=2)
    assert owner.show("A-1").state == "offered"


def test_seats_do_not_pile_up_where_no_hook_runs(cli, offer, home):
    seats = home / "agents" / "seats"
    seats.mkdir(parents=True)
    (seats / "of-long-ago").touch()
    os.utime(seats / "of-long-ago", (0, 0))
    offer("A-1")
    offer("A-2")
    cli("loop", "--max=2", "--", "sh", "-c", "handsoff done $HANDSOFF_REF --evidence Exported")
    assert list(seats.iterdir()) == []
