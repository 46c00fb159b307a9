"""`accepted` means stored, a retry is applied once, and what cannot be sent is kept."""

import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from handsoff import Parts, SavePending, Unreachable
from tests.support.batons import baton, secret
from tests.support.histories import acts
from tests.support.proxy import LossyProxy
from tests.support.waiting import until

AWKWARD = "Run `make test` and $(date) with ${HOME}, \\n and 'both' \"quotes\". 請求書 ⚠️ 👩‍💻"


@pytest.fixture
def proxy(server, monkeypatch):
    proxy = LossyProxy(server)
    monkeypatch.setenv("HANDSOFF_URL", proxy.url)
    yield proxy
    proxy.close()


def test_an_accepted_save_survives_the_embedded_servers_death_byte_for_byte(cli):
    cli("open", "A-1", "--title", "t")
    pid = cli("server", "status", "--json").json["pid"]
    assert cli("save", "A-1", stdin=baton(AWKWARD)).out == "accepted as r1\n"
    os.kill(pid, signal.SIGKILL)
    printed = cli("baton", "A-1").out
    assert printed == baton(AWKWARD)
    assert cli("server", "status", "--json").json["pid"] != pid
    cli("save", "A-1", stdin=printed)
    assert cli("diff", "A-1").out == "A-1 r1 -> r2: no change\n"


def test_a_write_whose_reply_is_lost_is_applied_once(proxy, relay):
    builder, reviewer = relay("build"), relay("review")
    proxy.lose_reply_to("open")
    leg = builder.open("A-1", title="t", baton=baton())
    proxy.lose_reply_to("save")
    assert leg.save(Parts(add_traps=("once",))).rev == 2
    proxy.lose_reply_to("offer")
    leg.offer("review")
    proxy.lose_reply_to("look")
    caught = reviewer.catch_next(5)
    assert caught.baton.traps.count("once") == 1
    proxy.lose_reply_to("end")
    caught.end()
    proxy.lose_reply_to("catch")
    builder.catch().done()
    assert proxy.lost == 6
    assert acts(builder) == ["open", "save", "offer", "catch", "end", "drop", "catch", "done"]


@pytest.mark.parametrize("change", [baton("landed"), Parts(add_traps=("landed",))])
def test_a_pending_write_that_had_landed_is_not_doubled_days_later(server, proxy, relay, change):
    leg = relay("build", patience=0.1).open("A-1", title="t", baton=baton())
    proxy.lose_reply_to("save", then_down=True)
    with pytest.raises(SavePending):
        leg.save(change)
    server.client.delete(*server.client.keys("*:request:*"))
    proxy.down = False
    assert acts(relay()) == ["open", "save"]


def test_pending_writes_go_in_order_before_the_offer(server, cli, home):
    cli("open", "A-1", "--title", "t")
    server.kill()
    for save in (((), baton("first")), ((), baton("second")), (("--add-trap", "third"), "")):
        kept = cli("save", "A-1", *save[0], stdin=save[1], code=6)
        assert "accepted" not in kept.out + kept.err
        assert "pending: " in kept.err
    cli("offer", "A-1", "--to", "review", code=5)
    assert [write["ref"] for write in cli("pending", "--json").json] == ["A-1"] * 3
    assert {stat.S_IMODE(f.stat().st_mode) for f in home.glob("pending/*/*")} == {0o600}
    assert not (home / "drafts").exists()

    server.start()
    offered = cli("offer", "A-1", "--to", "review")
    assert offered.err.splitlines() == [
        f"Pending write for A-1 accepted as r{n}" for n in (1, 2, 3)
    ]
    assert offered.lines[0] == "Offered A-1 at r3 to review"
    assert cli("baton", "A-1", "--rev", "1").out == baton("first")
    assert cli("pending").out == "This machine has no pending writes.\n"


