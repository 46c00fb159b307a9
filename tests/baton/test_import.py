"""Importing free-form handoff notes."""

from pathlib import Path

import pytest

from handsoff.baton import Baton
from handsoff.baton.importer import MAX_NOTE_BYTES, import_note
from handsoff.errors import ContentRefused, FormatRefused, SizeRefused

NOTE = """\
---
branch: fix/tile-cache
---
# Handoff: tile cache

## 🚧 Gotchas
- Purging the cache at noon overloads the origin.

## 2. Next Steps
1. Raise the TTL.
```sh
# Next steps
make deploy
```

### Fix the test results page
It shows stale counts.

## Acceptance criteria
The hit rate is over 90%.

## Where things stand
The hit rate is 71%.

## Key files
- `src/cache/tiles.py` - the cache
- Dashboard: https://example.org/tiles
- ask around

## Test results
88 passed.

## Architecture
One origin, three edges.
"""


def imported(text):
    return import_note(text, None).baton


def test_a_note_is_sorted_into_a_baton_in_its_own_words():
    result = import_note(NOTE, "HANDOFF.md")
    assert result.baton.to_markdown() == (
        "## True now\nbranch: fix/tile-cache\n\nHandoff: tile cache\n\n"
        "**Where things stand**\nThe hit rate is 71%.\n\n"
        "**Architecture**\nOne origin, three edges.\n\n"
        "## Next action\n**2. Next Steps**\n1. Raise the TTL.\n"
        "```sh\n# Next steps\nmake deploy\n```\n\n"
        "**Fix the test results page**\nIt shows stale counts.\n\n"
        "Done when: The hit rate is over 90%.\n"
        "## Traps\n**🚧 Gotchas**\n- Purging the cache at noon overloads the origin.\n\n"
        "## Evidence\n88 passed.\n\n"
        "## References\n- source: HANDOFF.md -- the original note; it has more for References\n"
        "- artifact: src/cache/tiles.py -- the cache\n"
        "- source: https://example.org/tiles -- Dashboard\n"
    )
    assert 'Traps <- "🚧 Gotchas" (line 6): traps' in result.report
    assert any(line.startswith('Left over: line 28 of "Key files"') for line in result.report)


def test_a_note_as_windows_saves_it_reads_the_same():
    assert imported(("\ufeff" + NOTE.replace("\n", " \r\n")).encode()) == imported(NOTE)


@pytest.mark.parametrize(
    "headings",
    [
        ("Progress so far", "What's left", "Things to avoid", "How it was verified"),
        ("目前进度", "待办事项", "踩过的坑", "测试结果"),
        ("現在の状況", "次にやること", "注意点", "動作確認"),
        ("진행 상황", "다음 할 일", "주의할 점", "검증 결과"),
        ("Текущее состояние", "Что дальше", "Подводные камни", "Проверка"),
        ("Estado actual", "Próximos pasos", "Riesgos", "Pruebas"),
        ("Situação", "Pendências", "Armadilhas", "Validação"),
        ("État actuel", "Prochaines étapes", "Pièges", "Vérification"),
        ("Aktueller Stand", "Nächste Schritte", "Risiken", "Tests"),
    ],
)
@pytest.mark.parametrize(
    "shape", ["## {}\n{}\n", "# {}\n{}\n", "{}\n-----\n{}\n", "**{}**\n{}\n", "{}:\n- {}\n"]
)
def test_headings_are_mapped_by_meaning_in_any_shape(headings, shape):
    bodies = ("alpha one.", "bravo two.", "charlie three.", "delta four.")
    baton = imported("\n".join(map(shape.format, headings, bodies)))
    sections = (baton.true_now, baton.next_action, baton.traps, baton.evidence)
    assert [[body for body in bodies if body in text] for text in sections] == [[b] for b in bodies]


