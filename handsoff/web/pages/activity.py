"""Events in words, and the latest of them."""

from collections import deque
from collections.abc import Iterable

from handsoff.client.context import Context
from handsoff.store import stream
from handsoff.store.records import Event
from handsoff.store.steps import Steps
from handsoff.views.events import summary

KEPT = 60


def told(event: Event) -> dict[str, object]:
    return event.model_dump(exclude_none=True) | {"summary": summary(event)}


class Activity:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._latest = deque(map(told, events), KEPT)

    @classmethod
    def up_to(cls, context: Context, cursor: str) -> Steps["Activity"]:
        return cls((yield from stream.recent(context.store, cursor, KEPT)))

    def add(self, event: Event) -> dict[str, object]:
        if event.act == "purge":
            self._latest = deque((one for one in self._latest if one["ref"] != event.ref), KEPT)
        self._latest.append(told(event))
        return self._latest[-1]

    def recent(self) -> list[dict[str, object]]:
        return list(self._latest)