def test_a_legs_pending_writes_do_not_conflict_with_each_other(server, relay):
    leg = relay("build", patience=0.1).open("A-1", title="t", baton=baton())
    server.kill()
    for text in ("second", "third"):
        with pytest.raises(SavePending):
            leg.save(baton(text))
    server.start()
    assert leg.save(baton("fourth")).rev == 4


def test_many_commands_at_once_send_each_pending_write_once(server, relay, cli):
    builder = relay("build", patience=0)
    builder.open("A-1", title="t")
    server.kill()
    for number in range(30):
        with pytest.raises(SavePending):
            builder.save("A-1", Parts(add_traps=(f"trap {number}.",)))
    server.start()
    for process in [cli.start("status") for _ in range(5)]:
        cli.finish(process)
    assert acts(builder) == ["open"] + ["save"] * 30
    assert builder.baton("A-1").traps.split("\n") == [f"trap {n}." for n in range(30)]


@pytest.mark.parametrize("moved_on", ["taken", "saved again"])
def test_a_pending_write_for_work_that_moved_on_becomes_a_late_save(server, proxy, relay, moved_on):
    offline = relay("build", session="s", patience=0)
    offline.open("A-1", title="t", baton=baton())
    offline.disconnect()
    proxy.down = True
    with pytest.raises(SavePending):
        offline.save("A-1", baton("kept"))
    direct = relay("build", session="s" if moved_on == "saved again" else "other", url=server.url)
    direct.catch("A-1", take=moved_on == "taken")
    until(lambda: direct.save("A-1", baton("newer")).rev > 3)
    proxy.down = False
    assert offline.baton("A-1").true_now == "newer"
    assert offline.baton("A-1", late=1).true_now == "kept"


def test_a_pending_write_goes_only_to_its_own_server(server, start_server, cli):
    cli("open", "A-1", "--title", "t")
    server.kill()
    cli("save", "A-1", stdin=baton(), code=6)
    other = {"env": {"HANDSOFF_URL": start_server().url}}
    cli("open", "A-1", "--title", "t", **other)
    cli("end", "A-1", **other)
    assert "This machine has 1 pending write (A-1)" in cli("continue", **other).out
    assert cli("show", "A-1", "--json", **other).json["rev"] == 0


def test_a_pending_write_is_checked_again_and_one_with_no_work_becomes_a_draft(server, cli, home):
    cli("open", "A-1", "--title", "t")
    server.kill()
    cli("save", "A-1", stdin=baton("MARK"), code=6)
    (file,) = home.glob("pending/*/*")
    cli("save", "TYPO-1", stdin=baton("homeless"), code=6)
    file.write_text(file.read_text().replace("MARK", secret()))
    server.start()
    told = cli("status").err
    assert "content_refused" in told
    assert secret() not in told
    assert cli("show", "A-1", "--json").json["rev"] == 0
    (draft,) = home.glob("drafts/*")
    assert draft.read_text() == baton("homeless")
    assert str(draft) in told


@pytest.mark.parametrize("why", ["size_refused", "not_found", "conflict"])
def test_the_author_hears_of_a_pending_write_that_was_refused_to_a_bystander(server, cli, why):
    author = {"session": "author"}
    cli("open", "A-1", "--title", "t", **author)
    cli("save", "A-1", "--add-trap", "word " * 590, **author)
    server.kill()
    save = {
        "size_refused": ("A-1", "--add-trap", "word " * 20),
        "not_found": ("TYPO", "--next", "Go on."),
        "conflict": ("A-1", "--next", "Go on.", "--if-rev", "0"),
    }
    cli("save", *save[why], code=6, **author)
    server.start()
    for bystander in [cli.start("status", session="other") for _ in range(3)]:
        cli.finish(bystander)
    (notice,) = cli("wait", "--timeout", "0", **author).lines
    assert f"Your pending save of {save[why][0]} was refused. {why}" in notice
    assert ("late save 1" if why == "conflict" else "handsoff pending") in notice
    assert ("refusal" in cli("log", "A-1").out) == (why != "not_found")


