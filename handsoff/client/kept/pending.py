"""Pending writes: saves kept on this machine while the relay is out of reach."""

import os
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from glob import glob
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from handsoff.baton import Parts
from handsoff.client import revisions
from handsoff.client.arguments import names
from handsoff.client.kept import drafts, spools
from handsoff.errors import HandsoffError, StateRefused, TextRefused, Unreachable
from handsoff.local import paths
from handsoff.store.place import Place
from handsoff.store.records import Reply
from handsoff.store.steps import Steps
from handsoff.store.store import Store

_LARGEST_FILE = 1 << 20
_NO_WAY_THROUGH = ("unreachable", "sandboxed")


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
    author_told: bool = False
    """Whether the relay has a notice of the refusal for the session that made the write."""


def root() -> Path:
    return paths.home() / "pending"


def read(file: Path) -> PendingWrite | None:
    """None for a file that has just been sent, or that this release cannot read."""
    try:
        # A sandboxed command may have put a link or a pipe here.
        with open(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as source:
            write = PendingWrite.model_validate_json(source.read(_LARGEST_FILE) or b"")
    except (OSError, ValidationError):
        return None
    return write if write.format == 1 else None


def _listed(folders: Iterable[Path], pattern: str) -> list[Path]:
    # Not `Path.glob`, which raises if another sender removes the folder just then.
    return [folder / name for folder in folders for name in glob(pattern, root_dir=folder)]


def _oldest_first(folders: Iterable[Path]) -> list[Path]:
    files = _listed(folders, "*.json")
    return sorted((f for f in files if spools.is_ours(f, stat.S_IFREG)), key=lambda f: f.name)


def on_this_machine() -> list[tuple[Path, PendingWrite | None]]:
    """For every server, the oldest first. Of those kept in a sandbox, this worktree's."""
    spooled = _listed(spools.nearby(), "*")
    folders = [*_listed([root()], "*"), *filter(spools.is_open, spooled)]
    return [(file, read(file)) for file in _oldest_first(folders)]


class Outbox:
    """The pending writes for one server.

    No lock is needed. A file goes only after its write is stored, every sender goes in the same
    order, and the server applies a request once.
    """

    def __init__(self, server: str) -> None:
        name = drafts.server_id(server)
        self._folder = root() / name
        self._spooled = [spool / name for spool in spools.nearby()]
        self._places = [os.fsencode(folder) for folder in (self._folder, *self._spooled)]

    def has_writes(self) -> bool:
        # Asked before every call. `access` is the cheapest way to hear "no".
        return any(os.access(place, os.F_OK) for place in self._places)

    def keep(self, write: PendingWrite) -> Path:
        name = f"{time.time_ns():020}-{write.request}.json"
        return self._put(name, write.model_dump_json().encode())

    def keep_undo(self, store: Store, request: str) -> None:
        """A catch to call off. The file's name is all that there is to say."""
        self._put(f"{request}@{store.workspace}@{store.caller['handle']}.undo", b"")

    def _put(self, name: str, data: bytes) -> Path:
        while True:
            # A sender removes the folder when it is empty, perhaps just as this makes it.
            with suppress(FileNotFoundError):
                return spools.keep(self._folder / name, self._folder.name, data)

    def _send_undos(self, store: Store, folders: list[Path]) -> Steps[None]:
        for file in _listed(folders, "*@*@*.undo"):
            request, workspace, handle = file.stem.split("@", 2)
            try:
                caller = {"handle": names.handle(handle), "session": "undo"}
                theirs = replace(store, workspace=names.workspace(workspace), caller=caller)
                yield from theirs.ask("undo", undoes=request)
            except Unreachable as error:
                if error.code in _NO_WAY_THROUGH:
                    raise
                if error.is_temporary:
                    continue
            except HandsoffError:
                pass  # Not a file of ours.
            with suppress(OSError):
                file.unlink()

    def send(
        self, store: Store, on_sent: Callable[[Sent], None], *, before: str | None = None
    ) -> Steps[None]:
        """Sends them in order. One that cannot go holds up only its own work, `before`."""
        held_up = set()
        folders = [self._folder, *filter(spools.is_open, self._spooled)]
        yield from self._send_undos(store, folders)
        for file in _oldest_first(folders):
            write = read(file)
            if write is None or (work := (write.workspace, write.ref.lower())) in held_up:
                continue
            try:
                sent = yield from _deliver(store, write)
            except Unreachable as error:
                in_the_way = work == (store.workspace, (before or "").lower())
                if in_the_way or error.code in _NO_WAY_THROUGH:
                    raise
                held_up.add(work)
                continue
            # Another sender was quicker, or a sandbox leaves the file to one outside it.
            with suppress(OSError):
                file.unlink()
                on_sent(sent)
        for folder in folders:
            with suppress(OSError):
                folder.rmdir()


def _deliver(store: Store, write: PendingWrite) -> Steps[Sent]:
    try:
        reply = yield from _save(_as_author(store, write), write)
    except Unreachable:
        raise
    except HandsoffError as refusal:
        is_stored = isinstance(refusal, StateRefused) and refusal.late_save
        destination = drafts.destination(write.server, write.workspace)
        if not is_stored and (draft := drafts.keep(write.ref, write.text, destination)):
            refusal.draft = str(draft)
        told = yield from _report(store, write, refusal)
        return Sent(write, None, refusal, author_told=told)
    return Sent(write, reply.outcome.rev, None, store.link.facts and store.link.facts.caveat)


def _as_author(store: Store, write: PendingWrite) -> Store:
    # All is checked again: the file has been lying where others can edit it.
    workspace = names.workspace(write.workspace)
    caller = {field: write.caller.get(field) for field in ("terminal", "token", "writer")} | {
        "handle": names.handle(write.caller.get("handle") or ""),
        "session": names.session(write.caller.get("session") or ""),
    }
    return replace(store, workspace=workspace, caller=caller, flags=f" -w {workspace}")


def _save(author: Store, write: PendingWrite) -> Steps[Reply]:
    ref = names.ref(write.ref)
    reply, _ = yield from revisions.send(
        author,
        write.parts or revisions.prepare(write.text, write.place),
        write.place,
        ref=ref,
        request=names.session(write.request),
        if_rev=write.if_rev,
        written_at=write.written_at,
        pending=True,
    )
    return author.accept(reply, {"ref": ref})


def _report(store: Store, write: PendingWrite, refusal: HandsoffError) -> Steps[bool]:
    """Its author believes that the save will be made. Returns whether it was left a notice."""
    with suppress(HandsoffError):
        author, request = _as_author(store, write), names.session(write.request)
        kept = "; its text is a draft, which `handsoff pending` lists" * bool(refusal.draft)
        ref, detail = names.ref(write.ref), refusal.detail + kept
        facts = {"ref": ref, "act": "save", "code": refusal.code, "detail": detail}
        # Request ids that follow from the write's, so that senders who race report it once.
        if isinstance(refusal, TextRefused):
            yield from author.ask(
                "refusal", request=f"{request}-refused", rule=refusal.rule, **facts
            )
        if author.caller["session"] != store.caller["session"]:
            yield from author.ask("tell_author", request=f"{request}-told", **facts)
            return True
    return False
