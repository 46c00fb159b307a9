"""What webhooks are told of, and in what form."""

import base64
import hmac
import time

import tomlkit

from handsoff.local import paths
from handsoff.store import keys
from tests.support.batons import baton
from tests.support.servers import running_worker
from tests.support.waiting import until
from tests.worker.support import KEY, configure, flip, hears, hook


def test_a_person_hears_what_needs_them_and_nothing_else(receiver, server, relay, advance):
    configure(main=hook(receiver))
    agent, owner = relay("build"), relay()
    flip(agent, "AGENTS", to="review")
    relay("review").catch("AGENTS").save(baton("More."))
    owner.open("MINE", title="t").end()
    flip(owner, "TO-MYSELF")
    for ref in ("AGENTS", "TO-MYSELF"):
        owner.close(ref, "cancelled", take=True)
    agent.open("OFFER", title="t", baton=baton()).offer("owner")
    flip(agent, "FLIP")
    owner.close("FLIP", "cancelled")
    owner.close("OFFER", "cancelled", take=True)
    agent.open("THRICE", title="t").end()
    agent.catch("THRICE").end()
    agent.catch("THRICE").end()
    flip(agent, "MISSPELT", to="reveiw")
    owner.open("LAPSE", title="t", lease="1m")
    advance("16m")
    with running_worker(server.url):
        hears(receiver, "MISSPELT")
    assert receiver.news == [
        *[("offered", "OFFER"), ("offered", "FLIP")],
        *[("dropped", "THRICE")] * 3,
        *[("flagged", "THRICE"), ("dropped", "LAPSE"), ("overdue", "MISSPELT")],
    ]


def test_a_delivery_is_signed_and_holds_no_baton_unless_asked(listen, worker, relay):
    plain, full, raw = listen(), listen(), bytes(range(32))
    prefixed = "whsec_" + base64.b64encode(raw).decode()
    configure(plain=hook(plain), full=hook(full, baton=True, secret=prefixed))
    flip(relay("build"), "A-1")
    for receiver, key in ((plain, KEY.encode()), (full, raw)):
        hears(receiver, "A-1")
        _, headers, body, _ = receiver.requests[0]
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        assert headers["webhook-signature"] == f"v1,{signature}"
        assert abs(int(headers["webhook-timestamp"]) - time.time()) < 120
        assert headers["content-type"] == "application/json"
    assert full.taken[0] == plain.taken[0] | {"baton": baton()}
    assert b"month" not in plain.requests[0].body.lower()
    assert plain.taken[0]["event"]["id"] == relay().log("A-1")[-1].id
    assert plain.taken[0]["text"] == (
        "A-1 was passed to owner by build: which currency? (Export the invoices)"
    )


def test_filters_choose_by_kind_handle_and_workspace(listen, server, relay):
    drops, lead, billing = listen(), listen(), listen()
    others = {
        "drops": hook(drops, on=["dropped"]),
        "lead": hook(lead, handles=["Lead"], on="offered"),
    }
    configure(**others, billing=hook(billing, workspaces=["billing"]))
    agent = relay("build")
    flip(agent, "OWNERS")
    flip(agent, "LEADS", to="lead")
    agent.open("DROP", title="t").end()
    with running_worker(server.url):
        hears(drops, "DROP")
        hears(lead, "LEADS")
        flip(relay("build", workspace="billing"), "BILLED")
        hears(billing, "BILLED")
    assert (drops.news, lead.news) == ([("dropped", "DROP")], [("offered", "LEADS")])
    configure(**others, billing=hook(billing))
    flip(agent, "WIDENED")
    with running_worker(server.url):
        hears(billing, "WIDENED")
    assert {ref for _, ref in billing.news} == {"BILLED", "WIDENED"}


def test_a_new_webhook_is_not_sent_old_history(receiver, worker, relay, cli):
    flip(relay("build"), "OLD")
    cli("status")
    configure(main=hook(receiver))
    flip(relay("build"), "NEW")
    hears(receiver, "NEW")
    assert receiver.news == [("offered", "NEW")]


def test_in_slack_a_title_makes_no_mention_or_link(receiver, worker, relay):
    configure(chat={"url": receiver.url, "format": "slack"})
    title = "<!channel> <@U1> @here #all <https://a.test|b> [c](d) www.e.test mailto:f & g"
    flip(relay("build"), "A-1", title=title)
    (message,) = until(lambda: receiver.taken)
    text = message["text"]
    assert message["mrkdwn"] is False
    for active in ("<", ">", "@here", "#all", "://", "](", "e.test", "mailto:f"):
        assert active not in text
    assert text.replace("\u200b", "").splitlines() == [
        "A-1 was passed to owner by build",
        title.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"),
        "which currency?",
        "handsoff show A-1 -w default",
    ]


def test_in_slack_leases_that_lapse_over_a_sleep_are_one_message(receiver, server, relay, advance):
    configure(chat={"url": receiver.url, "format": "slack"})
    agent = relay("build")
    for number in range(30):
        agent.open(f"A-{number}", title="t")
    server.restart()
    advance("9h")
    with running_worker(server.url):
        until(lambda: receiver.taken)
        flip(agent, "LATER")
        until(lambda: "LATER" in receiver.taken[-1]["text"])
    summary, _ = receiver.taken
    assert "30 leases lapsed over a sleep" in summary["text"]
    assert len(summary["text"].splitlines()) == 3


def test_a_lapse_that_its_carrier_mends_is_not_news(receiver, server, relay, advance):
    configure(main=hook(receiver))
    agent = relay("build")
    leg = agent.open("SLEPT", title="t")
    advance("1h")
    leg.save(baton())
    flip(agent, "LATER")
    with running_worker(server.url):
        hears(receiver, "LATER")
    assert receiver.news == [("offered", "LATER")]


def test_purged_work_is_not_told_of(receiver, server, worker, relay, cli):
    receiver.answer = lambda request: 500
    configure(main=hook(receiver))
    agent = relay("build")
    flip(agent, "PURGED")
    until(lambda: receiver.requests)
    cli("purge", "PURGED", "--yes")
    agent.open("PURGED", title="Other work by that name")
    flip(agent, "LATER")
    receiver.answer = lambda request: 200
    hears(receiver, "LATER")
    assert receiver.news == [("offered", "LATER")]


def test_a_bad_config_is_reported_and_stops_nothing(receiver, server, relay, capfd):
    agent, logged = relay("build"), []
    configure(main=hook(receiver, fromat="slack"))
    with running_worker(server.url):
        agent.open("A-1", title="t", lease="100ms")
        until(lambda: server.client.zcard(keys.key("default", "dropped")))
        until(lambda: logged.append(capfd.readouterr().err) or "main.fromat" in "".join(logged))
        configure(main=hook(receiver))
        flip(agent, "MENDED")
        hears(receiver, "MENDED")
        paths.config_file().write_text("[webhooks.main\n")
        flip(agent, "BROKEN-AGAIN")
        hears(receiver, "BROKEN-AGAIN")


def test_a_repository_cannot_set_a_webhook(listen, server, relay, scratch):
    operators, repositorys = listen(), listen()
    configure(main=hook(operators))
    agent = relay("build")
    for name in (".handsoff.toml", "config.toml"):
        (scratch / name).write_text(tomlkit.dumps({"webhooks": {"a": hook(repositorys)}}))
    with running_worker(server.url):
        flip(agent, "A-1")
        hears(operators, "A-1")
    assert not repositorys.requests
