"""One run of a command: who calls, in which workspace, and how they want the answer."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from handsoff.cli import output
from handsoff.client.kept import drafts
from handsoff.errors import HandsoffError

if TYPE_CHECKING:
    from handsoff.client.kept.pending import Sent
    from handsoff.client.relay import Relay
    from handsoff.client.results import Brief


class Call:
    def __init__(
        self, handle: str | None, workspace: str | None, as_json: bool, *, acts: bool = False
    ) -> None:
        """A call that `acts`, as against one that looks, binds its --as and -w to its session."""
        self._acts = acts
        self.handle = handle
        self.workspace = workspace
        self.as_json = as_json

    @cached_property
    def relay(self) -> "Relay":
        # Imported here, since the commands that only handle text need no Redis.
        from handsoff.client import settings
        from handsoff.client.relay import Relay
        from handsoff.client.who import identity

        who = identity.resolve(settings.load(), self.handle, None)
        relay = Relay(self.workspace, who=who, on_sent=self._tell_sent)
        if self._acts:
            identity.remember(who, relay.workspace)
        return relay

    @property
    def flags(self) -> str:
        """The --as and -w that a command which we print must repeat."""
        return self.relay.context.store.flags

    def keeping(
        self, ref: str, text: str | bytes | Callable[[], str] | None
    ) -> AbstractContextManager[None]:
        """If the block is refused, `text` is kept as a draft."""
        return drafts.on_refusal(ref, text, self.workspace)

    def answer(self, text: str, data: object) -> None:
        if self.as_json:
            output.say_json(data)
        else:
            output.say(text)

    def deliver(self, brief: "Brief", more: str = "", **fields: object) -> None:
        """Prints a catch's brief. If it cannot be delivered, the catch is undone."""
        from handsoff.views import brief as view

        try:
            if self.as_json:
                output.say_json(view.as_json(brief) | fields)
            else:
                output.say(more + view.text(brief, self.flags))
        except BaseException:
            if self.relay.undo_catch(brief):
                output.warn(f"The brief could not be delivered, so {brief.work.ref} was put back.")
            raise

    def tell_notices(self, ref: str, *, last_chance: bool = False) -> None:
        """After an act on a work, shows what its carrier has not heard of it.

        A subagent may be the one calling, so a note counts as shown only at the last chance.
        """
        from handsoff.views import events

        with suppress(HandsoffError):  # The act is stored, and the notices keep.
            unread = [n for n in self.relay.notices() if n.event.ref == ref]
            unread = [n for n in unread if n.event.act in ("note", "late_save", "refusal")]
            for notice in unread:
                output.warn(events.notice(notice.event, self.flags))
            self.relay.acknowledge(n for n in unread if last_chance or n.event.act != "note")

    def close(self) -> None:
        if "relay" in self.__dict__:
            self.relay.disconnect()

    def _tell_sent(self, sent: "Sent") -> None:
        from handsoff.views import receipts

        output.warn(receipts.sent(sent))
