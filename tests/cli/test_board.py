"""`status`, `handles` and `search`."""

import fcntl
import os
import pty
import struct
import termios

from tests.support.batons import baton
from tests.support.waiting import is_waiting, until


def on_a_terminal(cli, *args, rows=24, columns=100):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
    process = cli.start(*args, stdout=theirs, env={"TERM": "xterm", "NO_COLOR": "1"})
    os.close(theirs)
    return process, ours


def read_until(terminal, text):
    seen = b""
    while text.encode() not in seen:
        seen += os.read(terminal, 65536)
    return seen.decode(errors="replace")


def test_thirty_agents_fit_a_screen_with_what_needs_a_person_first(relay, cli, advance):
    for number in range(26):
        relay(f"agent-{number}").open(f"OK-{number}", title="A long title " * 20, lease="9h")
    relay("a").open("OVERDUE", title="t", baton=baton(), to="nobody")
    advance("16m")
    relay("b").open("YOURS", title="t", baton=baton(), to="owner")
    relay("c").open("DROPPED", title="t").end()
    relay("d").open("FLAGGED", title="t").end(how="stall")
    expected = ["FLAGGED", "DROPPED", "YOURS", "OVERDUE", *(f"OK-{n}" for n in range(26))]

    assert [work["ref"] for work in cli("status", "--json").json] == expected
    process, terminal = on_a_terminal(cli, "status")
    lines = read_until(terminal, "OK-25").splitlines()
    cli.finish(process)
    assert "4 for a person to look at" in lines[0]
    assert [line[2:].split()[0] for line in lines[2:]] == expected
    assert [line[0] for line in lines[2:7]] == [*"!!!! "]
    assert max(map(len, lines)) <= 100


def test_a_terminal_gets_a_screenful_and_a_pipe_gets_all(relay, cli):
    planner = relay("planner")
    for number in range(450):
        planner.open(f"P-{number}", title="t", ready=True)
    assert len(cli("status").lines) == 452
    assert "\x1b" not in cli("status").out
    process, terminal = on_a_terminal(cli, "status", rows=50)
    assert "and 405 more" in read_until(terminal, "shows all")
    cli.finish(process)


def test_filters(relay, cli):
    builder = relay("build")
    builder.open("HELD", title="t", phase="planning")
    builder.open("READY", title="t", ready=True, labels=["db"])
    builder.open("CLOSED", title="t").done("yes")

    def shown(*filters):
        return [work["ref"] for work in cli("status", "--json", *filters).json]

    assert shown() == ["HELD", "READY"]
    assert shown("--closed") == ["HELD", "READY", "CLOSED"]
    assert shown("--state", "ready,closed") == ["READY", "CLOSED"]
    assert shown("--handle", "build") == shown("--phase", "planning") == ["HELD"]
    assert shown("--label", "db") == ["READY"]


def test_status_does_the_same_work_however_much_is_closed(server, relay):
    builder = relay("build")
    builder.open("OPEN", title="t")

    def commands():
        before = server.client.info("stats")["total_commands_processed"]
        builder.status()
        return server.client.info("stats")["total_commands_processed"] - before

    builder.status()
    few = commands()
    for number in range(300):
        builder.open(f"C-{number}", title="t").done("yes")
    assert commands() == few


def test_a_live_board_follows_changes_and_outages(server, relay, cli, monkeypatch):
    builder = relay("build")
    builder.open("FIRST", title="t")
    cli("status", "--live", code=2)
    monkeypatch.setenv("HANDSOFF_TIMEOUT", "0.5")
    process, terminal = on_a_terminal(cli, "status", "--live")
    read_until(terminal, "FIRST")
    builder.open("SECOND", title="t")
    read_until(terminal, "SECOND")
    server.kill()
    read_until(terminal, "Disconnected")
    server.start()
    builder.open("THIRD", title="t")
    read_until(terminal, "THIRD")
    assert process.poll() is None


def test_handles_tells_who_waits_and_who_carries(relay, cli):
    relay("build").open("A-1", title="t")
    cli.start("wait", "--as", "review")
    until(lambda: is_waiting(relay(), "review"))
    listed = {
        one["handle"]: (one["waiting"], one["carrying"]) for one in cli("handles", "--json").json
    }
    assert listed == {"build": (False, ["A-1"]), "review": (True, [])}
    assert "waiting" in cli("handles").lines[1]


def test_search_finds_titles_and_batons_open_and_closed(relay, cli):
    builder = relay("build")
    for number in range(600):
        builder.open(f"C-{number}", title="Filler", baton=baton(f"Batch n{number}x is out.")).done()
    builder.open("TITLE", title="Rotate the Signing keys")
    builder.open("TEXT", title="t", baton=baton('Счета: the 請求書 "queue" is 100% (full).'))

    def found(*words):
        return [hit["ref"] for hit in cli("search", *words, "--json").json]

    assert found("signing", "ROTATE") == ["TITLE"]
    assert found("СЧЕТА") == found("請求") == found('"queue"', "100%", "(full)") == ["TEXT"]
    assert found("n3x") == ["C-3"]
    assert found("signing", "n3x") == found("Traps") == []
    assert found("mails", "--limit", "3") == ["TEXT", "C-599", "C-598"]
    assert len(builder.search("filler", limit=1000)) == 600
    assert "Batch n3x is out." in cli("search", "n3x").out

    builder.rename("C-3", "Renamed afterwards")
    builder.reopen("C-4").save(baton("Rewritten."))
    assert (found("afterwards"), found("n4x"), found("rewritten")) == (["C-3"], [], ["C-4"])
