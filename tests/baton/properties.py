"""What must hold for any input. The property tests and the fuzz targets share these."""

from contextlib import suppress

from handsoff.baton import Baton, for_terminal, is_clean
from handsoff.baton.importer import import_note
from handsoff.errors import ContentRefused, FormatRefused, SizeRefused, TextRefused

# Random characters almost never make a heading or a fence, so inputs are built from these too.
FRAGMENTS = [
    *("\n", "\n", "\n", "\n\n", "\r", " ", "  ", "\t", "\xa0", "\ufeff", "\\", "a", "語", "1. "),
    *("## True now", "## Next action", "# traps:", "## Evidence", "## References", "# ", "###"),
    *("Done when:", "\nDone when: ", "**Done when:", "**", "```", "\n```\n", "````", "~~~", "`"),
    *("- ", "* ", "work: ", "[required] ", " -- ", " — ", "--", " (check: ", ")", "<", ">", "|"),
    *("\n## Status\n", "\n## Next\n", "\n## Files\n", "\n## Acceptance\n", "\n===\n", "---\n"),
    *("<next>", "</next>", "Next: ", "- [ ] ", "a/b.py", "2031-01-02", "Session 2", ". ", ":"),
    *(
        "password",
        "KEY=",
        "://",
        "@",
        '"',
        "user:",
        "assistant:",
        " -p",
        "echo ",
        ";Pwd=",
        "PAT",
        "word " * 150,
    ),
]


def check_round_trip(baton):
    """A baton that `check` accepts reads back the same, and is accepted again."""
    text = baton.to_markdown()
    assert baton.offer_gap() is None or baton.warnings()
    try:
        baton.check()
    except TextRefused:
        return
    assert Baton.parse(text) == Baton.from_stored(text) == baton


def check_parser(data):
    text = data.decode(errors="surrogateescape")
    is_clean(text)
    assert for_terminal(for_terminal(text)).encode() == for_terminal(text).encode()
    Baton.from_stored(text).warnings()
    try:
        baton = Baton.parse(data)
    except (FormatRefused, SizeRefused):
        return
    assert Baton.from_stored(baton.to_markdown()) == baton
    with suppress(ContentRefused, SizeRefused):
        baton.check()
    check_round_trip(baton)


def check_importer(data):
    text = data.decode(errors="ignore")
    if not text.removeprefix("\ufeff").strip():
        return
    with suppress(ContentRefused):
        baton = import_note(text, "HANDOFF.md").baton
        baton.check()
        check_round_trip(baton)
