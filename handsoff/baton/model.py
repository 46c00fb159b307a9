"""The baton: the note one carrier leaves for the next."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from handsoff.baton import markdown
from handsoff.baton.checks import Finding, byte_size, refusal, scan, too_long
from handsoff.baton.markdown import MAX_INPUT_BYTES, SECTIONS
from handsoff.baton.placeholders import has_placeholder, says_something
from handsoff.baton.reference import GRAMMAR, Reference, parse_references
from handsoff.errors import ContentRefused, FormatRefused, SizeRefused

CAPS = {"True now": 6000, "Next action": 2000, "Traps": 3000, "Evidence": 3000}
"""In UTF-8 bytes. The text of `Done when:` counts towards Next action."""
MAX_REFERENCES = 40
MAX_REFERENCE_BYTES = 2000

_TEXT_FIELDS = ("True now", "Next action", "Done when", "Traps", "Evidence")


class Baton(BaseModel):
    """Where the work stands and what to do next.

    Text is made safe as a baton is built, so that its Markdown reads back the same: an open code
    fence is closed, a line that would start a section is escaped, and a `Done when:` line in
    `next_action` fills an empty `done_when`. A reference can be given as its line.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    true_now: str = ""
    next_action: str = ""
    done_when: str = ""
    traps: str = ""
    evidence: str = ""
    references: tuple[Reference, ...] = ()

    @field_validator("references", mode="before")
    @classmethod
    def _read_lines(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        return [Reference.parse(each) if isinstance(each, str) else each for each in given]

    @model_validator(mode="after")
    def _make_safe(self) -> Self:
        fields = self.__dict__  # frozen for everyone else
        for name in ("true_now", "next_action", "traps", "evidence"):
            fields[name] = markdown.make_safe(fields[name])
        if self.done_when:
            fields["done_when"] = markdown.safe_done_when(self.done_when)
        if not self.done_when:
            fields["next_action"], fields["done_when"] = markdown.split_done_when(self.next_action)
        return self

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """As pydantic's, except that the update is validated, and so made safe."""
        return self.model_validate({**self.__dict__, **(update or {})})

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        """Read a baton's Markdown. This judges the format only; `check` judges the content."""
        text = markdown.decode(text, MAX_INPUT_BYTES)
        return cls._from_sections(markdown.split_sections(text, strict=True))

    @classmethod
    def from_stored(cls, text: str) -> Self:
        """Read what `to_markdown` wrote. Never raises, so one bad record cannot stop a reader."""
        text = markdown.plain_newlines(text)
        return cls._from_sections(markdown.split_sections(text, strict=False))

    @classmethod
    def _from_sections(cls, bodies: list[str]) -> Self:
        true_now, next_action, traps, evidence, references = bodies
        return cls.model_validate(
            {
                "true_now": true_now,
                "next_action": next_action,
                "traps": traps,
                "evidence": evidence,
                "references": parse_references(references),
            }
        )

    def sections(self) -> dict[str, str]:
        """The text under each of the five headings, as it is printed."""
        return dict(zip(SECTIONS, self._bodies(), strict=True))

    def _bodies(self) -> tuple[str, ...]:
        action = self.next_action
        if self.done_when:
            line = markdown.done_when_line(self.done_when, after_action=bool(action))
            action = f"{action}\n\n{line}" if action else line
        references = "\n".join([reference.to_markdown() for reference in self.references])
        return self.true_now, action, self.traps, self.evidence, references

    def to_markdown(self) -> str:
        true_now, action, traps, evidence, references = [
            body and body + "\n" for body in self._bodies()
        ]
        gap = "" if self.done_when else "\n"
        return (
            f"## True now\n{true_now}\n## Next action\n{action}{gap}## Traps\n{traps}\n"
            f"## Evidence\n{evidence}\n## References\n{references}"
        )

    def check(self) -> None:
        """Refuse a secret, a transcript or a control code, then a part that is over its cap."""
        lines = [reference.to_markdown() for reference in self.references]
        texts = [self.true_now, self.next_action, self.done_when, self.traps, self.evidence]
        whole = "\n".join(texts + lines)
        if len(whole) <= MAX_INPUT_BYTES and (finding := scan(whole)):
            raise self._refusal(finding, texts + lines)
        texts[1:3] = [self.next_action + self.done_when]
        for (section, cap), text in zip(CAPS.items(), texts, strict=True):
            if (size := byte_size(section, text)) > cap:
                hint = "; `handsoff import` fits a free-form note" if self._is_free_form() else ""
                raise too_long(section, size, cap, hint)
        if len(lines) > MAX_REFERENCES:
            raise SizeRefused(
                "This baton has too many references; keep those the next carrier needs.",
                f"References: {len(lines):,} lines, at most {MAX_REFERENCES}",
                "refer to a folder or to a file that lists the rest",
            )
        for number, (reference, line) in enumerate(zip(self.references, lines, strict=True), 1):
            if (size := byte_size("References", line)) > MAX_REFERENCE_BYTES:
                raise too_long(f"reference {number}", size, MAX_REFERENCE_BYTES)
            if not reference.reads_back(line):
                raise FormatRefused(
                    "A reference would not read back as it was given.",
                    f"reference {number}: its parts do not fit `{GRAMMAR}`",
                    "give it a kind and a target, and keep line breaks, outer spaces, "
                    "` -- ` and `(check:` out of its parts",
                )

    def _refusal(self, finding: Finding, texts: list[str]) -> ContentRefused:
        """Trace a finding in the joined texts back to its field."""
        index, offset = 0, finding.offset
        while offset > len(texts[index]):
            offset -= len(texts[index]) + 1
            index += 1
        text = texts[index]
        if index < len(_TEXT_FIELDS):
            return refusal(finding.rule, _TEXT_FIELDS[index], text.count("\n", 0, offset) + 1)
        number = index - len(_TEXT_FIELDS) + 1
        part = self.references[number - 1].part_at(offset)
        return refusal(finding.rule, f"reference {part}", 1, f"in reference {number}, ")

    def warnings(self) -> list[str]:
        """The gaps that the next carrier should know of. None of them stops a save."""
        texts = (self.true_now, self.next_action, self.traps, self.evidence, self.references)
        found = [f"{s}: empty section" for s, text in zip(SECTIONS, texts, strict=True) if not text]
        unfilled = (
            has_placeholder(self.true_now),
            has_placeholder(self.next_action) or has_placeholder(self.done_when),
            has_placeholder(self.traps),
            has_placeholder(self.evidence),
            any(has_placeholder(reference.target) for reference in self.references),
        )
        if any(unfilled):
            gaps = zip(SECTIONS, unfilled, strict=True)
            found += [f"{section}: unfilled <placeholder>" for section, gap in gaps if gap]
        if self.next_action and not self.done_when:
            found.append("Next action: no Done when line")
        kinds = [reference.kind for reference in self.references]
        if None in kinds:
            numbers = [str(number) for number, kind in enumerate(kinds, 1) if kind is None]
            which = (
                f"line {numbers[0]} does" if len(numbers) == 1 else f"lines {', '.join(numbers)} do"
            )
            found.append(f"References: {which} not parse as `{GRAMMAR}`")
        if "work" not in kinds:
            found.append("References: no work reference")
        if self._is_free_form():
            found.append(
                "True now: holds all the text; `handsoff import` sorts a free-form note "
                "into the five sections"
            )
        return found

    def _is_free_form(self) -> bool:
        return bool(self.true_now) and not (
            self.next_action or self.done_when or self.traps or self.evidence or self.references
        )

    def offer_gap(self) -> str | None:
        """Why this baton is too rough to offer, if it is."""
        if not self.true_now.strip() or has_placeholder(self.true_now):
            return "True now: empty or unfilled <placeholder>"
        action = self.next_action
        if not action.strip() or has_placeholder(action) or has_placeholder(self.done_when):
            return "Next action: empty or unfilled <placeholder>"
        return None

    def has_evidence(self) -> bool:
        return says_something(self.evidence)
