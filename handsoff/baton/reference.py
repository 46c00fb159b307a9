"""One line of a baton's References."""

import re
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from handsoff.baton.markdown import BLANK, BULLET, is_structure, plain_newlines
from handsoff.baton.patterns import lazy

Kind = Literal["work", "artifact", "source", "secret", "other"]
GRAMMAR = "- [required] kind: target -- note (check: command)"

_HEAD = re.compile(
    rf"(?:{BULLET})?(\*{{0,2}}\[required\]\*{{0,2}}[ \t\xa0]*+)?(\*\*)?"
    r"(work|artifact|source|secret|other)(?(2)(?::\*\*|\*\*:)| ?:)[ \t\xa0]*+",
    re.I | re.A,
)
_CHECK = re.compile(r"\((?<=[ \t\xa0]\()check:", re.I)
_EDITOR_DASH = lazy(r"[ \t\xa0](?:--|[–—―])[ \t\xa0]")
_BULLET = lazy(BULLET)


class Reference(BaseModel):
    """Where to look. A line that does not parse has no `kind`, and all its text in `target`."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    kind: Kind | None = None
    target: str
    required: bool = False
    note: str = ""
    check: str = ""

    @classmethod
    def parse(cls, line: str) -> Self:
        """Read one line, with or without its bullet. Never raises."""
        return cls(**_fields(plain_newlines(line).replace("\n", " ").strip(BLANK)))

    def to_markdown(self) -> str:
        """The line, without a newline."""
        if self.kind is None:
            return self.target
        required = "[required] " if self.required else ""
        note = f" -- {self.note}" if self.note else ""
        check = f" (check: {self.check})" if self.check else ""
        return f"- {required}{self.kind}: {self.target}{note}{check}"

    def part_at(self, offset: int) -> str:
        """Which part of the printed line the offset falls in."""
        end = len(self.to_markdown())
        if self.check and offset >= (end := end - len(f" (check: {self.check})")):
            return "check"
        return "note" if self.note and offset >= end - len(self.note) else "target"

    def reads_back(self, line: str) -> bool:
        """False if a part holds the grammar's own marks, as a target with ` -- ` in it does."""
        whole = line and line == line.strip(BLANK) and "\n" not in line and "\r" not in line
        return bool(whole) and _fields(line) == self.__dict__


def parse_references(text: str) -> list[dict[str, Any]]:
    """The fields of each reference in a section. An indented line continues the one above."""
    entries: list[list[str]] = []
    for line in text.split("\n"):
        if not (said := line.strip(BLANK)):
            continue
        wrapped = entries and line[0] in BLANK and not (_BULLET().match(said) or _HEAD.match(said))
        if wrapped and _HEAD.match(entries[-1][0]):
            entries[-1].append(said)
        else:
            entries.append([said])
    return [_fields(" ".join(entry)) for entry in entries]


@lru_cache(maxsize=64)  # a save reads each line twice: to parse it, then in `reads_back`
def _fields(line: str) -> dict[str, Any]:
    head = _HEAD.match(line)
    if head is None or head.end() == len(line):
        if line.startswith(("* ", "+ ")):
            line = "-" + line[1:]
        target = "\\" + line if is_structure(line) else line
        return {"kind": None, "target": target, "required": False, "note": "", "check": ""}
    rest, check = line[head.end() :], ""
    if rest[-1] == ")" and (mark := _CHECK.search(rest)):
        check = rest[mark.end() : -1].strip(BLANK)
        if check:
            rest = rest[: mark.start()].rstrip(BLANK)
    target, dash, note = rest.partition(" -- ")
    if not dash and ("--" in rest or not rest.isascii()) and (mark := _EDITOR_DASH().search(rest)):
        target, note = rest[: mark.start()], rest[mark.end() :]
    return {
        "kind": head[3].lower(),
        "target": target.rstrip(BLANK),
        "required": head[1] is not None,
        "note": note.lstrip(BLANK),
        "check": check,
    }
