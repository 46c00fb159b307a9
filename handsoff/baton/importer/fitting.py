"""Fits the blocks of one section into its cap, cutting only between passages."""

import re
from itertools import groupby

from handsoff.baton.importer.families import EVIDENCE, NEXT, OTHER, STATE, is_plain
from handsoff.baton.importer.outline import Block, Line, passages
from handsoff.baton.markdown import SECTIONS, make_safe

_UP_TO_A_STOP = re.compile(r"(?s).*(?:[.!?](?=\s)|[。！？]|(?=\n))")
_WORTH_A_CUT = 120


class Excerpt:
    """As much of a block as there is room for."""

    def __init__(self, block: Block, heading: str) -> None:
        self.block = block
        self.heading = f"**{heading}**\n" if heading else ""
        self.waiting = passages(block.lines)[::-1]
        self.kept: list[str] = []
        self.skipped: list[Line] = []

    @property
    def text(self) -> str:
        return self.heading + "\n".join(self.kept).lstrip("\n") if self.kept else ""

    @property
    def left_over(self) -> list[Line]:
        waiting = [line for passage in reversed(self.waiting) for line in passage]
        return [line for line in self.skipped + waiting if line.text]

    def grow(self, room: int, *, may_shorten: bool) -> int:
        """Take passages while they fit, and return the bytes they need."""
        used = 0
        while self.waiting:
            passage = self.waiting[-1]
            text = "\n" * (not passage[0].text) + make_safe("\n".join(x.text for x in passage))
            free = room - used - (1 if self.kept else _size(self.heading) + 2)
            if _size(text) > free:
                if not may_shorten or free < _WORTH_A_CUT:
                    break
                if passage[-1].is_code and not self.kept:
                    self.skipped += self.waiting.pop()
                    continue
                text = "" if passage[-1].is_code else _shorten(text, free, gently=bool(self.kept))
                if not text:
                    break
                self.skipped += [line for line in passage if line.text][text.strip().count("\n") :]
                room = used + _size(text)  # nothing may follow a cut
            used += _size(text) + (1 if self.kept else _size(self.heading) + 2)
            self.kept.append(text)
            self.waiting.pop()
        return used


def fit(blocks: list[Block], cap: int) -> tuple[str, list[Excerpt]]:
    """The section's text, and what it holds of each block."""
    ranked = sorted(blocks, key=lambda block: block.family.rank)
    is_state = bool(blocks) and blocks[0].family.section == "True now"
    # Facts read best in the note's own order; steps and traps, with the most pressing first.
    order = sorted(blocks, key=lambda block: block.family is OTHER) if is_state else ranked
    excerpts = {block: Excerpt(block, _heading(block, block is order[0])) for block in order}
    room = cap
    if is_state:  # a long list of finished work must not crowd out the goal or the decisions
        for family, group in groupby(ranked, key=lambda block: block.family):
            if family is not OTHER:
                room -= _fill([excerpts[block] for block in group], cap // 6, last_pass=False)
    for _, group in groupby(ranked, key=lambda block: block.family):
        room -= _fill([excerpts[block] for block in group], room, last_pass=True)
    text = "\n\n".join(excerpt.text for excerpt in excerpts.values() if excerpt.kept)
    return text, list(excerpts.values())


def _fill(excerpts: list[Excerpt], room: int, *, last_pass: bool) -> int:
    used = 0
    for excerpt in excerpts:
        if not excerpt.kept and room - used < min(_WORTH_A_CUT, _block_size(excerpt.block)):
            break
        used += excerpt.grow(room - used, may_shorten=last_pass)
        if excerpt.waiting:
            break  # later steps would mislead without the ones before them
    return used


def _heading(block: Block, is_first: bool) -> str:
    """The block's own heading, unless the section's says as much."""
    heading = block.heading
    if not block.shows_heading or heading.capitalize() in SECTIONS:
        return ""
    names_the_section = block.family in (STATE, NEXT, EVIDENCE) and not block.inherited
    if is_first and names_the_section and is_plain(heading):
        return ""
    return block.full_heading[:200]


def _shorten(text: str, room: int, *, gently: bool) -> str:
    """Up to the last full sentence that fits or, unless `gently`, the last whole character."""
    start = text.encode()[: room - _size(" …")].decode(errors="ignore")
    sentences = _UP_TO_A_STOP.match(start)
    if sentences and len(sentences[0]) > len(start) // 3:
        start = sentences[0]
    elif gently:
        return ""
    elif " " in start[-40:]:
        start = start.rpartition(" ")[0]
    short = start.rstrip() + " …"
    return short if make_safe(short) == short.strip("\n") else ""


def _block_size(block: Block) -> int:
    return sum(_size(line.text) for line in block.lines)


def _size(text: str) -> int:
    return len(text.encode())
