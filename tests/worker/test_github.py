"""GitHub status: the worker asks gh while someone looks, and readers take what is cached."""

import json
from contextlib import contextmanager

import pytest

from handsoff import Relay
from handsoff.client.operations.github import statuses
from handsoff.store import keys
from tests.support.servers import running_worker
from tests.support.waiting import until
from tests.worker.stand_ins.programs import StandIn

PR = "pr/acme/billing/7"


class Gh(StandIn):
    def knows(self, github):
        (self.folder / "next.json").write_text(json.dumps(github))
        (self.folder / "next.json").replace(self.folder / "github.json")

    @contextmanager
    def hanging(self):
        (self.folder / "gh.hangs").touch()
        try:
            yield
        finally:
            (self.folder / "gh.hangs").unlink()

    @property
    def numbers(self):
        return [call["args"][2] for call in self.calls]


@pytest.fixture
def gh(scratch, monkeypatch):
    stand_in = Gh("gh.py", "gh", scratch, monkeypatch)
    stand_in.knows({"acme/billing#7": {"reviewDecision": "APPROVED"}, "acme/billing#8": {}})
    return stand_in


def look(relay):
    return relay.perform(statuses, relay.status())


def fresh(relay, anchor=PR):
    return until(lambda: (status := look(relay)[anchor]).stale is False and status)


def run(conclusion, start=0, name="ci", workflow="Tests"):
    """It starts in that minute and takes two. For a time that has not come, gh prints Go's zero."""
    end = f"2026-01-01T10:{start + 2:02}:00Z" if conclusion else "0001-01-01T00:00:00Z"
    return {
        "__typename": "CheckRun",
        "name": name,
        "workflowName": workflow,
        "status": "COMPLETED" if conclusion else "IN_PROGRESS",
        "conclusion": conclusion,
        "startedAt": f"2026-01-01T10:{start:02}:00Z",
        "completedAt": end,
    }


def context(state):
    return {"__typename": "StatusContext", "context": "deploy", "state": state}


def test_a_pull_request_shows_its_state_review_and_checks(gh, worker, relay):
    green = [run("SUCCESS"), run("SUCCESS"), context("SUCCESS"), run("SKIPPED"), run("NEUTRAL")]
    mixed = [run("SUCCESS"), run(""), context("PENDING"), run("CANCELLED"), context("ERROR")]
    mixed += [run("FAILURE"), run("TIMED_OUT"), run("ACTION_REQUIRED")]
    cases = {
        "OPEN · review:APPROVED · checks:3/3": {
            "reviewDecision": "APPROVED",
            "statusCheckRollup": green,
        },
        "OPEN · checks:1/8 · 4 failed · 1 cancelled": {"statusCheckRollup": mixed},
        "OPEN": {"statusCheckRollup": None},
        "OPEN · draft · conflicts": {"isDraft": True, "mergeable": "CONFLICTING"},
        "MERGED": {"state": "MERGED", "reviewDecision": "APPROVED"},
        "CLOSED": {"state": "CLOSED"},
    }
    gh.knows({f"acme/billing#{n}": pr for n, pr in enumerate(cases.values(), 1)})
    owner = relay()
    for n in range(1, len(cases) + 1):
        owner.open(f"A-{n}", title="t", github=f"pr/acme/billing/{n}")
    before = owner.status()
    shown = [fresh(owner, work.github) for work in before]
    assert {status.summary for status in shown} == set(cases)
    assert look(owner)["pr/acme/billing/2"].facts.checks.pending == 2
    assert owner.status() == before
    assert [event.act for event in owner.log("A-5")] == ["open"]


def test_a_check_that_was_run_again_counts_once(gh, worker, relay):
    again = [run("SUCCESS", 10), run("FAILURE"), run("CANCELLED", 5)]
    others = [run("FAILURE", name="lint"), run("STARTUP_FAILURE", workflow="Docs")]
    side_by_side = [run("FAILURE", name="scan"), run("SUCCESS", 1, "scan"), run("", 1, "scan")]
    gh.knows({"acme/billing#7": {"statusCheckRollup": again + others + side_by_side}})
    owner = relay()
    owner.open("A-1", title="t", github=PR)
    assert fresh(owner).summary == "OPEN · checks:2/6 · 3 failed"


def test_half_of_the_logins_rate_limit_is_left_to_its_owner(gh, worker, relay, advance):
    owner = relay()
    owner.open("A-1", title="t", github=PR)
    fresh(owner)
    gh.knows({"acme/billing#7": {}, "points left": 2499})
    advance("1m")
    until(lambda: look(owner)[PR].error)
    assert look(owner)[PR].summary == "OPEN · review:APPROVED (1m ago; sparing GitHub's rate limit)"
    assert gh.numbers == ["7"]
    gh.knows({"acme/billing#7": {}})
    advance("1m")
    assert fresh(owner).summary == "OPEN"


def test_a_project_is_tallied_whole(gh, worker, relay):
    gh.knows({"acme#3": ["In Progress"] * 40 + ["Done"] * 1200 + [None] * 2, "acme#4": []})
    owner = relay()
    owner.open("A-1", title="t", github="project/acme/3")
    owner.open("A-2", title="t", github="project/acme/4")
    assert fresh(owner, "project/acme/3").summary == "1200 Done · 40 In Progress · 2 No Status"
    assert fresh(owner, "project/acme/4").summary == "no items"


