"""Reading, printing, capping and judging a baton."""

import pytest

from handsoff.baton import MAX_INPUT_BYTES, TEMPLATE, Baton, Parts, Reference
from handsoff.baton.compare import compare
from handsoff.errors import FormatRefused, SizeRefused

CLEAN = """\
## True now
The thumbnail queue is drained. `$(date)` and 日本語 and 🚀 survive.

## Next action
Resize the March uploads.

Done when: The queue holds no job.
## Traps
A second run doubles the files.

## Evidence
The queue length is 0.

## References
- [required] artifact: bin/resize -- the job (check: git log -- bin/resize | head (1))
- work: IMG-7
"""
BATON = Baton.parse(CLEAN)


def test_a_baton_is_read_into_its_fields_and_printed_as_it_was():
    assert BATON.next_action == "Resize the March uploads."
    assert BATON.done_when == "The queue holds no job."
    assert BATON.references == (
        Reference(
            kind="artifact",
            target="bin/resize",
            required=True,
            note="the job",
            check="git log -- bin/resize | head (1)",
        ),
        Reference(kind="work", target="IMG-7"),
    )
    assert BATON.to_markdown() == CLEAN
    BATON.check()
    assert (BATON.warnings(), BATON.offer_gap(), BATON.has_evidence()) == ([], None, True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \t\n"),
        ("## True", "\ufeff## True"),
        ("## True", "# Thumbnails\n\n## True"),
        ("## True", "Thumbnails\n==========\n## True"),
        ("## ", "# "),
        ("## ", "  ####"),
        ("## Next action", "## NEXT\xa0ACTION:"),
        ("## Traps", "\n\n## **Traps:** ##"),
        ("\nDone when:", "**Done when:**"),
        ("Done when:", "- **done when**:"),
        ("Done when: ", "Done when:\n\n"),
        ("Done when: The queue holds no job.", "**Done when: The queue holds no job.**"),
        ("\n- ", "\n* "),
        ("\n- ", "\n  + "),
        ("\n- ", "\n1. "),
        ("\n- ", "\n"),
        ("resize -- the", "resize — the"),
        ("resize -- the", "resize – the"),
        ("the job (", "the\n  job ("),
        ("[required] artifact:", "[Required] **Artifact:**"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(old, new):
    assert Baton.parse(CLEAN.replace(old, new).encode()) == BATON


def test_text_above_the_first_heading_joins_true_now():
    baton = Baton.parse("# Title\nFrom the night shift.\n## True now\nAll green.")
    assert baton.true_now == "From the night shift.\n\nAll green."


def test_a_note_with_no_headings_is_all_true_now_and_points_to_import():
    baton = Baton.parse("# Notes\n## Status\nHalf done.")
    assert baton.true_now == "# Notes\n## Status\nHalf done."
    assert "`handsoff import`" in baton.warnings()[-1]


def test_headings_in_fences_and_other_headings_are_text():
    body = "````md\n```\n## Evidence\n```\n````\n### Traps we avoided\n- ~~~\n  ## Traps\n  ~~~"
    assert Baton.parse(f"## True now\n{body}\n## Traps\nx") == Baton(true_now=body, traps="x")


def test_a_fence_left_open_does_not_swallow_the_next_sections():
    baton = Baton.parse("## True now\n```\nmake\n## Next action\nShip.")
    assert (baton.true_now, baton.next_action) == ("```\nmake\n```", "Ship.")


@pytest.mark.parametrize(
    ("text", "action", "done_when"),
    [
        ("Go.\nDone when: a\nb\n\nThen rest.", "Go.\n\nThen rest.", "a\nb"),
        ("Go.\nDone when:\n  - a\n  - b", "Go.", "- a\n- b"),
        ("Go.\nDone when: a\n  b", "Go.", "a\n  b"),
        ("Done when: a\nGo.", "Go.", "a"),
        ("- Go.\n- Done when: a\n- Rest.", "- Go.\n\n- Rest.", "a"),
        ("Go.\nDone when:", "Go.", ""),
        ("```\nDone when: a\n```", "```\nDone when: a\n```", ""),
    ],
)
def test_done_when_is_one_paragraph(text, action, done_when):
    baton = Baton.parse(f"## Next action\n{text}")
    assert (baton.next_action, baton.done_when) == (action, done_when)


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("## Traps\nx\n## True now", "line 3: heading True now comes after Traps"),
        ("## Traps\r\n\r\n# traps", "line 3: heading Traps is repeated"),
        (b"\xef\xbb\xbf \n", "input is empty"),
        (b"\xef\xbb\xbfa\n\xe9", "line 2: not UTF-8"),
        ("a".encode("utf-16"), "line 1: not UTF-8"),
        ("a\udce9", "line 1: not UTF-8"),
    ],
)
def test_a_bad_format_is_refused_with_its_line(text, detail):
    with pytest.raises(FormatRefused) as refused:
        Baton.parse(text)
    assert refused.value.detail == detail


