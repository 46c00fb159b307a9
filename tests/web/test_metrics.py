"""What Prometheus scrapes."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from handsoff.errors import NotCarrier
from tests.support.batons import baton
from tests.support.servers import running_worker
from tests.support.waiting import until


def scrape(dashboard):
    families = text_string_to_metric_families(dashboard.http.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]

    def value(name, **labels):
        named = [one for one in samples if one.name == f"handsoff_{name}"]
        found = [one.value for one in named if labels.items() <= one.labels.items()]
        return sum(found) if found else None

    return value


def test_states_waits_drops_and_refusals_are_counted_once(start_dashboard, relay, advance):
    builder, reviewer = relay("build-agent"), relay("review-agent")
    builder.open("A-1", title="Before the start", baton=baton(), to="review-agent")
    dashboard = start_dashboard()
    advance("2m")
    reviewer.catch("A-1", lease="1m")
    advance("90s")
    with pytest.raises(NotCarrier):
        builder.renew("A-1")
    relay(workspace="billing").open("B-1", title="In a new workspace", ready=True)

    for _ in range(2):
        value = scrape(dashboard)
        assert (
            value("works", workspace="default", state="dropped")
            == value("works", workspace="default")
            == 1
        )
        assert value("works", workspace="billing", state="ready") == 1
        assert value("works_needing_a_person", need="dropped") == 1
        assert value("offer_wait_seconds_count") == value("drop_delay_seconds_count") == 1
        assert 120 <= value("offer_wait_seconds_sum") < 240
        assert 30 <= value("drop_delay_seconds_sum") < 90
        assert value("refusals_total", code="not_carrier") == 1
        opens = [value("events_total", workspace=w, act="open") for w in ("default", "billing")]
        assert opens == [0, 1]


def test_the_worker_and_the_relay_are_reported_up_or_down(dashboard, relay, server):
    relay().open("A-1", title="Export")
    assert scrape(dashboard)("worker_up") == 0
    with running_worker(server.url):
        until(lambda: scrape(dashboard)("worker_up") == 1, 90)
        assert scrape(dashboard)("worker_heartbeat_timestamp_seconds") > 1e9
    server.kill()
    value = scrape(dashboard)
    assert (value("up"), value("works")) == (0, None)