def test_what_gh_says_stays_short_plain_text(gh, worker, relay):
    gh.knows({"acme#3": ["Done\n\x1b[2J\u202e" + "x" * 5000, *map(str, range(100))]})
    owner = relay()
    owner.open("A-1", title="t", github="project/acme/3")
    summary = fresh(owner, "project/acme/3").summary
    assert summary.isprintable() and len(summary) < 120
    assert summary.endswith("95 more")


def test_gh_runs_once_in_30_seconds_and_only_for_what_is_looked_at(gh, server, relay, advance):
    owner = relay()
    for number in (7, 8, 9):
        owner.open(f"A-{number}", title="t", github=f"pr/acme/billing/{number}")

    def shown(ref):
        work = owner.show(ref)
        return owner.perform(statuses, [work])[work.github]

    with running_worker(server.url), running_worker(server.url):
        until(lambda: shown("A-7").facts)
        until(lambda: shown("A-7") and shown("A-8").facts)
        assert gh.numbers == ["7", "8"]
        gh.knows({"acme/billing#7": {"state": "MERGED"}})
        advance("5m")
        assert shown("A-7").summary == "OPEN · review:APPROVED (5m ago)"
        until(lambda: shown("A-7").summary == "MERGED")
    assert gh.numbers == ["7", "8", "7"]
    advance("5m")
    assert shown("A-7").summary == "MERGED"
    assert not server.client.exists(keys.key("default", "github_asked", PR))


def test_an_ask_that_has_lapsed_is_not_answered(gh, server, relay):
    owner = relay()
    owner.open("A-7", title="t", github=PR)
    look(owner)
    assert 0 < server.client.pttl(keys.key("default", "github_asked", PR)) <= 30_000
    server.client.delete(keys.key("default", "github_asked", PR))
    other = owner.open("A-8", title="t", github="pr/acme/billing/8").ref
    with running_worker(server.url):
        until(lambda: owner.perform(statuses, [owner.show(other)])["pr/acme/billing/8"].facts)
    assert gh.numbers == ["8"]


def test_when_gh_fails_the_last_value_shows_with_its_age(gh, worker, relay, advance):
    owner = relay()
    owner.open("A-1", title="t", github=PR)
    fresh(owner)
    failures = {
        "gh is not logged in": {"exit": 4},
        "gh failed": {"exit": 1, "err": "proxy at user:hunter2@proxy refused"},
        "gh's answer cannot be read": {"exit": 0, "out": '{"state": "<b>"}'},
        "not found on GitHub": {},
    }
    for minutes, (why, github) in enumerate(failures.items(), 1):
        gh.knows(github)
        advance("1m")
        until(lambda why=why: look(owner)[PR].error == why)
        assert look(owner)[PR].summary == f"OPEN · review:APPROVED ({minutes}m ago; {why})"
    gh.knows({"acme/billing#7": {}})
    advance("1m")
    assert fresh(owner).summary == "OPEN"
    assert len(gh.calls) == 6


def test_a_missing_gh_is_said(server, relay, scratch):
    owner = relay()
    owner.open("A-1", title="t", github=PR)
    with running_worker(server.url, PATH=str(scratch)):
        until(lambda: look(owner)[PR].summary == "gh is not installed")


def test_neither_readers_nor_drops_wait_for_gh(gh, server, worker, relay):
    owner = relay()
    owner.open("A-1", title="t", github=PR)
    with gh.hanging():
        until(lambda: look(owner) and gh.calls)
        assert look(owner)[PR].summary == "not checked yet"
        owner.open("A-2", title="t", lease="100ms")
        until(lambda: server.client.zcard(keys.key("default", "dropped")))
    fresh(owner)


def test_work_with_no_anchor_costs_no_call(server, relay):
    owner = relay()
    owner.open("A-1", title="t")
    works = owner.status()
    server.kill()
    assert owner.perform(statuses, works) == {}


def test_a_read_only_user_gets_what_is_known(gh, server, worker, relay, advance):
    owner = relay()
    owner.open("A-1", title="t", github=PR)
    fresh(owner)
    rights = ("+@read", "+@connection", "+info", "+time", "+eval_ro", "+evalsha_ro")
    server.client.execute_command("ACL SETUSER", "reader", "on", ">pw", "%R~*", *rights)
    advance("2m")
    reader = relay(url=server.url.replace("://", "://reader:pw@"))
    assert look(reader)[PR].summary == "OPEN · review:APPROVED (2m ago)"


def test_malformed_text_in_the_server_reaches_neither_gh_nor_the_board(gh, server, worker, relay):
    owner = relay()
    owner.open("A-1", title="t", github=PR)
    server.client.hset(keys.key("default", "github"), mapping={PR: b"\xff{", f"{PR} failed": "[]"})
    for text in ("pr/--web/x/1", "pr/a/b/--help", "project/@me/1", "pr/example.org/a/b/1", "pr/1"):
        server.client.set(keys.key("default", "github_asked", text), 1)
        server.client.xadd(keys.key("default", "github_asks"), {"anchors": text})
    assert fresh(owner).summary == "OPEN · review:APPROVED"
    assert gh.numbers == ["7"]


def test_the_embedded_worker_has_the_users_gh_login(gh, monkeypatch):
    login = {"GH_TOKEN": "one", "GITHUB_TOKEN": "two", "GH_CONFIG_DIR": str(gh.folder)}
    for name, value in (login | {"GH_FORCE_TTY": "1", "GH_HOST": "elsewhere"}).items():
        monkeypatch.setenv(name, value)
    with Relay() as owner:
        owner.open("A-1", title="t", github=PR, ready=True)
        fresh(owner)
    assert gh.calls[0]["env"].items() >= (login | {"GH_HOST": "github.com"}).items()
