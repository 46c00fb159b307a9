"""What a person does from the dashboard."""

from contextlib import closing

import pytest

from tests.support.batons import secret
from tests.support.proxy import LossyProxy


def test_each_act_is_the_persons_and_the_carrier_hears_of_it(start_dashboard, relay):
    # An agent that starts the dashboard is not the one who clicks.
    dashboard = start_dashboard(env={"CLAUDE_CODE_SESSION_ID": "some-session"})
    builder = relay("build-agent")
    for ref in ("A-1", "A-2", "A-3", "A-4"):
        builder.open(ref, title="Export")

    said = dashboard.act("note", "A-1", text="Mind the dates.")["said"]
    assert said.startswith("Note sent to build-agent. build-agent is not waiting")
    assert said.endswith(" ago.")
    said = dashboard.act("reassign", "A-2", to="review-agent", reason="Yours now.")["said"]
    assert said.startswith("A-2 is offered to review-agent. Warning: review-agent has never been")
    dashboard.act("release", "A-3")
    dashboard.act("close", "A-4", status="merged", reason="It landed.")

    states = [work.status or work.state for work in builder.status(closed=True)]
    assert states == ["held", "offered", "ready", "merged"]
    heard = [(notice.event.act, notice.event.by) for notice in builder.notices()]
    assert heard == [(act, "owner") for act in ("note", "flip", "release", "close")]


def test_work_that_changed_hands_since_the_person_looked_is_left_alone(dashboard, relay):
    seen = relay("build-agent").open("A-1", title="Export").work.leg
    relay("review-agent").catch("A-1", take=True, reason="Mine.")
    refusal = dashboard.act("release", "A-1", 409, leg=seen)["error"]
    assert "held by review-agent" in refusal["message"]
    assert relay().show("A-1").carrier == "review-agent"


@pytest.mark.parametrize(
    ("act", "script", "fields"),
    [
        ("reassign", "flip", {"to": "test-agent", "reason": "Yours now."}),
        ("release", "release", {}),
        ("close", "close", {"status": "cancelled"}),
    ],
)
def test_work_caught_while_the_act_is_on_its_way_is_left_alone(
    start_dashboard, server, relay, act, script, fields
):
    leg = relay("build-agent").open("A-1", title="Export")
    leg.end()
    reviewer = relay("review-agent")
    with closing(LossyProxy(server)) as proxy:
        dashboard = start_dashboard(env={"HANDSOFF_URL": proxy.url})
        proxy.cut_in_before(script, lambda: reviewer.catch("A-1"))
        refusal = dashboard.act(act, "A-1", 409, leg=leg.number, **fields)["error"]
        assert refusal["code"] == "conflict"
        assert "held by review-agent" in refusal["message"]
        assert reviewer.show("A-1").carrier == "review-agent"

        dashboard.act(act, "A-1", leg=reviewer.show("A-1").leg, **fields)
        assert reviewer.show("A-1").carrier is None


def test_bad_acts_are_refused_without_an_echo(dashboard, relay):
    relay("build-agent").open("A-1", title="Export")
    refusals = [
        dashboard.act("note", "A-1", 422, text=f"Use {secret()}"),
        dashboard.act("note", "A-1", 422, text=" "),
        dashboard.act("note", "A-1", 400, text="x" * 70_000),
        dashboard.act("note", "A-1", 400, text="Hello.", **{secret(): 1}),
        dashboard.act("close", "A-1", 400, status=secret()),
        dashboard.act(secret(), "A-1", 400),
        dashboard.act("reassign", "A-1", 400, to="no one", reason="Yours."),
        dashboard.act("release", "A-2", 404),
        dashboard.act("release", "A-1", 400, leg=10**30),
    ]
    assert all(refusal["error"]["fix"] for refusal in refusals)
    assert secret()[:20] not in str(refusals)
    for body in (b"", b"{", b"[]", b"\xff"):
        assert dashboard.http.post("/api/act", content=body).status_code == 400
    assert relay().show("A-1").state == "held"


def test_a_read_only_user_sees_all_and_is_told_why_it_cannot_act(start_dashboard, server, relay):
    relay("build-agent").open("A-1", title="Export", github="pr/example/shop/1")
    relay(workspace="private").open("B-1", title="Not for this user")
    rights = ("%R~handsoff:{default}:*", "%R~handsoff:workspaces", "+@read", "+@connection")
    scripts = ("+eval_ro", "+evalsha_ro", "+info", "+time")
    server.client.execute_command("ACL", "SETUSER", "viewer", "on", ">look", *rights, *scripts)
    dashboard = start_dashboard(env={"HANDSOFF_URL": f"unix://viewer:look@{server.socket}"})

    with dashboard.frames() as frames:
        assert frames.next("board")["rows"][0]["ref"] == "A-1"
        relay().note("A-1", "Still live.")
        assert frames.next("event")["text"] == "Still live."
    assert dashboard.get("work", ref="A-1")["legs"]
    assert dashboard.get("timeline")["works"]
    assert "handsoff_up 1" in dashboard.http.get("/metrics").text
    for act, more in {"note": {"text": "Hello."}, "release": {}}.items():
        refusal = dashboard.act(act, "A-1", 403, **more)["error"]
        assert refusal["message"] == "This dashboard may read workspace default, but not change it."
    with dashboard.frames(w="private") as frames:
        assert frames.next("outage")["code"] == "forbidden"