@pytest.mark.parametrize(
    "text",
    [
        "<current_state>\nHalf built.\n</current_state>\n<next_action>Wire the form.</next_action>",
        "## Status\nHalf built.\n### Up next\nWire the form.",
        "## Status and next steps\nHalf built.\n\nNext: Wire the form.",
        "## Checklist\n- [x] Half built.\n- [ ] Wire the form.",
        "status: Half built.\nnext_steps:\n  - Wire the form.",
        "Half built.\n\nNext, Wire the form.",
        "## Done\nHalf built.\n## In progress\nWire the form.",
        "## Status\nHalf built.\n## Next\n### Wire the form.",
        "# TODO\nHalf built.\n## Signup\nWire the form.",
        "## Status\n- Half built.\n=======\n## To do\nWire the form.",
    ],
)
def test_the_next_step_is_found_wherever_it_is(text):
    baton = imported(text)
    assert "Half built." in baton.true_now
    assert "Wire the form." in baton.next_action
    assert "Half built." not in baton.next_action


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "names",
    [("2031-03-09", "2031-03-10"), ("Session 9", "Session 10"), ("Jan 30, 2031", "2 Feb 2031")],
)
def test_only_the_newest_session_is_taken(names, order):
    sessions = [
        f"## {name}\nState {word}.\n### Next\nDo {word}.\n"
        for name, word in zip(names, ("old", "new"), strict=True)
    ]
    result = import_note("# Log\n" + "".join(sessions[::order]), None)
    assert result.baton.next_action == "Do new."
    assert "old" not in result.baton.to_markdown()
    assert any("earlier sessions" in line for line in result.report)


@pytest.mark.parametrize(
    ("older", "section", "required"),
    [
        ("## 2031-03-09\n### Gotchas\nNoon is busy.", "Traps", True),
        ("## 2031-03-09\n### Gotchas\n#### The origin\nNoon is busy.", "Traps", True),
        ("## 2031-03-09\nBegun.\n\n**Gotcha:** Noon is busy.", "Traps", True),
        ("## Gotchas from earlier sessions\nNoon is busy.", "Traps", True),
        ("## Gotchas\n### Previous session\nNoon is busy.", "Traps", True),
        ("## Archived\n### Acceptance criteria\nNoon is busy.", "Done when", True),
        ("## 2031-03-09\n### To do\nNoon is busy.", "Next action", True),
        ("## 2031-03-09\nNoon is busy.", "True now", False),
        ("## Architecture\n" + "- An edge.\n" * 900 + "- Noon is busy.", "True now", False),
    ],
    ids=range(9),
)
def test_the_reference_says_what_was_left_over(older, section, required):
    baton = import_note(f"# Log\n## 2031-03-10\nUp.\n### Next\nShip it.\n{older}", "a.md").baton
    assert "Noon" not in baton.to_markdown()
    assert section in baton.references[0].note
    assert baton.references[0].required is required


def test_no_next_step_is_invented():
    result = import_note("## Status\nAll shipped.", None)
    assert result.baton == Baton(true_now="All shipped.")
    assert result.report[-1].startswith("Fill in before an offer: Next action")


def test_a_long_note_is_cut_between_passages_and_says_so():
    steps = "".join(f"- 手順 {n} を実行する。\n```\nrun {n}\n```\n" for n in range(5000))
    result = import_note(f"## Backlog\nlater\n## Status\n{'語' * 9000}\n## Next\n{steps}", "a.md")
    baton = result.baton
    assert baton.true_now.endswith("語 …")
    assert len(baton.next_action.encode()) > 1900
    assert steps.startswith(baton.next_action.partition("\n\n")[0] + "\n")
    assert baton.next_action.count("```") % 2 == 0
    assert baton.references[0].required
    assert "more for True now, Next action" in baton.references[0].note
    assert any(line.startswith("Left over: lines") and "-20005 " in line for line in result.report)


def test_finished_work_does_not_crowd_out_the_state_or_the_decisions():
    done = "- one more thing was finished\n" * 900
    baton = imported(f"## Done\n{done}## Decisions\nKeep SQLite.\n## Status\nGreen.")
    assert "Keep SQLite." in baton.true_now
    assert "Green." in baton.true_now


def test_references_stop_at_the_cap():
    files = "".join(f"| `src/m{n}.py` | module {n} |\n" for n in range(60))
    assert len(import_note(f"## Files\n{files}", "a.md").baton.references) == 40


def test_a_baton_imports_as_itself_plus_the_reference():
    text = Baton(true_now="### Todo\nx", next_action="Go.", done_when="Gone.").to_markdown()
    once = import_note(text, "a.md").baton.to_markdown()
    assert once == text + "- source: a.md -- the original note\n"
    assert import_note(once, "a.md").baton.to_markdown() == once