@pytest.mark.parametrize("first", [baton("pending"), Parts(true_now="pending")])
def test_a_legs_baton_has_its_pending_writes_so_that_no_later_save_undoes_them(
    server, relay, first
):
    leg = relay("build", patience=0.1).open("A-1", title="t", baton=baton())
    server.kill()
    with pytest.raises(SavePending):
        leg.save(first)
    server.start()
    leg.save(Parts(next_action="Second."))
    leg.save(leg.baton.model_copy(update={"evidence": "Third."}))
    stored = relay().baton("A-1")
    assert (stored.true_now, stored.next_action, stored.evidence) == (
        "pending",
        "Second.",
        "Third.",
    )


def test_a_dead_carriers_pending_write_is_stored_but_does_not_revive_it(server, cli, advance):
    cli("open", "A-1", "--title", "t", "--as", "build", session="doomed")
    advance("31m")
    server.kill()
    cli("save", "A-1", "--as", "build", stdin=baton("last words"), session="doomed", code=6)
    server.start()
    brief = cli("continue", "A-1")
    assert brief.lines[0] == "Caught A-1 at r1 from build via drop"
    assert "last words" in brief.lines


def test_a_write_held_up_by_a_full_server_costs_neither_the_lease_nor_a_brief(server, relay):
    builder, reviewer = relay("build"), relay("review")
    leg = builder.open("A-1", title="t", baton=baton())
    builder.open("A-2", title="t", baton=baton(), to="review")
    builder.note("A-1", "a discovery", to="review")
    server.client.config_set("maxmemory", 1)
    with pytest.raises(SavePending):
        leg.save(baton("newer"))
    assert leg.renew().state == "held"
    wake = reviewer.wait(catch=True, timeout=0)
    assert (wake.brief.work.ref, len(wake.notices)) == ("A-2", 1)


@pytest.mark.parametrize("meanwhile", ["taken", "lapsed"])
def test_a_brief_that_comes_late_is_still_true(server, proxy, relay, advance, meanwhile):
    direct = relay("build", url=server.url)
    direct.open("A-1", title="t", baton=baton(), to="review")
    proxy.lose_reply_to("look", then_down=True)
    with ThreadPoolExecutor() as pool:
        caught = pool.submit(relay("review").catch_next, 0)
        until(lambda: proxy.lost)
        advance("31m")
        if meanwhile == "taken":
            direct.catch("A-1")
        proxy.down = False
        leg = caught.result()
    assert (leg is None) == (meanwhile == "taken")
    assert direct.show("A-1").carrier == ("build" if meanwhile == "taken" else "review")


@pytest.mark.parametrize("script", ["catch", "look"])
@pytest.mark.parametrize("outage", ["1s", "31m"])
def test_a_catch_that_failed_in_doubt_is_called_off_by_the_next_command(
    proxy, relay, advance, script, outage
):
    relay("build").open("A-1", title="t", baton=baton(), to="review")
    reviewer = relay("review", patience=0.1)
    proxy.lose_reply_to(script, then_down=True)
    with pytest.raises(Unreachable):
        reviewer.catch("A-1") if script == "catch" else reviewer.catch_next(0)
    proxy.down = False
    advance(outage)
    assert reviewer.check_in(resume=True).legs == ()
    assert (reviewer.show("A-1").offered_to, reviewer.show("A-1").drops) == ("review", 0)


def test_a_retried_take_does_not_take_twice(server, proxy, relay):
    direct = relay("build", url=server.url)
    direct.open("A-1", title="t")
    proxy.lose_reply_to("catch", then_down=True)
    with ThreadPoolExecutor() as pool:
        taking = pool.submit(relay("review").catch, "A-1", take=True, reason="urgent")
        until(lambda: proxy.lost)
        direct.catch("A-1", take=True, reason="mine after all")
        proxy.down = False
        assert "held by build" in taking.exception().detail
