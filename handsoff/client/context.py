"""What every operation works with: the store, who is calling, and this machine's pending writes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from handsoff.baton import Baton
from handsoff.client import revisions
from handsoff.client.arguments import texts
from handsoff.client.kept.pending import Outbox, Sent
from handsoff.client.repository import snapshot
from handsoff.client.revisions import Prepared
from handsoff.client.who.identity import Identity
from handsoff.errors import NotFound, TextRefused, Unreachable
from handsoff.store.place import Place
from handsoff.store.records import Reply
from handsoff.store.steps import Local, Steps, T
from handsoff.store.store import Store


@dataclass(frozen=True)
class Context:
    store: Store
    identity: Identity
    outbox: Outbox | None
    on_sent: Callable[[Sent], None]
    folder: Path | None
    """Where the caller works, if not in this process's own working folder."""
    snapshots: bool

    def fenced(self, token: str, writer: str) -> "Context":
        """For one Leg: it writes only while `token` is the work's."""
        caller = {**self.store.caller, "token": token, "writer": writer}
        return replace(self, store=replace(self.store, caller=caller))

    def within(self, workspace: str) -> "Context":
        return replace(self, store=replace(self.store, workspace=workspace))

    @property
    def caveat(self) -> str | None:
        facts = self.store.link.facts
        return facts.caveat if facts else None

    def place(self) -> Steps[Place | None]:
        """The state of the caller's repository, for a revision to record."""
        repository = snapshot.repository_of(self.folder) if self.snapshots else None
        place: Place | None = (
            (yield Local(partial(snapshot.of, repository))) if repository else None
        )
        return place

    def prepare(self, act: str, ref: str, baton: Baton | str | bytes) -> Steps[Prepared]:
        place = yield from self.place()
        return (yield from self.checked(act, ref, lambda: revisions.prepare(baton, place)))

    def required_text(self, act: str, ref: str, field: str, text: str) -> Steps[str]:
        return self.checked(act, ref, lambda: texts.required(field, text))

    def optional_text(self, act: str, ref: str, field: str, text: str | None) -> Steps[str | None]:
        return self.checked(act, ref, lambda: texts.optional(field, text))

    def call(self, script: str, body: bytes = b"", /, **args: Any) -> Steps[Reply]:
        """Runs a script, after this machine's pending writes. A refusal is raised."""
        reply = yield from self.ask(script, body, **args)
        return (yield from self.accept(reply, args))

    def ask(self, script: str, body: bytes = b"", /, **args: Any) -> Steps[Reply]:
        # A write that a full server holds up must not cost its carrier the lease.
        before = None if script.startswith(("read/", "renew")) else args.get("ref")
        yield from self.send_pending(before)
        while True:
            reply = yield from self.store.ask(script, body, **args)
            # A script settles a bounded number of lapses, so after a mass lapse it asks for more.
            if reply.outcome.refused != "unsettled":
                return reply

    @property
    def has_pending(self) -> bool:
        return bool(self.outbox and self.outbox.has_writes())

    def send_pending(self, before: str | None) -> Steps[None]:
        """Raises if a write to the work `before` is held up, so that nothing overtakes it."""
        if self.outbox and self.has_pending:
            yield from self.outbox.send(self.store, self.on_sent, before=before)

    def accept(self, reply: Reply, args: dict[str, Any]) -> Steps[Reply]:
        if reply.outcome.refused == "not_found":
            yield from self._say_where_it_is(args["ref"])
        return self.store.accept(reply, args)

    def _say_where_it_is(self, ref: str) -> Steps[None]:
        here = self.store.workspace
        for workspace in (yield from self.store.workspaces()):
            try:
                reply = yield from self.within(workspace).store.ask("read/work", ref=ref)
            except Unreachable:
                continue
            if reply.work and workspace != here:
                raise NotFound(
                    f"{ref} is not in workspace {here}, but workspace {workspace} has it.",
                    f"{ref} is in workspace {workspace}",
                    f"add -w {workspace}, as in `handsoff show {ref} -w {workspace}`",
                )

    def checked(self, act: str, ref: str, check: Callable[[], T]) -> Steps[T]:
        """Runs the checks on an act's text, and records their refusal as an event."""
        try:
            return check()
        except TextRefused as refusal:
            yield from self.record(act, ref, refusal)
            raise

    def record(self, act: str, ref: str, refusal: TextRefused) -> Steps[None]:
        facts = {"code": refusal.code, "detail": refusal.detail, "rule": refusal.rule}
        try:
            yield from self.store.ask("refusal", ref=ref, act=act, **facts)
        except Unreachable:
            return  # The refusal itself is the news.
