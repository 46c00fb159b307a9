"""The embedded relay tells its user of what needs them, and of little else."""

from contextlib import ExitStack

import pytest
import redis

from handsoff import Relay
from handsoff.local import daemon, paths
from handsoff.local import server as embedded
from handsoff.local.layout import layout
from handsoff.store import keys
from tests.support.servers import frozen, running_worker
from tests.support.waiting import until
from tests.worker.stand_ins.programs import StandIn
from tests.worker.support import flip

TITLE = '-u <a href="x">b</a> & \\074i> " & (do shell script "id") $(id)'


@pytest.fixture
def install(scratch, monkeypatch, tools):
    """The stand-in is the only notifier on PATH, so nothing shows on a real desktop."""
    monkeypatch.delenv("HANDSOFF_DESKTOP", raising=False)
    monkeypatch.setenv("PATH", tools)
    return lambda name: StandIn("notifier.py", name, scratch, monkeypatch)


@pytest.fixture
def desktop(install):
    return install("notify-send")


@pytest.fixture
def local():
    with ExitStack() as stack:
        yield lambda handle, **more: stack.enter_context(Relay(handle=handle, **more))


def shown(desktop, count=1):
    until(lambda: len(desktop.calls) >= count)
    return [tuple(call["args"][-2:]) for call in desktop.calls]


def all_at_once(home):
    """However slow this machine is, the worker sees what happens meanwhile as one burst."""
    embedded.ensure(home)
    return frozen(daemon.holder(layout(home).worker_lock))


def stored(home):
    return redis.Redis.from_url(embedded.url(home))


def test_only_work_that_still_needs_the_person_interrupts_them(desktop, local, home):
    agent, owner = local("build"), local("owner")
    flip(agent, "AGENTS", to="review")
    owner.open("MINE", title="t").end()
    with all_at_once(home):
        agent.open("TAKEN-OVER", title="t").end()
        local("review").catch("TAKEN-OVER")
    flip(agent, "YOURS")
    assert shown(desktop) == [
        (
            "handsoff: YOURS was passed to owner by build",
            "Export the invoices\nwhich currency?\nhandsoff show YOURS -w default",
        )
    ]


def test_a_burst_is_one_summary_with_the_most_urgent_first(desktop, local, home):
    agent, owner = local("build"), local("owner")
    legs = [agent.open(f"A-{number}", title="t") for number in range(8)]
    owner.open("CRASHED", title="t")
    with all_at_once(home):
        owner.end("CRASHED", "exit 9", how="crash")
        for leg in legs:
            leg.end()
        agent.catch("A-7")
        agent.end("A-7", "gave up", how="stall")
    ((title, body),) = shown(desktop)
    assert title == "handsoff: 9 works: 1 flagged, 8 dropped"
    assert body.startswith("A-7 is flagged") and "CRASHED was dropped by owner: exit 9" in body
    assert body.endswith("and 5 more\nhandsoff status -w default")


def test_leases_that_lapse_over_a_sleep_are_one_summary(desktop, local, home):
    for workspace in ("billing", "shop"):
        agent = local("build", workspace=workspace)
        for number in range(15):
            agent.open(f"A-{number}", title="t")
        until(lambda agent=agent: agent.board().worker_until)
    with stored(home) as client:
        for workspace in ("billing", "shop"):
            client.hincrby(keys.key(workspace, "meta"), "clock_offset", 9 * 3_600_000)
        client.xadd(keys.key("billing", "timer"), {"at": 0})  # The other wakes in its own time.
    ((title, body),) = shown(desktop)
    assert title == "handsoff: 30 works: 30 dropped"
    assert body.startswith("30 leases lapsed over a sleep")
    assert body.endswith("handsoff status --all")


def test_a_restart_tells_what_was_untold_and_repeats_nothing(desktop, local, home):
    flip(local("build"), "TOLD")
    with stored(home) as client:
        until(lambda: client.hget(keys.key("default", "cursors"), "desktop"))
    flip(local("build"), "UNTOLD")
    embedded.stop(home)
    local("build").status()
    assert [title.split()[1] for title, _ in shown(desktop, 2)] == ["TOLD", "UNTOLD"]


def test_notify_send_gets_the_users_session_and_no_markup(desktop, local, monkeypatch, scratch):
    bus = f"unix:path={scratch}/bus"
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus)
    flip(local("build"), "A-1", title=TITLE)
    ((_, body),) = shown(desktop)
    assert body.startswith('-u &lt;a href="x"&gt;b&lt;/a&gt; &amp; \\\\074i&gt; "')
    assert desktop.calls[0]["args"][-3] == "--"
    assert desktop.calls[0]["env"]["DBUS_SESSION_BUS_ADDRESS"] == bus


def test_osascript_gets_text_as_arguments_and_never_as_script(install, local):
    desktop = install("osascript")
    flip(local("build"), "A-1", title=TITLE)
    ((_, body),) = shown(desktop)
    assert body.splitlines()[0] == TITLE
    assert desktop.calls[0]["args"][:-2:2] == ["-e"] * 3
    assert "shell" not in " ".join(desktop.calls[0]["args"][:-2])


def test_they_can_be_turned_off_and_on_while_the_relay_runs(desktop, local, home):
    paths.write_private(paths.config_file(), b"[desktop]\nnotify = false\n")
    agent = local("build")
    flip(agent, "WHILE-OFF")
    with stored(home) as client:
        until(lambda: client.hget(keys.key("default", "cursors"), "desktop"))
    paths.write_private(paths.config_file(), b'handle = "lead"\n[desktop]\non = ["offered"]\n')
    agent.open("DROP", title="t").end()
    flip(agent, "WHILE-ON", to="lead")
    assert [title for title, _ in shown(desktop)] == [
        "handsoff: WHILE-ON was passed to lead by build"
    ]


def test_a_teams_worker_shows_none(desktop, local, start_server):
    team = start_server()
    with running_worker(team.url):
        agent = local("build", url=team.url)
        flip(agent, "TEAM")
        until(lambda: agent.board().worker_until)
        flip(local("build"), "LOCAL")
        assert [title.split()[1] for title, _ in shown(desktop)] == ["LOCAL"]
