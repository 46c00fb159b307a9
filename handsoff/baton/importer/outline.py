"""A note as a list of blocks, each the text under one heading, however headings are written."""

import re
import textwrap
from dataclasses import dataclass, field

from handsoff.baton.fences import CODE, mask
from handsoff.baton.importer.families import NEXT, OTHER, Family, family_of, is_plain
from handsoff.baton.markdown import BULLET

_ATX = re.compile(r" {0,3}(#{1,6})(?:[ \t\xa0\u3000]+|(?<=##)(?=[^\W\d]))(.+)")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})")
_BANNER = re.compile(r"(?:={2,}+|-{3,}+) (.{1,80}) (?:={2,}|-{3,})|【(.{1,30})】|■ ?(.{1,40})")
_NOISE = re.compile(r" {0,3}(?:[-=*_─━═]{3,}|<{7} .*|>{7} .*)")
_OPEN_TAG = re.compile(r"<([a-z][\w-]{1,40})(?: [^<>]*)?>(.*)")
_CLOSE_TAG = re.compile(r"</([a-z][\w-]{1,40})>")
_HTML = re.compile(r"details|summary|div|span|table|t[rdh]|thead|tbody|[uo]l|li|pre|code|h\d|em")
_SUMMARY = re.compile(
    r"(?:<details[^<>]*+> ?)?<summary>(?:<b>|<strong>)?([^<>]{1,100}+)</[\w</>]++"
)
_WRAPPED = re.compile(r"(\n*+)(`{3,}+)(?:markdown|md|(?<=````))\n(#.*)\n\2\n*", re.S)
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.*\n){1,200}?---(?:\n|\Z)")
_STARTS_ITEM = re.compile(rf"[ \t]*+(?:{BULLET}|\|)")
FRONT_MATTER = "front matter"
_FOLDED = 8  # the level of a <summary>, below every heading


@dataclass
class Line:
    """A line of the note, or a whole code fence."""

    number: int
    text: str
    is_code: bool = False

    @property
    def last(self) -> int:
        return self.number + self.text.count("\n")


@dataclass(eq=False)
class Block:
    heading: str
    number: int
    level: int = 0
    parent: "Block | None" = None
    lines: list[Line] = field(default_factory=list)
    family: Family = OTHER
    inherited: bool = False
    """Whether its family is its parent's, and not one that its own heading names."""
    shows_heading: bool = True

    @property
    def is_empty(self) -> bool:
        return not any(line.text for line in self.lines)

    @property
    def full_heading(self) -> str:
        """With the heading above it, if that has no text to be shown with: `Avoid: Rebasing`."""
        above = self.parent
        if not (self.inherited and above and above.heading and above.level > 1 and above.is_empty):
            return self.heading
        says_little = above.family is NEXT and is_plain(above.heading)
        return self.heading if says_little else f"{above.heading[:80]}: {self.heading}"


def outline(text: str) -> list[Block]:
    """The blocks of tidy text, in order. The first holds whatever is above any heading."""
    text = _unwrapped(text)
    lines = split_lines(text)
    blocks = [Block("", 1)]
    if front := _FRONT_MATTER.match(text):
        end = front[0].rstrip("\n").count("\n") + 1
        keys = [line for line in lines if 1 < line.number < end]
        blocks = [Block(FRONT_MATTER, 1, lines=keys, shows_heading=False), Block("", end + 1)]
        lines = [line for line in lines if line.number > end]
    closed = {name for name in _CLOSE_TAG.findall(text) if not _HTML.fullmatch(name)}
    above: list[Block] = []
    tags: list[tuple[str, Block]] = []

    def start(heading: str, line: Line, level: int) -> Block:
        floor = tags[-1][1] if tags else None
        while above and above[-1] is not floor and above[-1].level >= level:
            above.pop()
        blocks.append(Block(heading, line.number, level, above[-1] if above else None))
        above.append(blocks[-1])
        return blocks[-1]

    for index, line in enumerate(lines):
        if line.is_code:
            blocks[-1].lines.append(line)
            continue
        if heading := _heading(lines, index):
            start(heading[0], line, heading[1])
            continue
        said = line.text.lstrip()
        if (summary := _SUMMARY.fullmatch(said)) and family_of(summary[1]):
            start(summary[1], line, _FOLDED)
            continue
        if said == "</details>" and above and above[-1].level == _FOLDED:
            above.pop()
            blocks.append(Block("", line.number + 1, 7, above[-1] if above else None))
        if (tag := _OPEN_TAG.fullmatch(said)) and tag[1] in closed and len(tags) < 8:
            tags.append((tag[1], start(tag[1].replace("_", " "), line, 2)))
            line = Line(line.number, tag[2])
        if tags and line.text.endswith(closer := f"</{tags[-1][0]}>"):
            blocks[-1].lines.append(Line(line.number, line.text.removesuffix(closer).rstrip()))
            del above[above.index(tags.pop()[1]) :]
            blocks.append(Block("", line.number + 1, 7, above[-1] if above else None))
        elif not _NOISE.fullmatch(line.text) and said not in ("<details>", "</details>"):
            blocks[-1].lines.append(line)
    return blocks


def _unwrapped(text: str) -> str:
    """A note as it is copied from a chat, all in one fence or all indented, on the same lines."""
    if wrapped := _WRAPPED.fullmatch(text):
        text = f"{wrapped[1]}\n{wrapped[3]}"
    return textwrap.dedent(text) if text.lstrip("\n")[:1] in " \t" else text


def split_lines(text: str) -> list[Line]:
    lines, offset, number = [], 0, 1
    for masked in mask(text)[0][1:].split("\n"):
        original = text[offset : offset + len(masked)]
        lines.append(Line(number, original, masked.startswith(CODE) and "\n" in original))
        offset, number = offset + len(masked) + 1, lines[-1].last + 1
    return lines


def passages(lines: list[Line]) -> list[list[Line]]:
    """Paragraphs, list items, table rows and code fences, each with the blank lines before it."""
    found: list[list[Line]] = []
    blanks: list[Line] = []
    for line in lines:
        if not line.text:
            blanks = [line] if found else []
        elif not found or blanks or line.is_code or found[-1][-1].is_code:
            found.append([*blanks, line])
            blanks = []
        elif _STARTS_ITEM.match(line.text):
            found.append([line])
        else:
            found[-1].append(line)
    return found


def _heading(lines: list[Line], index: int) -> tuple[str, int] | None:
    text = lines[index].text
    if atx := _ATX.fullmatch(text):
        return _plain(atx[2].removesuffix(" " + atx[1])), len(atx[1])
    if banner := _BANNER.fullmatch(text):
        return _plain(banner[banner.lastindex or 1]), 2
    below = lines[index + 1].text if index + 1 < len(lines) else ""
    if not text or len(text) > 100 or not _UNDERLINE.fullmatch(below) or _NOISE.fullmatch(text):
        return None
    # A rule or a merge marker under the end of a paragraph or a list is no underline.
    before = lines[index - 1].text if index else ""
    alone = not before or _UNDERLINE.fullmatch(before)
    if not alone or text.startswith(("- ", "* ", "|", "  ")) or text.endswith((".", "。")):
        return None
    return _plain(text), 1 if "=" in below else 2


def _plain(heading: str) -> str:
    return heading.replace("**", "").strip().rstrip(":：")
