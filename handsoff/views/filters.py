"""Which works a board shows."""

from collections.abc import Collection, Iterable
from typing import NamedTuple, get_args

from handsoff.client.arguments import choices, names
from handsoff.client.operations.reading import concerns
from handsoff.store.records import State, Work
from handsoff.views.board import need


class Filter(NamedTuple):
    states: Collection[str | None] = ()
    handle: str | None = None
    label: str | None = None
    phase: str | None = None
    needing: Collection[str] | None = None
    """The person's handles, to keep only what needs them."""

    @classmethod
    def of(
        cls,
        states: Iterable[str],
        handle: str | None,
        label: str | None,
        phase: str | None,
        needing: Collection[str] | None,
    ) -> "Filter":
        """From what a user typed."""
        return cls(
            [choices.one_of("state", state, get_args(State)) for state in names.several(states)],
            handle and names.handle(handle),
            label and names.label(label),
            choices.phase(phase),
            needing,
        )

    def keeps(self, work: Work) -> bool:
        return (
            (not self.states or work.state in self.states)
            and (not self.handle or concerns(work, self.handle))
            and (not self.label or self.label in work.labels)
            and (not self.phase or self.phase == work.phase)
            and (self.needing is None or need(work, self.needing) is not None)
        )
