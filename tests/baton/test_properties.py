"""The round trip holds, and no input crashes or hangs the parser, the checks or the importer."""

import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handsoff.baton import MAX_INPUT_BYTES, Baton, Parts, Reference, is_clean
from handsoff.baton.importer import import_note
from handsoff.errors import TextRefused
from tests.baton.properties import FRAGMENTS, check_importer, check_parser, check_round_trip

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)
fragments = st.sampled_from(FRAGMENTS)
texts = st.lists(fragments | st.text(max_size=2), max_size=12).map("".join)
files = st.lists(fragments, max_size=60).map("".join).map(str.encode) | st.binary()
references = texts.map(Reference.parse) | st.builds(
    Reference, kind=st.sampled_from(["work", None]), target=texts, note=texts, check=texts
)
batons = st.builds(
    Baton,
    **dict.fromkeys(("true_now", "next_action", "done_when", "traps", "evidence"), texts),
    references=st.lists(references, max_size=2),
)


@seeded
@given(batons)
def test_a_baton_built_from_any_fields_reads_back_the_same(baton):
    check_round_trip(baton)


@seeded
@given(batons, texts, texts)
def test_a_one_part_save_leaves_the_other_parts_alone(baton, action, line):
    changed = Parts(next_action=action, add_traps=(line,), add_refs=(line,)).apply(baton)
    assert (changed.true_now, changed.evidence) == (baton.true_now, baton.evidence)
    check_round_trip(changed)


@seeded
@given(files)
def test_any_file_is_read_or_refused(data):
    check_parser(data)


@seeded
@given(files)
def test_any_note_imports_to_a_baton_that_can_be_saved(data):
    check_importer(data)


def seconds_for(text):
    started = time.process_time()
    is_clean(text)
    with suppress(TextRefused):
        baton = Baton.parse(text)
        baton.warnings()
        baton.check()
    with suppress(TextRefused):
        import_note(text, None)
    return time.process_time() - started


# At this size, work that grows with the square of the input takes minutes.
@pytest.mark.parametrize(
    "unit",
    [
        *("```a\n", "\nDone when:", "password=", "eyJ-", "://a:", "<a>\n", " ", "|token|", "a/"),
        *("a:b@", "mysql -a ", ". user: a ai:"),
    ],
)
def test_the_largest_input_does_not_hang(unit):
    assert seconds_for("## Next action\n" + unit * (MAX_INPUT_BYTES // len(unit) - 20)) < 20


@settings(seeded, max_examples=15)
@given(texts, st.lists(fragments, min_size=1, max_size=3).map("".join))
def test_no_repeated_fragment_hangs(start, unit):
    assert seconds_for(start + unit * (60_000 // len(unit))) < 20
