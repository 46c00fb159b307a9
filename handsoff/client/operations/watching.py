"""Follow the workspace's event stream."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from handsoff.client.arguments import names
from handsoff.client.context import Context
from handsoff.errors import Unreachable, UsageError
from handsoff.store import stream
from handsoff.store.records import Event
from handsoff.store.steps import Pause, Steps


class StreamNews(NamedTuple):
    """News of the stream itself, told once each time it happens."""

    kind: Literal["watching", "lost", "regained", "trimmed"]
    detail: str


class Watch:
    """A position in the stream, and which events are wanted from it."""

    def __init__(
        self,
        *,
        since: str | None = None,
        refs: Iterable[str] = (),
        handles: Iterable[str] = (),
        acts: Iterable[str] = (),
        on_news: Callable[[StreamNews], None] | None = None,
    ) -> None:
        if since is not None and not re.fullmatch(r"0|\d{1,15}-\d{1,15}", since):
            raise UsageError(
                "That is not an event's id.",
                "an id looks like 1798896694123-0",
                "use the `id` of the last event you saw, or 0 for all that the stream has",
            )
        self.cursor = "0-0" if since == "0" else since
        self._refs = {names.ref(ref).lower() for ref in names.several(refs)}
        self._handles = {names.handle(handle) for handle in names.several(handles)}
        self._acts = set(names.several(acts))
        if self._acts - set(stream.ACTS):
            listed = ", ".join(stream.ACTS)
            raise UsageError("There is no such act.", f"the acts are {listed}", "choose from those")
        self._tell = on_news or (lambda news: None)
        self._link: Literal["new", "up", "down"] = "new"

    def _wants(self, event: Event) -> bool:
        return (
            (not self._refs or event.ref.lower() in self._refs)
            and (not self._acts or event.act in self._acts)
            and (not self._handles or bool(self._handles & {event.by, event.to, event.previous}))
        )

    def next_events(self, context: Context) -> Steps[list[Event]]:
        """Blocks until there are some, through any outage after the first contact."""
        while True:
            try:
                events = yield from self._read(context)
            except Unreachable as error:
                if self._link == "new" or not error.is_temporary:
                    raise
                if self._link == "up":
                    self._link = "down"
                    self._tell(StreamNews("lost", error.detail))
                yield Pause(0.25)
                continue
            if wanted := [event for event in events if self._wants(event)]:
                return wanted

    def _read(self, context: Context) -> Steps[list[Event]]:
        store = context.store
        if self.cursor is None:
            self.cursor = yield from stream.last_id(store)
        # The first read of a connection does not block, so that its news comes at once.
        batch = yield from stream.read(store, self.cursor, blocking=self._link == "up")
        if self._link != "up":
            self._tell(StreamNews("watching" if self._link == "new" else "regained", self.cursor))
            self._link = "up"
        if batch.trimmed:
            self._tell(StreamNews("trimmed", f"some events after {self.cursor} are gone"))
        if batch.events:
            self.cursor = batch.events[-1].id
        return batch.events
