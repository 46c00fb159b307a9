"""Whole and one-part saves, and the commands that only handle text."""

import json
import os
import subprocess

from tests.support.batons import baton


def test_one_part_at_a_time(server, cli):
    assert cli("open", "A-1", "--title", "t").lines[0] == "Opened A-1 at r0 (work 1)"
    cli("save", "A-1", "--true-now", "It runs.", "--next", "Ship it.", "--done-when", "It is live.")
    cli("save", "A-1", "--add-trap", "One.", "--add-trap", "Two.", "--add-evidence", "Seen.")
    cli("save", "a-1", "--add-ref", "work: A-0 -- before", "--next", "Ship it today.")
    assert cli("baton", "A-1").out == (
        "## True now\nIt runs.\n\n## Next action\nShip it today.\n\nDone when: It is live.\n"
        "## Traps\nOne.\nTwo.\n\n## Evidence\nSeen.\n\n## References\n- work: A-0 -- before\n"
    )
    assert "conflict: " in cli("save", "A-1", "--next", "Old.", "--if-rev", "2", code=3).err
    assert cli("diff", "A-1").lines[:4] == ["A-1 r2 -> r3", "", "## Next action", "-Ship it."]
    assert [s["section"] for s in cli("diff", "A-1", "1", "2", "--json").json["sections"]] == [
        "Traps",
        "Evidence",
    ]
    assert "A-1 is at r3" in cli("baton", "A-1", "--rev", "4", code=3).err


def test_a_save_after_a_lapse_says_that_it_resumed(server, cli, advance):
    cli("open", "A-1", "--title", "t")
    advance("31m")
    accepted, leg = cli("save", "A-1", stdin=baton()).lines
    assert accepted == "accepted as r1"
    assert leg.startswith("Leg 2 via resume; lease expires ")
    assert cli("renew", "A-1", "--lease", "1h30m", "--json").json["lease_ms"] == 5_400_000


def test_a_save_after_a_deliberate_end_is_late_and_its_fix_works_as_printed(server, cli):
    where = ("--as", "build", "-w", "billing")
    cli("open", "A-1", "--title", "t", *where)
    cli("end", "A-1", *where)
    fix = cli("save", "A-1", *where, "--json", stdin=baton(), code=3).json["error"]["fix"]
    assert "late save 1 by build" in cli(*fix.split("`")[1].split()[1:]).out
    assert cli("save", "A-1", *where, stdin=baton()).out == "accepted as r1\n"


def test_a_free_form_note_is_saved_with_a_pointer_to_import(server, cli):
    cli("open", "A-1", "--title", "t")
    assert "`handsoff import`" in cli("save", "A-1", stdin="Half of it is done.\n").err


def test_the_template_can_be_saved_but_not_offered(server, cli):
    template = cli("template").out
    assert "but not offered" in cli("lint", "-", stdin=template).lines[-1]
    assert cli("lint", "-", stdin=baton()).out == "It can be saved and offered.\n"
    cli("open", "A-1", "--title", "t", "--baton", "-", "--to", "review", stdin=template, code=4)
    assert cli("status", "--json").json == []


def test_an_imported_note_opens_and_can_be_offered(server, cli, scratch):
    (scratch / "HANDOFF.md").write_text(
        "# Export\n\n## Next steps\n1. Run July.\n\n## Current state\nSix months are out.\n"
    )
    imported = cli("import", "HANDOFF.md")
    assert "Next steps" in imported.err
    cli("open", "A-1", "--title", "t", "--baton", "-", "--to", "review", stdin=imported.out)
    assert "HANDOFF.md" in cli("baton", "A-1").out


def test_the_json_forms_have_the_promised_fields(server, cli):
    cli("open", "A-1", "--title", "t", "--baton", "-", "--to", "review", stdin=baton())
    fields = {"ref", "title", "state", "carrier", "offered_to", "rev", "leg", "lease_expires_at"}
    shown, (listed,) = cli("show", "A-1", "--json").json, cli("status", "--json").json
    assert {field: shown[field] for field in fields} == {field: listed[field] for field in fields}
    events = [json.loads(line) for line in cli("log", "A-1", "--json").lines]
    assert [(e["ref"], e["act"], e["by"]) for e in events] == [
        ("A-1", "open", "owner"),
        ("A-1", "offer", "owner"),
    ]
    assert all(event["id"] and event["at"] for event in events)


def piped(text):
    ours, theirs = os.pipe()
    os.write(theirs, text.encode())
    os.close(theirs)
    return open(ours, "rb")


def test_a_baton_piped_in_without_the_option_is_not_thrown_away(server, cli, scratch, home):
    (scratch / "first.md").write_text(baton("first"))
    with (
        open("first.md") as first,
        piped(baton("second")) as second,
        piped(baton("third")) as third,
    ):
        cli.finish(cli.start("open", "A-1", "--title", "t", stdin=first))
        cli.finish(cli.start("offer", "A-1", "--to", "review", stdin=second))
        cli.finish(cli.start("save", "A-1", "--add-trap", "a part", stdin=third), code=2)
    assert [cli("baton", "A-1", "--rev", n).out for n in "12"] == [baton("first"), baton("second")]
    (draft,) = home.glob("drafts/*")
    assert baton("third") in draft.read_text()
    assert "a part" in draft.read_text()


def test_a_baton_from_a_slow_pipeline_is_waited_for_but_an_idle_pipe_is_not(server, cli, scratch):
    (scratch / "b.md").write_text(baton())
    subprocess.run("(sleep 2; cat b.md) | handsoff open A-1 --title t", shell=True, check=True)
    assert cli("baton", "A-1").out == baton()
    assert cli.start("open", "A-2", "--title", "t").wait(60) == 0
    # The producer goes on only once the loop's body has run.
    loop = "(echo A-3; cat go) | while read ref; do handsoff open $ref --title t; : >go; done"
    os.mkfifo("go")
    subprocess.run(["bash", "-O", "lastpipe", "-c", loop], check=True, timeout=60)


def test_other_input_is_left_for_the_loop_that_it_belongs_to(server, cli):
    with piped("A-2\nA-3\n") as names:
        assert "at r0" in cli.finish(cli.start("open", "A-1", "--title", "t", stdin=names)).out
        assert names.read() == b"A-2\nA-3\n"


def test_a_closed_output_is_no_traceback(server):
    ran = subprocess.run("handsoff status >&-", shell=True, capture_output=True)
    assert (ran.returncode, ran.stderr) == (1, b"")
