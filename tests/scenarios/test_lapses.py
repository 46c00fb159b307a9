"""Carriers die, machines sleep and servers restart."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from handsoff import NotCarrier
from handsoff.store import keys
from tests.support.batons import baton
from tests.support.servers import frozen
from tests.support.waiting import is_waiting, until

CARRY_UNTIL_KILLED = """
import sys, handsoff
with handsoff.Relay(handle="build", session="doomed").catch("A-1", lease="1s"):
    print(flush=True)
    sys.stdin.read()
"""


def test_a_killed_carriers_work_drops_with_no_worker_and_its_late_save_is_kept(relay, cli):
    relay("planner").open("A-1", title="t", baton=baton(), to="build")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", CARRY_UNTIL_KILLED], **pipes) as carrier:
        assert carrier.stdout.readline()
        carrier.kill()
    reader = relay()
    until(lambda: reader.show("A-1").state == "dropped")
    work = cli("show", "A-1", "--json").json
    assert (work["state"], work["carrier"], work["lease_expires_at"]) == ("dropped", None, None)

    rescuer = {"session": "rescuer", "env": {"HANDSOFF_AS": "rescue"}}
    assert cli("continue", **rescuer).lines[0] == "Caught A-1 at r1 from build via drop"
    zombie = cli(
        "save", "A-1", "--as", "build", stdin=baton("last words"), session="doomed", code=3
    )
    assert "held by rescue" in zombie.err
    assert cli("baton", "A-1", "--late", "1").out == baton("last words")
    assert "build saved A-1 without carrying it" in cli("save", "A-1", stdin=baton(), **rescuer).err
    assert cli("save", "A-1", stdin=baton(), **rescuer).err == ""


def test_work_that_drops_three_times_running_waits_for_a_person(relay, cli, advance):
    relay("planner").open("HEALTHY", title="t", lease="9h")
    relay("build").open("A-1", title="t")
    for _ in range(2):
        advance("31m")
        assert relay("build").catch_next(0, drops=True)
    advance("31m")
    assert relay("build").catch_next(0, drops=True) is None
    assert cli("status").lines[2].startswith("! A-1")
    assert "flagged: keeps dropping" in cli("status").lines[2]
    assert "it dropped three times running" in cli("continue", "A-1").out


def test_a_carrier_that_keeps_resuming_is_not_flagged(relay, advance):
    leg = relay("build").open("A-1", title="t")
    for _ in range(5):
        advance("31m")
        assert leg.save(baton()).work.flagged is None


@pytest.mark.parametrize("watcher", ["worker", "waiter"])
def test_after_a_sleep_carriers_carry_on_and_the_owner_sees_one_line(
    server, relay, cli, advance, request, watcher
):
    legs = [relay(f"agent-{n}").open(f"A-{n}", title="t", baton=baton()) for n in range(30)]
    rescuer = relay("rescue")
    if watcher == "worker":
        sleeper = request.getfixturevalue("worker")
        until(lambda: rescuer.board().worker_until)
    else:
        sleeper = cli.start("wait", "--drops", "--catch", "--as", "rescue")
        until(lambda: is_waiting(rescuer, "rescue"))
    until(lambda: server.client.info("clients")["blocked_clients"])
    with frozen(sleeper.pid):
        advance("9h")
        # On waking from a real sleep, the server times every blocking read out.
        for client in server.client.client_list():
            server.client.client_unblock(client["id"])
    until(lambda: server.client.zcard(keys.key("default", "dropped")) == 30)

    assert rescuer.catch_next(0, drops=True) is None
    board = cli("status").lines
    assert len(board) == 2
    assert board[1].startswith("! 30 leases lapsed over a sleep or a restart")

    relay("owner").catch("A-0")
    with pytest.raises(NotCarrier):
        legs[0].save(baton())
    assert all(leg.save(baton("awake")).resumed for leg in legs[1:29])
    sleeper.kill()
    advance("61s")
    assert rescuer.catch_next(0, drops=True).ref == "A-29"


def test_after_a_restart_old_legs_get_grace_and_new_ones_do_not(server, relay, advance):
    old = relay("build").open("OLD", title="t", lease="10s")
    server.restart()
    relay("build").open("NEW", title="t", lease="10s")
    advance("11s")
    rescuer = relay("rescue")
    assert rescuer.catch_next(0, drops=True).ref == "NEW"
    assert rescuer.catch_next(0, drops=True) is None
    assert old.renew().via == "resume"


def test_the_end_of_the_grace_wakes_a_waiter(server, relay, advance):
    relay("build").open("A-1", title="t", lease="10s")
    server.restart()
    advance("11s")
    rescuer = relay("rescue")
    assert rescuer.catch_next(0, drops=True) is None
    advance("59s")
    with ThreadPoolExecutor() as pool:
        assert pool.submit(rescuer.catch_next, 9, drops=True).result(7).ref == "A-1"


def test_a_new_waiter_that_is_first_after_a_sleep_gives_grace_too(worker, relay, advance):
    builder = relay("build")
    builder.open("A-1", title="t")
    until(lambda: builder.board().worker_until)
    with frozen(worker.pid):
        advance("9h")
        assert relay("rescue").catch_next(0, drops=True) is None
        advance("61s")
        assert relay("rescue").catch_next(0, drops=True).ref == "A-1"


def test_a_giver_whose_offer_expired_in_the_same_gap_gets_grace(server, relay, advance):
    leg = relay("build").open("A-1", title="t", baton=baton(), lease="10s")
    leg.offer("review", expires="20s")
    server.restart()
    advance("30s")
    assert relay("rescue").catch_next(0, drops=True) is None
    assert leg.renew().state == "held"
