"""Pending writes: saves kept on this machine while the relay is out of reach."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from handsoff.baton import Parts
from handsoff.client import drafts, names, revisions
from handsoff.errors import HandsoffError, StateRefused, Unreachable
from handsoff.local import paths
from handsoff.store.place import Place
from handsoff.store.records import Reply
from handsoff.store.steps import Steps
from handsoff.store.store import Store


class PendingWrite(BaseModel):
    format: int = 1
    server: str
    workspace: str
    caller: dict[str, str | None]
    request: str
    ref: str
    written_at: int
    if_rev: int | None = None
    baton: str | None = None
    parts: Parts | None = None
    place: Place | None = None

    @property
    def text(self) -> str:
        return self.parts.to_markdown() if self.parts else self.baton or ""


class Sent(NamedTuple):
    """What became of a pending write: a revision, or the refusal that says where its text is."""

    write: PendingWrite
    rev: int | None
    refusal: HandsoffError | None
    caveat: str | None = None


def root() -> Path:
    return paths.home() / "pending"


def read(file: Path) -> PendingWrite | None:
    """None for a file that has just been sent, or that this release cannot read."""
    try:
        write = PendingWrite.model_validate_json(file.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    return write if write.format == 1 else None


def on_this_machine() -> list[tuple[Path, PendingWrite | None]]:
    """For every server, the oldest first."""
    files = sorted(root().glob("*/*.json"), key=lambda file: file.name)
    return [(file, read(file)) for file in files]


class Outbox:
    """The pending writes for one server.

    No lock is needed. A file goes only after its write is stored, every sender goes in the same
    order, and the server applies a request once.
    """

    def __init__(self, server: str) -> None:
        self._folder = root() / hashlib.sha256(os.fsencode(server)).hexdigest()[:16]

    def has_writes(self) -> bool:
        # Asked before every call. `access` is the cheapest way to hear "no".
        return os.access(self._folder, os.F_OK)

    def keep(self, write: PendingWrite) -> Path:
        file = self._folder / f"{time.time_ns():020}-{write.request}.json"
        while True:
            # A sender removes the folder when it is empty, perhaps just as this makes it.
            with suppress(FileNotFoundError):
                paths.write_private(file, write.model_dump_json().encode())
                return file

    def send(
        self, store: Store, on_sent: Callable[[Sent], None], *, before: str | None = None
    ) -> Steps[None]:
        """Sends them in order. One that cannot go holds up only its own work, `before`."""
        held_up = set()
        for file in sorted(self._folder.glob("*.json")):
            write = read(file)
            if write is None or (work := (write.workspace, write.ref.lower())) in held_up:
                continue
            try:
                sent = yield from _deliver(store, write)
            except Unreachable as error:
                in_the_way = work == (store.workspace, (before or "").lower())
                if in_the_way or error.code in ("unreachable", "sandboxed"):
                    raise
                held_up.add(work)
                continue
            with suppress(FileNotFoundError):
                file.unlink()
                on_sent(sent)
        with suppress(OSError):
            self._folder.rmdir()


def _deliver(store: Store, write: PendingWrite) -> Steps[Sent]:
    try:
        reply = yield from _save(store, write)
    except Unreachable:
        raise
    except HandsoffError as refusal:
        is_stored = isinstance(refusal, StateRefused) and refusal.late_save
        if not is_stored and (draft := drafts.keep(write.ref, write.text)):
            refusal.draft = str(draft)
        return Sent(write, None, refusal)
    return Sent(write, reply.outcome.rev, None, store.link.facts and store.link.facts.caveat)


def _save(store: Store, write: PendingWrite) -> Steps[Reply]:
    # All is checked again: the file has been lying where others can edit it.
    ref, workspace = names.ref(write.ref), names.workspace(write.workspace)
    caller = {field: write.caller.get(field) for field in ("terminal", "token", "writer")} | {
        "handle": names.handle(write.caller.get("handle") or ""),
        "session": names.session(write.caller.get("session") or ""),
    }
    theirs = replace(store, workspace=workspace, caller=caller, flags=f" -w {workspace}")
    reply, _ = yield from revisions.send(
        theirs,
        write.parts or revisions.prepare(write.text, write.place),
        write.place,
        ref=ref,
        request=names.session(write.request),
        if_rev=write.if_rev,
        written_at=write.written_at,
        pending=True,
    )
    return theirs.accept(reply, {"ref": ref})
