"""A one-part save: changes to some sections of a baton, leaving the rest as it is."""

from pydantic import BaseModel, ConfigDict

from handsoff.baton.markdown import BULLET, make_safe, tidy
from handsoff.baton.model import Baton
from handsoff.baton.patterns import lazy
from handsoff.baton.placeholders import says_something
from handsoff.baton.reference import Reference, parse_references

_BULLET = lazy(BULLET)


class Parts(BaseModel):
    """Sections to replace (`None` leaves one alone, `""` empties it) and lines to add."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    true_now: str | None = None
    next_action: str | None = None
    done_when: str | None = None
    add_traps: tuple[str, ...] = ()
    add_evidence: tuple[str, ...] = ()
    add_refs: tuple[str, ...] = ()

    def apply(self, baton: Baton) -> Baton:
        """The baton with these changes. Check the result: additions can pass a cap."""
        action = Baton(next_action=self.next_action or "", done_when=self.done_when or "")
        keeps_done_when = self.done_when is None and not action.done_when
        return Baton(
            true_now=baton.true_now if self.true_now is None else self.true_now,
            next_action=baton.next_action if self.next_action is None else action.next_action,
            done_when=baton.done_when if keeps_done_when else action.done_when,
            traps=_add_text(baton.traps, self.add_traps),
            evidence=_add_text(baton.evidence, self.add_evidence),
            references=_add_references(baton.references, self.add_refs),
        )

    def check(self) -> None:
        """The content checks and caps, on this text alone."""
        self.apply(Baton()).check()

    def to_markdown(self) -> str:
        """The sections that this save touches, for a draft."""
        sections = self.apply(Baton()).sections()
        return "\n".join(f"## {name}\n{text}\n" for name, text in sections.items() if text)


def _add_text(section: str, additions: tuple[str, ...]) -> str:
    """Each addition on a line of its own, as an item if it follows one. It fills a placeholder."""
    added = [text for addition in additions if (text := make_safe(addition))]
    if not added:
        return section
    lines = [section] if says_something(section) else []
    in_list = bool(lines) and section.rpartition("\n")[2].startswith(("- ", "* ", "+ "))
    for text in added:
        as_item = in_list and "\n" not in text and not _BULLET().match(text)
        lines.append(f"- {text}" if as_item else text)
    return "\n".join(lines)


def _add_references(
    references: tuple[Reference, ...], lines: tuple[str, ...]
) -> tuple[Reference, ...]:
    """Each new reference once. They take the place of references that are only placeholders."""
    added = [Reference(**fields) for line in lines for fields in parse_references(tidy(line))]
    if not added:
        return references
    kept = [reference for reference in references if says_something(reference.target)]
    return tuple(dict.fromkeys(kept + added))
