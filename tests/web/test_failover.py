"""A page that is open when a primary fails carries on with its successor."""

from contextlib import ExitStack

import pytest

from handsoff import Relay
from tests.support.servers import frozen
from tests.support.waiting import until
from tests.team.topologies import is_primary
from tests.web.dashboards import Dashboard
from tests.web.failovers import with_a_replica


@pytest.mark.full
@pytest.mark.parametrize("fault", ["killed", "frozen"])
@pytest.mark.parametrize("kind", ["sentinel", "cluster"])
def test_an_open_feed_follows_a_failover(monkeypatch, kind, fault):
    monkeypatch.setenv("HANDSOFF_TIMEOUT", "2")
    with ExitStack() as stack:
        url, primary, replica = with_a_replica(stack, kind)
        monkeypatch.setenv("HANDSOFF_URL", url)
        builder = stack.enter_context(Relay(handle="build-agent", patience=60))
        builder.open("A-1", title="Before")
        dashboard = stack.enter_context(Dashboard())
        frames = stack.enter_context(dashboard.frames())
        frames.next("board")

        if fault == "killed":
            primary.kill()
        else:
            stack.enter_context(frozen(primary.process.pid))
        until(lambda: is_primary(replica), 90)
        builder.open("A-2", title="After")
        # As a whole board if an outage was told, else as a change.
        next(data for _, data in frames if "A-2" in [row["ref"] for row in data.get("rows", ())])
        builder.note("A-1", "Still live.")
        frames.next("event", lambda event: event.get("text") == "Still live.")

        dashboard.act("release", "A-1")
        assert builder.show("A-1").state == "ready"
        assert "handsoff_up 1" in dashboard.http.get("/metrics").text
