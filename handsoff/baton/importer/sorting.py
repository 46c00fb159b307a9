"""Gives each block of a note its family, from its heading, its place and the labels inside it."""

import re
from collections import defaultdict
from dataclasses import replace

from handsoff.baton.importer import families
from handsoff.baton.importer.families import (
    DECISIONS,
    DONE,
    GOAL,
    HISTORY,
    NEXT,
    OTHER,
    REMAINING,
    STATE,
    Family,
    family_of,
    is_short,
)
from handsoff.baton.importer.labels import split_at_labels
from handsoff.baton.importer.loose_steps import find_next_steps
from handsoff.baton.importer.outline import FRONT_MATTER, Block

_DATE = re.compile(r"(?<!\d)(20\d\d)[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)(?:[ T](\d\d):(\d\d))?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WRITTEN_DATE = re.compile(
    rf"(?i)\b(?:(\d\d?) )?({'|'.join(_MONTHS)})[a-z]*\.? (?:(\d\d?)(?:st|nd|rd|th)?,? )?(20\d\d)"
)
_DAY_FIRST_DATE = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d?)\.(20\d\d)\b")
_SESSION = re.compile(
    r"(?i)(?:session|sesión|sessão|сессия|セッション|세션|会话) ?#?(\d{1,4})\b(?!-)"
)


def sort_blocks(blocks: list[Block]) -> list[Block]:
    """The blocks with their families set, and with labelled passages as blocks of their own."""
    title = _title(blocks)
    earlier = _earlier_sessions(blocks)
    for block in blocks:
        if block in earlier:
            block.family = HISTORY
        elif block is title or block.heading == FRONT_MATTER or not (block.heading or block.parent):
            block.family = GOAL
        else:
            _assign(block, None if block.parent is title else block.parent)
    if title and title not in earlier and family_of(title.heading) in (NEXT, REMAINING):
        _read_as_to_do_list(title, blocks)
    blocks = [piece for block in blocks for piece in split_at_labels(block)]
    return find_next_steps(blocks)


def former_sections(block: Block) -> set[str]:
    """The sections that a block of an earlier session could have fed, had it been the newest."""
    # Read as a note with no headings, so that every label in it counts.
    _, *labelled = split_at_labels(replace(block, heading="", family=OTHER))
    named = [families.former_family(block.heading)]
    above = block.parent
    while above and (above.level > 1 or above.family is not GOAL):  # up to the title
        named.append(families.former_family(above.heading))
        above = above.parent
    sections = {family.section for family in named if family} or {OTHER.section}
    return sections | {piece.family.section for piece in labelled}


def _title(blocks: list[Block]) -> Block | None:
    """The first heading, if it names the whole note and not its first section."""
    headed = [block for block in blocks if block.heading and block.level]
    if not headed:
        return None
    first = headed[0]
    alone = all(block.level > first.level for block in headed[1:])
    if alone and (first.level == 1 or family_of(first.heading) is None):
        return first
    named = re.search(r"(?i)hand.?(?:off|over)|引き?継|交接|인수인계", first.heading)
    return first if named and first.level == 1 else None


def _read_as_to_do_list(title: Block, blocks: list[Block]) -> None:
    """Under a title such as `TODO`, whatever has no other meaning is a thing to do."""
    if not any(block.parent is title for block in blocks):
        title.family = REMAINING
    elif is_short(title.heading):
        for block in blocks:
            if block.family is OTHER:
                block.family, block.inherited = REMAINING, True


def _assign(block: Block, parent: Block | None) -> None:
    own = family_of(block.heading)
    if own is not None and own.section == "Next action" and families.names_state(block.heading):
        own = STATE
    if own is not None and own.section == "Next action" and families.is_finished(block.heading):
        own = DONE
    if own is None and _when(block.heading):
        own = DONE if parent is None or parent.family is OTHER else None
    if parent is not None and not _overrides(own, block.heading, parent.family):
        block.family, block.inherited = parent.family, True
    else:
        block.family = own or OTHER


def _overrides(own: Family | None, heading: str, parent: Family) -> bool:
    """Whether a subheading leaves its parent's family. `Fix the test results` stays a step."""
    if own is None or parent is HISTORY:
        return False
    if own is HISTORY or parent is OTHER:
        return True
    plain = is_short(heading) and not re.search(r"\d: |: \w", heading)
    if parent.section == "True now":
        return plain or (own.section == "Next action" and own.rank < 2 and parent is not DONE)
    if parent.section == "Next action":
        step = re.match(r"\W*\d", heading) and own.section != "Next action"
        return plain and not step and own.section in ("Next action", "Done when", "Traps")
    return plain and (own.section in (parent.section, "Next action") or own in (DECISIONS, DONE))


def _earlier_sessions(blocks: list[Block]) -> set[Block]:
    """Headings that a later one of the same kind replaces, wherever in the file that one is."""
    series = defaultdict(list)
    for block in blocks:
        if not (when := _when(block.heading)):
            continue
        within = block.parent and block.parent.level > 1 and family_of(block.parent.heading)
        kind = family_of(block.heading)
        if not within or within.section == "True now":
            kind = None if kind in (DONE, GOAL) else kind
            series[block.parent, block.level, kind, when[0] > 0].append((when, block))
    earlier = set()
    for entries in series.values():
        newest = max(when for when, _ in entries)
        for when, block in entries:
            # A heading that gives less detail than the newest may still be as new.
            if any(0 < mine < latest for mine, latest in _first_difference(when, newest)):
                earlier.add(block)
    return earlier


def _first_difference(one: tuple[int, ...], other: tuple[int, ...]) -> list[tuple[int, int]]:
    return [(a, b) for a, b in zip(one, other, strict=True) if a != b][:1]


def _when(heading: str) -> tuple[int, ...] | None:
    """Year, month, day, minute and session number, with 0 for what the heading leaves out."""
    heading = heading[:200]
    session = _SESSION.search(heading)
    number = int(session[1]) if session else 0
    if date := _DATE.search(heading):
        year, month, day, hour, minute = (int(part or 0) for part in date.groups())
        return year, month, day, hour * 60 + minute, number
    if date := _DAY_FIRST_DATE.search(heading):
        return int(date[3]), int(date[2]), int(date[1]), 0, number
    if (date := _WRITTEN_DATE.search(heading)) and date[2].lower() in _MONTHS:
        day = int(date[1] or date[3] or 0)
        return int(date[4]), _MONTHS.index(date[2].lower()) + 1, day, 0, number
    return (0, 0, 0, 0, number) if session else None
