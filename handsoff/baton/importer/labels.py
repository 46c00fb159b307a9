"""Labels inside a block that do the job of a heading."""

import re

from handsoff.baton.importer import families
from handsoff.baton.importer.families import (
    DONE,
    DONE_WHEN,
    HISTORY,
    NEXT,
    OTHER,
    REMAINING,
    Family,
    family_of,
    is_plain,
    is_short,
)
from handsoff.baton.importer.outline import FRONT_MATTER, Block, Line
from handsoff.baton.markdown import BULLET

_LABEL = re.compile(
    rf"(?P<item>{BULLET})?+(?:[^\w\s*`\[>|] ?){{0,3}}"
    r"(?:(?P<mark>\*\*?)(?P<bold>[^*]{2,60})(?P=mark)[:：]?"
    r"|(?P<plain>[^:：`*.|]{2,50})(?:[:：](?!//)|$))(?P<rest>.*)"
)


def split_at_labels(block: Block) -> list[Block]:
    """`**Next:** ship it` and `Gotchas:` are headings too, in text that has no better one."""
    if block.family.section != "True now":
        return [block]
    pieces, index = [block], 0
    lines, block.lines = block.lines, []
    while index < len(lines):
        label = _label(lines[index])
        family = label and _label_family(label, block)
        end = _label_end(lines, index, label) if label and family else index + 1
        if (
            label
            and family
            and (label["rest"].strip() or any(x.text for x in lines[index + 1 : end]))
        ):
            piece = Block(
                _label_name(label), lines[index].number, 7, block, lines[index:end], family
            )
            piece.shows_heading = False
            if block.family is OTHER and block.heading:
                piece.heading, piece.shows_heading = block.heading, True  # says what it is about
            if family is DONE_WHEN or (
                family is NEXT and not label["item"] and is_plain(_label_name(label))
            ):
                piece.lines[0] = Line(piece.number, label["rest"].strip())
            pieces.append(piece)
        else:
            block.lines += lines[index:end]
        index = end
    return pieces


def _label(line: Line) -> re.Match[str] | None:
    label = None if line.is_code else _LABEL.fullmatch(line.text)
    if label is None or not is_short(_label_name(label)):
        return None
    name = label["bold"] or label["plain"]
    has_colon = any(colon in line.text[: label.start("rest")] for colon in ":：")
    # With no colon, only a line that is all bold, in capitals, or a word or two reads as a label.
    bare = label["bold"] or name.isupper() or (len(name.split()) <= 2 and not name[0].islower())
    has_colon = has_colon or name.endswith(".")
    return label if has_colon or (bare and not label["rest"]) else None


def _label_name(label: re.Match[str]) -> str:
    return (label["bold"] or label["plain"]).strip(" :：")


def _label_family(label: re.Match[str], block: Block) -> Family | None:
    family = family_of(_label_name(label))
    if family is None or family is HISTORY:
        return None
    if not block.heading or block.level == 1 or block.heading == FRONT_MATTER:
        return family if family.section != "True now" or not label["rest"] else None
    # Under a real heading, `Files:` or `Fix:` is a detail of what stands above it.
    moves = (NEXT, DONE_WHEN, families.TRAPS, families.ISSUES, families.EVIDENCE)
    return family if family in moves or (family is REMAINING and block.family is not DONE) else None


def _label_end(lines: list[Line], start: int, label: re.Match[str]) -> int:
    """A label covers its list item, its paragraph, or, if alone, all up to the next label."""
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if label["item"]:
            ends = bool(line.text) and line.text[0] not in " \t"
        elif not line.text:
            ends = bool(label["rest"].strip())
        else:
            other = _label(line)
            ends = bool(
                other
                and not other["item"]
                and line.text[0] not in " \t"
                and (other["bold"] or label["rest"].strip() or family_of(_label_name(other)))
            )
        if ends:
            return index
    return len(lines)
