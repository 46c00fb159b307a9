"""The import itself, and its report."""

import re
from itertools import groupby

from pydantic import BaseModel, ConfigDict

from handsoff.baton.checks import check_text
from handsoff.baton.importer.families import GOAL, HISTORY, OTHER, is_plain, is_short
from handsoff.baton.importer.fitting import fit
from handsoff.baton.importer.links import find_references
from handsoff.baton.importer.outline import Block, Line, outline
from handsoff.baton.importer.sorting import former_sections, sort_blocks
from handsoff.baton.markdown import BLANK, decode, safe_done_when
from handsoff.baton.model import CAPS, MAX_REFERENCES, Baton
from handsoff.baton.reference import Reference
from handsoff.errors import FormatRefused, SizeRefused

MAX_NOTE_BYTES = 512 * 1024
_MAX_SOURCE_BYTES = 1500
_DONE_WHEN_BYTES = 600
_PLAIN_TITLE = re.compile(r"(?i)(?:session |project )?(?:hand.?(?:off|over)|notes?)(?: notes?)?")
_TRUE_NOW = re.compile(r"(?im)^ {0,3}#{1,6}[ \xa0*_]*+true[ \xa0]now")

Outcome = tuple[Block, bool, list[Line]]
"""A block, whether the baton holds any of it, and the lines that it does not hold."""


class Imported(BaseModel):
    model_config = ConfigDict(frozen=True)

    baton: Baton
    report: list[str]
    """Where each part of the note went, and what was left over, a line each."""
    is_whole: bool = True
    """False if anything was left over."""


def import_note(text: str | bytes, source: str | None) -> Imported:
    """A baton that passes `check`, in the note's own words. `source` says where the note is."""
    text = decode(text, MAX_NOTE_BYTES)
    check_text("note", text, MAX_NOTE_BYTES)
    if source:
        check_text("source", source, _MAX_SOURCE_BYTES)
    if baton := _as_it_is(text, source):
        return Imported(baton=baton, report=["The note is a baton already.", *_gap(baton)])

    blocks = sort_blocks(outline("\n".join(line.rstrip(BLANK) for line in text.split("\n"))))
    blocks = _with_text(blocks)
    references, outcomes = _references(blocks, MAX_REFERENCES - bool(source))
    texts: dict[str, str] = {}
    for section in ("Done when", *CAPS):
        cap = CAPS.get(section, _DONE_WHEN_BYTES)
        if section == "Next action":
            cap -= len(texts["Done when"].encode())
        fitted, excerpts = fit([block for block in blocks if block.family.section == section], cap)
        texts[section] = safe_done_when(fitted) if section == "Done when" else fitted
        outcomes += [(each.block, bool(each.kept), each.left_over) for each in excerpts]
    outcomes += [(block, False, block.lines) for block in blocks if block.family is HISTORY]
    outcomes.sort(key=lambda outcome: outcome[0].number)

    baton = Baton(
        true_now=texts["True now"],
        next_action=texts["Next action"],
        done_when=texts["Done when"],
        traps=texts["Traps"],
        evidence=texts["Evidence"],
        references=(*_origin(source, outcomes), *references),
    )
    baton.check()
    is_whole = not any(left_over for _, _, left_over in outcomes)
    return Imported(baton=baton, report=[*_report(outcomes), *_gap(baton)], is_whole=is_whole)


def _as_it_is(text: str, source: str | None) -> Baton | None:
    """The note as a baton, if it is one and is within the caps."""
    if not _TRUE_NOW.search(text):
        return None
    try:
        baton = Baton.parse(text)
        if all(reference.target != source for reference in baton.references):
            baton = baton.model_copy(
                update={"references": (*baton.references, *_origin(source, []))}
            )
        baton.check()
    except (FormatRefused, SizeRefused):
        return None
    return baton


def _with_text(blocks: list[Block]) -> list[Block]:
    """The blocks that say something. A title or a step can be a heading with nothing under it."""
    inherited_from = {block.parent for block in blocks if block.inherited}
    for block in blocks:
        block.shows_heading &= block.family.section != "Done when"
        if block.is_empty and block.heading and block.shows_heading:
            is_title = block.family is GOAL and block.level == 1
            if is_title and _PLAIN_TITLE.fullmatch(block.heading):
                continue
            # A heading that others inherit from is shown with theirs.
            if is_title or (block not in inherited_from and _says_something(block)):
                block.lines, block.shows_heading = [Line(block.number, block.full_heading)], False
    return [block for block in blocks if not block.is_empty]


def _says_something(block: Block) -> bool:
    """Whether a heading is text itself, as `Do not run migrations` is and `Blockers` is not."""
    if block.inherited or re.search(r"\d|: ", block.heading):
        return True
    if block.family.section in ("True now", "Traps"):
        return not is_plain(block.heading)
    # An empty `O que fazer agora` must not pass for a step, nor `Cómo probar` for evidence.
    return not is_short(block.heading)


def _references(blocks: list[Block], room: int) -> tuple[list[Reference], list[Outcome]]:
    references: dict[Reference, None] = {}
    outcomes = []
    listing = [block for block in blocks if block.family.section == "References"]
    for block in sorted(listing, key=lambda block: block.family.rank):
        found = find_references(block)
        if not any(reference for _, reference in found):
            block.family = OTHER
            continue
        used, left_over = False, []
        for passage, reference in found:
            if reference and (reference in references or len(references) < room):
                references[reference], used = None, True
            else:
                left_over += [line for line in passage if line.text]
        outcomes.append((block, used, left_over))
    return list(references), outcomes


def _origin(source: str | None, outcomes: list[Outcome]) -> list[Reference]:
    """The reference to the note, which is how the next carrier learns that there is more."""
    if not source:
        return []
    cut: set[str] = set()
    for block, _, left_over in outcomes:
        if left_over:
            cut |= former_sections(block) if block.family is HISTORY else {block.family.section}
    names = [section for section in ("Done when", *CAPS, "References") if section in cut]
    more = f"; it has more for {', '.join(names)}" if names else ""
    required = "[required] " if cut & {"Next action", "Done when", "Traps"} else ""
    return [Reference.parse(f"- {required}source: {source} -- the original note{more}")]


def _report(outcomes: list[Outcome]) -> list[str]:
    report = []
    for is_history, group in groupby(outcomes, key=lambda outcome: outcome[0].family is HISTORY):
        run = list(group)
        if is_history:
            first, last = run[0][0], run[-1][0].lines[-1]
            report.append(f"Left over: lines {first.number}-{last.last}, earlier sessions")
            continue
        for block, used, left_over in run:
            name = f'"{block.heading[:60]}"' if block.heading else "text with no heading"
            where, section = f"{name} (line {block.number})", block.family.section
            if used:
                report.append(f"{section} <- {where}: {block.family.name}")
            if left_over:
                why = "no room, or no path or link" if section == "References" else "no room"
                report.append(f"Left over: {_spans(left_over)} of {where}: {why} in {section}")
    return report


def _spans(lines: list[Line]) -> str:
    spans: list[list[int]] = []
    for line in lines:
        if spans and line.number <= spans[-1][1] + 2:
            spans[-1][1] = line.last
        else:
            spans.append([line.number, line.last])
    listed = ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in spans)
    return f"line {listed}" if listed.isdigit() else f"lines {listed}"


def _gap(baton: Baton) -> list[str]:
    gap = baton.offer_gap()
    return [f"Fill in before an offer: {gap}"] if gap else []