def test_input_past_the_limit_is_refused():
    with pytest.raises(SizeRefused):
        Baton.parse("é" * (MAX_INPUT_BYTES // 2 + 1))


@pytest.mark.parametrize(
    ("field", "cap"),
    [("true_now", 6000), ("next_action", 2000), ("traps", 3000), ("evidence", 3000)],
)
def test_caps_count_bytes(field, cap):
    Baton(**{field: "é" * (cap // 2)}).check()
    with pytest.raises(SizeRefused, match=f"{cap + 1:,} bytes, at most {cap:,}"):
        Baton(**{field: "é" * (cap // 2) + "."}).check()


def test_done_when_and_references_are_capped_too():
    Baton(references=[Reference(kind="work", target="A")] * 40).check()
    for baton in (
        Baton(next_action="a" * 1500, done_when="b" * 501),
        Baton(references=[Reference(kind="work", target="A")] * 41),
        Baton(references=[Reference(kind="work", target="A" * 2000)]),
    ):
        with pytest.raises(SizeRefused):
            baton.check()


def test_a_rough_baton_is_warned_of_and_cannot_be_offered():
    rough = BATON.model_copy(
        update={"next_action": "<what to do next>", "traps": "", "references": BATON.references[:1]}
    )
    rough.check()
    assert rough.warnings() == [
        "Traps: empty section",
        "Next action: unfilled <placeholder>",
        "References: no work reference",
    ]
    assert rough.offer_gap() == "Next action: empty or unfilled <placeholder>"


def test_a_reference_that_does_not_parse_is_kept_and_warned_of():
    baton = Baton.parse(CLEAN + "* the wiki, somewhere\n")
    assert baton.to_markdown() == CLEAN + "- the wiki, somewhere\n"
    assert baton.warnings()[0].startswith("References: line 3 does not parse")


def test_the_template_can_be_saved_but_not_offered():
    template = Baton.parse(TEMPLATE)
    template.check()
    assert template.offer_gap() == "True now: empty or unfilled <placeholder>"
    assert not template.has_evidence()


@pytest.mark.parametrize("text", ["<step>", "Go.\n- <next step>", "Run <TODO> now", "<下一步>"])
def test_placeholders_stop_an_offer(text):
    assert Baton(true_now="ok", next_action=text).offer_gap()
    assert Baton(true_now="ok", next_action="Go.", done_when=text).offer_gap()


@pytest.mark.parametrize(
    "text",
    [
        "Return Vec<String> from `retry --job <id>`, or retry --job <id>",
        "<plan>\nShip.\n</plan>",
        "<Spinner />\n<!-- later -->\n<br>",
        "<https://example.org/runbook>",
        "Keep p95 <200ms, errors >1%",
        "```\n<name>\n```",
        "Explain what a `<placeholder>` is.",
    ],
)
def test_other_angle_brackets_do_not(text):
    assert Baton(true_now="ok", next_action=text).offer_gap() is None


def test_fields_cannot_break_out_of_their_section():
    baton = BATON.model_copy(update={"true_now": "a\n## Traps\n~~~\nb"})
    assert baton.true_now == "a\n\\## Traps\n~~~\nb\n~~~"
    assert Baton.parse(baton.to_markdown()) == baton


def test_a_reference_can_be_given_as_its_line():
    lines = [reference.to_markdown() for reference in BATON.references]
    assert Baton(references=[lines[0], "work: IMG-7"]).references == BATON.references


def test_a_reference_that_would_read_back_differently_is_refused():
    with pytest.raises(FormatRefused, match="reference 1"):
        Baton(references=[Reference(kind="work", target="A", note="b (check: rm c)")]).check()


def test_parts_change_only_what_they_name():
    parts = Parts(next_action="Resize April.", add_traps=("Disk is tight.",), add_refs=("work: B",))
    assert parts.apply(BATON).to_markdown() == (
        CLEAN.replace("the March uploads", "April").replace("files.\n", "files.\nDisk is tight.\n")
        + "- work: B\n"
    )
    assert Parts(add_refs=("- work: IMG-7",)).apply(BATON) == BATON
    assert Parts(next_action="Go.\nDone when: Gone.").apply(BATON).done_when == "Gone."
    assert Parts(done_when="").apply(BATON).done_when == ""


def test_parts_fill_placeholders_and_continue_lists():
    filled = Parts(add_evidence=("12 pass",), add_refs=("work: A",)).apply(Baton.parse(TEMPLATE))
    assert (filled.evidence, len(filled.references)) == ("12 pass", 1)
    assert Parts(add_traps=("b", "- c")).apply(Baton(traps="- a")).traps == "- a\n- b\n- c"


def test_a_draft_of_parts_holds_only_their_text():
    draft = Parts(done_when="Green.", add_evidence=("12 pass",)).to_markdown()
    assert draft == "## Next action\nDone when: Green.\n\n## Evidence\n12 pass\n"


def test_compare_lists_the_changed_sections():
    changes = compare(BATON, BATON.model_copy(update={"done_when": "Empty.", "traps": ""}))
    assert [(change.section, change.lines) for change in changes] == [
        (
            "Next action",
            [
                " Resize the March uploads.",
                " ",
                "-Done when: The queue holds no job.",
                "+Done when: Empty.",
            ],
        ),
        ("Traps", ["-A second run doubles the files."]),
    ]
