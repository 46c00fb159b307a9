"""The stream that keeps a page up to date."""

import socket

from tests.support.batons import baton
from tests.support.waiting import until


def readers(server):
    """The connections that are blocked on a stream."""
    return sum("b" in client["flags"] for client in server.client.client_list())


def test_the_board_leads_with_what_needs_a_person(dashboard, relay, advance, cli):
    builder = relay("build-agent")
    builder.open("POOL", title="In the pool", ready=True)
    builder.open("LATE", title="Waits long", baton=baton(), to="review-agent")
    advance("16m")
    builder.open("HELD", title="Held")
    builder.open("MINE", title="A question").flip("owner", "Which currency?")
    builder.open("LOST", title="Dropped").end("out of tokens")
    with dashboard.frames() as frames:
        board = frames.next("board")
    rows = {row["number"]: row for row in board["rows"]}
    shown = [(rows[number]["ref"], rows[number].get("need")) for number in board["order"]]
    assert shown[:3] == [("LOST", "dropped"), ("MINE", "yours"), ("LATE", "overdue")]
    assert shown == [(work["ref"], work["needs"]) for work in cli("status", "--json").json]
    assert board["activity"][-1]["summary"] == "out of tokens"
    assert board["has_worker"] is False


def test_an_act_comes_as_an_event_and_then_as_only_the_rows_it_changed(dashboard, relay):
    builder = relay("build-agent")
    builder.open("A-1", title="Stays")
    leg = builder.open("A-2", title="Moves", baton=baton())
    with dashboard.frames() as frames:
        frames.next("board")
        leg.offer("review-agent")
        assert frames.next("event")["summary"] == "r1 to review-agent"
        change = frames.next("change", lambda change: change["rows"])
        assert [(row["ref"], row["state"]) for row in change["rows"]] == [("A-2", "offered")]
        builder.close("A-2", "cancelled")
        frames.next("change", lambda change: change.get("order") == [1])


def test_a_lapse_shows_with_no_worker_and_no_event(dashboard, relay, advance):
    relay("build-agent").open("A-1", title="Lapses")
    with dashboard.frames() as frames:
        frames.next("board")
        advance("31m")
        assert frames.next("change", lambda change: change["rows"])["rows"][0]["need"] == "dropped"


def test_one_reader_serves_every_browser_and_only_while_one_looks(dashboard, relay, server):
    with dashboard.frames() as one, dashboard.frames() as two, dashboard.frames() as three:
        for frames in (one, two, three):
            frames.next("board")
        relay().open("A-1", title="For all")
        assert [frames.next("event")["ref"] for frames in (one, two, three)] == ["A-1"] * 3
        assert until(lambda: readers(server)) == 1
    until(lambda: readers(server) == 0)
    with dashboard.frames() as again:
        assert len(again.next("board")["rows"]) == 1


def test_a_browser_that_stops_reading_holds_nobody_up_and_starts_afresh(dashboard, relay, server):
    server.client.config_set("appendfsync", "no")
    writer = relay("build-agent")
    writer.open("A-1", title="Talkative")
    with socket.socket() as slow, dashboard.frames() as quick:
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        slow.settimeout(60)
        slow.connect(("127.0.0.1", dashboard.port))
        request = f"GET /api/events?token={dashboard.token} HTTP/1.1\r\nHost: localhost\r\n\r\n"
        slow.sendall(request.encode())
        received = b""
        while b"event: board" not in received:
            received += slow.recv(4096)
        quick.next("board")
        # More than the kernel's buffers and the dashboard's own hold together.
        notes = [f"{number} {'word ' * 590}end" for number in range(1200)]
        for text in notes:
            writer.note("A-1", text)
            assert quick.next("event")["text"] == text

        received = bytearray()
        while b"event: board" not in received[-(1 << 17) :]:
            received += slow.recv(1 << 16)
        assert received.count(b"event: event") < len(notes)


def test_an_outage_is_told_and_followed_by_a_whole_board(dashboard, relay, server):
    builder = relay("build-agent")
    builder.open("A-1", title="Before")
    with dashboard.frames() as frames:
        frames.next("board")
        server.kill()
        assert frames.next("outage")["code"] == "unreachable"
        with dashboard.frames() as newcomer:
            newcomer.next("outage")
        assert dashboard.get("work", 503, ref="A-1")["error"]["code"] == "unreachable"
        server.start()
        assert [row["ref"] for row in frames.next("board")["rows"]] == ["A-1"]
        builder.open("A-2", title="After")
        assert frames.next("event")["ref"] == "A-2"


def test_a_purged_work_leaves_the_dashboards_memory(dashboard, relay, cli):
    relay().open("A-1", title="Regretted words").end()
    assert "Regretted" in str(dashboard.get("timeline"))
    with dashboard.frames() as frames:
        assert "Regretted" in str(frames.next("board")["activity"])
        cli("purge", "A-1", "--yes")
        seen = set()
        for kind, data in frames:
            seen |= {kind} if data.get("act") == "purge" or data.get("order") == [] else set()
            if seen == {"event", "change"}:
                break
        with dashboard.frames() as newcomer:
            assert "Regretted" not in str(newcomer.next("board"))
    assert dashboard.get("timeline")["works"] == []


def test_workspaces_are_kept_apart(dashboard, relay):
    relay(workspace="billing").open("BILL-1", title="Elsewhere")
    assert dashboard.get("workspaces") == ["billing", "default"]
    with dashboard.frames() as here, dashboard.frames(w="billing") as there:
        assert (here.next("board")["rows"], len(there.next("board")["rows"])) == ([], 1)
    assert dashboard.get("events", 400, w="a}b")["error"]["code"] == "bad_usage"
