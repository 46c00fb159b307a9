"""Refused content is stored nowhere. Clean text that is refused is kept."""

import shlex
import stat
import sys

import pytest

from handsoff.store import keys
from tests.support.batons import baton, secret


def drafts(home):
    return [file.read_text() for file in sorted(home.glob("drafts/*"))]


def editor(scratch, code):
    """An editor that runs `code` with the baton's `file`."""
    script = scratch / "editor.py"
    script.write_text(f"import os, pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n{code}\n")
    return {"EDITOR": shlex.join([sys.executable, str(script)])}


def test_a_secret_in_any_text_is_nowhere_afterwards(cli, scratch):
    value = secret()
    cli("open", "A-1", "--title", "t", "--baton", "-", stdin=baton())
    attempts = [
        ("open", "A-2", "--title", value),
        ("open", value, "--title", "t"),
        ("open", "A-2", "--title", "t", "--baton", "-"),
        ("open", "A-2", "--title", "t", "--label", value),
        ("save", "A-1"),
        ("save", "A-1", "--add-trap", value),
        ("save", "A-1", "--add-ref", f"source: {value}"),
        ("offer", "A-1", "--to", "review", "--baton", "-"),
        ("offer", "A-1", "--to", value),
        ("end", "A-1", "--reason", value),
        ("decline", "A-1", "--reason", value),
        ("continue", "A-1", "--take", "--reason", value),
        ("flip", "A-1", "review", value),
        ("note", "A-1", value),
        ("rename", "A-1", "--title", value),
        ("done", "A-1", "--evidence", value),
        ("whoami", value),
    ]
    for args in attempts:
        is_piped = "-" in args or args == ("save", "A-1")
        ran = cli(*args, stdin=baton(value) * is_piped, code=4)
        assert "content_refused" in ran.err, args
        assert value not in ran.err
    for args in (("show", "A-1", value), ("save", "A-1", "--baton", value), ("save", "bad name")):
        assert value not in cli(*args, stdin=baton(value), code=2).err
    paste = editor(
        scratch,
        "for f in (file, file.with_suffix('.swp')): f.write_text(os.environ['PASTE'])",
    )
    cli("edit", "A-1", env=paste | {"PASTE": baton(value)}, code=4)
    refusals = [line for line in cli("log", "A-1", "--json").lines if '"refusal"' in line]
    assert len(refusals) >= 10
    assert all('"rule":' in line for line in refusals)

    cli("server", "stop")
    cli("save", "A-1", stdin=baton(value), env={"HANDSOFF_URL": "unix:///nonexistent"}, code=4)
    files = [file for file in scratch.parent.rglob("*") if file.is_file()]
    assert any(b"Months 1 to 6" in file.read_bytes() for file in files)
    assert not [file for file in files if value.lower().encode() in file.read_bytes().lower()]


@pytest.mark.parametrize(
    ("args", "stdin", "code", "kept"),
    [
        (("save", "TYPO"), baton(), 3, baton()),
        (("save", "bad name"), baton(), 2, baton()),
        (("save", "A-1"), "## Traps\nx\n## True now\ny\n", 4, "## Traps\nx\n## True now\ny\n"),
        (("save", "A-1"), baton("word " * 1300), 4, baton("word " * 1300)),
        (("save", "TYPO", "--add-trap", "mind the gap"), "", 3, "mind the gap"),
        (("open", "A-1", "--title", "t", "--baton", "/dev/stdin"), baton(), 3, baton()),
        (("offer", "A-1", "--to", "x", "--baton", "-"), "## True now\nrough\n", 4, "rough"),
        (("note", "TYPO", "a discovery"), "", 3, "a discovery"),
        (("continue", "TYPO", "--take", "--reason", "it has hung"), "", 3, "it has hung"),
        (
            ("release", "TYPO", "--done", "--evidence", "ran", "--reason", "why"),
            "",
            3,
            "ran\n\nwhy",
        ),
        (("flip", "A-1", "review", "have a look", "--phase", "none"), "", 2, "have a look"),
        (("save", "A-1", "--nxet", "a typo in a flag"), "", 2, "a typo in a flag"),
        (("open", "A-2", "--baton", "-"), baton(), 2, baton()),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_clean_text_that_is_in_no_file_becomes_a_draft(server, cli, home, args, stdin, code, kept):
    cli("open", "A-1", "--title", "t")
    refused = cli(*args, stdin=stdin, code=code)
    (draft,) = home.glob("drafts/*")
    assert kept in draft.read_text()
    assert str(draft) in refused.err
    assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert str(draft) in cli("pending").out


def test_edit_saves_what_was_changed(server, cli, scratch):
    cli("open", "A-1", "--title", "t", "--baton", "-", stdin=baton("before"))
    assert cli("edit", "A-1", env=editor(scratch, "")).out == "No change; nothing saved.\n"
    change = editor(scratch, "file.write_text(file.read_text().replace('before', 'after'))")
    assert cli("edit", "A-1", env=change).out == "accepted as r2\n"
    assert cli("baton", "A-1").out == baton("after")
    assert "no terminal" in cli("edit", "A-1", code=2).err


def test_edit_never_undoes_a_save_made_meanwhile(server, cli, scratch, home):
    cli("open", "A-1", "--title", "t", "--baton", "-", stdin=baton("before"))
    racing = editor(
        scratch,
        "os.system('handsoff save A-1 --true-now meanwhile')\n"
        "file.write_text(file.read_text().replace('before', 'edited'))",
    )
    assert "conflict: " in cli("edit", "A-1", env=racing, code=3).err
    assert cli("baton", "A-1").out == baton("meanwhile")
    assert drafts(home) == [baton("edited")]


def test_an_editor_that_fails_loses_nothing(server, cli, scratch, home):
    cli("open", "A-1", "--title", "t")
    cli("edit", "A-1", env=editor(scratch, "file.write_text('typed'); sys.exit(1)"), code=1)
    assert drafts(home) == ["typed"]


def test_what_is_read_from_redis_is_made_safe_again(server, cli):
    cli("open", "A-1", "--title", "MARK", "--baton", "-", stdin=baton("MARK"))
    cli("end", "A-1")
    hostile = b"\\u001b]0;x\\u0007\\u202e\\u009b"
    work, revisions = keys.key("default", "work", "a-1"), keys.key("default", "revisions", "a-1")
    server.client.set(work, server.client.get(work).replace(b"MARK", hostile))
    server.client.hset(revisions, 1, server.client.hget(revisions, 1).replace(b"MARK", hostile))
    for args in (("status",), ("show", "A-1"), ("baton", "A-1"), ("search", "A-1"), ("continue",)):
        printed = cli(*args).out
        assert "]0;x" in printed
        assert not set(printed) & set("\x1b\x07\u202e\x9b")
    as_json = cli("show", "A-1", "--json")
    assert as_json.out.isascii()
    assert as_json.json["title"] == "\x1b]0;x\x07\u202e\x9b"