def test_a_secret_is_refused_even_where_it_would_be_left_over():
    value = "Zq8" + "vT2mK9xW4pLr"
    with pytest.raises(ContentRefused) as refused:
        import_note(f"## Status\nok\n## Archived\nDB_PASSWORD={value}", None)
    assert "field note, line 4" in refused.value.detail
    assert value not in str(refused.value)


@pytest.mark.parametrize(
    ("text", "error"),
    [(b"", FormatRefused), (b"\xff\xfe", FormatRefused), ("a" * (MAX_NOTE_BYTES + 1), SizeRefused)],
    ids=["empty", "binary", "huge"],
)
def test_unreadable_input_is_refused(text, error):
    with pytest.raises(error):
        import_note(text, None)


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Completed TODOs", "true_now"),
        ("Resolved questions", "true_now"),
        ("已完成的待办", "true_now"),
        ("Things not to do next", "traps"),
        ("Not verified", "traps"),
        ("未検証", "traps"),
        ("Points d'attention", "traps"),
        ("유의사항", "traps"),
        ("Was noch zu tun ist", "next_action"),
        ("Qué sigue", "next_action"),
        ("O que fazer agora", "next_action"),
        ("还差什么", "next_action"),
        ("これからやる作業", "next_action"),
        ("해야 할 것", "next_action"),
        ("Cómo probar", "evidence"),
    ],
)
def test_a_heading_is_read_by_what_it_means(heading, section):
    baton = imported(f"## Status\nHalf built.\n## Next\nShip it.\n## {heading}\nThe mailing.")
    assert "The mailing." in getattr(baton, section)


@pytest.mark.parametrize(
    "note",
    [
        "```markdown\n## Status\nHalf built.\n## Next steps\nShip it.\n```\n",
        "    ## Status\n    Half built.\n    ## Next steps\n    Ship it.\n",
        "*Status*\nHalf built.\n\n*Next steps*\nShip it.",
        "<details>\n<summary>Next steps</summary>\n\nShip it.\n</details>\n\nHalf built.",
        "## 02.03.2031\nHalf built.\n### Next\nShip it.\n## 27.02.2031\n### Next\nStart.",
    ],
)
def test_a_note_is_read_however_it_was_copied(note):
    baton = imported(note)
    assert baton.next_action == "Ship it."
    assert "Half built." in baton.true_now


@pytest.mark.parametrize(
    ("note", "section", "text"),
    [
        ("## Staging status\nDown.\n## Status\nUp.", "true_now", "**Staging status**\nDown."),
        ("## Status\nUp.\n## Do not run migrations", "traps", "Do not run migrations"),
        ("## Status\nUp.\n## Avoid\n### Rebasing main", "traps", "Avoid: Rebasing main"),
        ("## Completed\n### Wire the form", "true_now", "Completed: Wire the form"),
        ("## Fixes not yet applied\n### Tests\nNone.", "true_now", "Fixes not yet applied"),
        ("Up.\n\nNext release: drop the flag.", "next_action", "Next release: drop the flag."),
        ("## Next, after Friday\n### Ship\nAll.", "next_action", "Next, after Friday: Ship"),
    ],
)
def test_a_heading_that_says_more_than_its_kind_is_kept(note, section, text):
    assert text in getattr(imported(note), section)


@pytest.mark.parametrize("heading", ["Next steps", "O que fazer agora", "Blockers", "Cómo probar"])
def test_a_heading_that_only_names_its_kind_is_no_text(heading):
    assert imported(f"## Status\nUp.\n## {heading}") == Baton(true_now="Up.")


def test_a_piped_note_that_does_not_fit_is_kept_whole_and_referred_to(cli, home):
    short = cli("import", "-", stdin="## Status\nUp.")
    assert Baton.parse(short.out).references == ()
    assert not (home / "drafts").exists()

    note = "## Next\n" + "".join(f"- Export month {month}.\n" for month in range(200))
    result = cli("import", "-", stdin=note)
    [reference] = Baton.parse(result.out).references
    assert reference.required
    assert Path(reference.target).read_text() == note
    assert reference.target in result.err
