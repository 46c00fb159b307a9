"""Remove a work and all its text for good, here and on the server."""

import os
import shlex
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from mmap import ACCESS_READ, mmap
from pathlib import Path

from handsoff.baton import Baton
from handsoff.client.arguments import names
from handsoff.client.context import Context
from handsoff.client.kept import drafts, pending, spools
from handsoff.client.operations import reading
from handsoff.client.upkeep import backups
from handsoff.local import paths, server
from handsoff.local.layout import layout
from handsoff.store import purge as on_server
from handsoff.store.connection.connect import public_url
from handsoff.store.records import Record
from handsoff.store.steps import Local, Steps

# A file that is still being written is not this old.
_ABANDONED_SECONDS = 10


class Remnant(Record):
    where: str
    fix: str


class Purged(Record):
    ref: str
    workspace: str
    again: bool
    """It had been purged before, and this run only looked for what was left."""
    freed: tuple[str, ...]
    """The works that were waiting for it and are now in the pool."""
    files: tuple[str, ...]
    """This machine's drafts and pending writes, which are deleted."""
    spared: tuple[str, ...]
    """Those of the same name for another workspace or server, or for an unknown one."""
    backups: int
    remains: tuple[Remnant, ...]
    """Where its text still is."""


def is_embedded(context: Context) -> bool:
    return context.store.link.where == public_url(server.url(paths.home()))


def purge(context: Context, ref: str) -> Steps[Purged]:
    """Removes the work, its events, and its text in this machine's files and the server's.

    If it is interrupted, or something `remains`, it may be run again.
    """
    store, ref, began = context.store, names.ref(ref), time.time()
    # Not through the context, which would first send the work's pending writes.
    last = (yield from store.ask("read/work", ref=ref, current=True)).revision
    batons = [last.baton] if last else []
    if last and last.rev > 1:
        batons.append((yield from reading.baton(replace(context, outbox=None), ref, 1)))
    reply = yield from context.accept((yield from store.ask("purge", ref=ref)), {"ref": ref})
    saved_in = [Path(last.body.place.path)] if last and last.body.place else []
    destination = drafts.destination(store.link.where, store.workspace)
    files, spared = yield Local(partial(_remove_files, ref, destination, saved_in))
    files += _remove_imported_notes(batons)
    yield from on_server.scrub_streams(store)
    remains = yield from on_server.rewrite_disk(store.link, is_embedded=is_embedded(context))
    cleaned = 0
    if is_embedded(context):
        _remove_server_leftovers(ref, began)
        cleaned, damaged = yield Local(partial(backups.purge, store.workspace, ref))
        remains += [(f"the damaged backup {f}", f"run `rm {shlex.quote(str(f))}`") for f in damaged]
    elif _embedded_relay_has(store.key("work", ref.lower())):
        fix = "run this purge again with no server named in HANDSOFF_URL or the config file"
        remains.append(("the embedded relay, if its work of that name is the same", fix))
    yield from on_server.finish(store, ref)
    return Purged(
        ref=ref,
        workspace=store.workspace,
        again=reply.outcome.again,
        freed=reply.outcome.freed,
        files=tuple(map(str, files)),
        spared=tuple(map(str, spared)),
        backups=cleaned,
        remains=tuple(Remnant(where=where, fix=fix) for where, fix in remains),
    )


def _remove_files(
    ref: str, destination: str, saved_in: list[Path]
) -> tuple[list[Path], list[Path]]:
    """Returns the files of that name that it deleted, and those that it spared."""
    removed, spared = [], []
    for file, is_of_this_work in _files_named(ref, destination, spools.everywhere(saved_in)):
        if not is_of_this_work:
            spared.append(file)
            continue
        if file.is_dir():
            shutil.rmtree(file, ignore_errors=True)
        else:
            file.unlink(missing_ok=True)
        removed.append(file)
    # What a killed write left has no name to tell its work by.
    for file in (*drafts.folder().glob(".*.partial"), *pending.root().glob("*/.*.partial")):
        _remove_if_older(file, time.time() - _ABANDONED_SECONDS)
    return removed, spared


def _remove_imported_notes(batons: list[Baton]) -> list[Path]:
    """`import` keeps a piped note before any work has a name, so only a reference leads to it."""
    named = {reference.target for baton in batons for reference in baton.references}
    kept = (
        file for folder in drafts.folders() for file in folder.glob(f"{drafts.stem('import')}*")
    )
    notes = [file for file in kept if str(file) in named]
    for file in notes:
        file.unlink(missing_ok=True)
    return notes


def _files_named(ref: str, destination: str, spooled: list[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file kept for a work of this name, and whether it was going to `destination`."""
    # Pending writes first: one that is sent now becomes a draft.
    for folder in (*pending.root().glob("*"), *spooled):
        for file in sorted(folder.glob("*.json")):
            if (write := pending.read(file)) and write.ref.lower() == ref.lower():
                yield file, drafts.destination(write.server, write.workspace) == destination
    # `editing` has the folders of editors that are open, or were killed.
    for folder in (drafts.folder(), paths.home() / "editing", *spooled):
        for file in sorted(folder.glob(f"{drafts.stem(ref)}*")):
            yield file, file.name.startswith(drafts.stem(ref, destination))


def _embedded_relay_has(key: str) -> bool:
    """As after a move to a team's server. Read from its files, since it may not be running."""
    for path in layout(paths.home()).data.glob("*.aof"):
        # An empty file cannot be mapped.
        with (
            suppress(FileNotFoundError, ValueError),
            path.open("rb") as file,
            mmap(file.fileno(), 0, access=ACCESS_READ) as log,
        ):
            if log.find(f"{key}\r\n".encode()) >= 0:
                return True
    return False


def _remove_server_leftovers(ref: str, began: float) -> None:
    """What crashes left beside the append-only file: half a rewrite, or a torn last write."""
    files = layout(paths.home())
    for file in files.folder.glob("temp-*"):
        _remove_if_older(file, began)
    for file in files.folder.glob("torn-*.aof"):
        if os.fsencode(ref.lower()) in file.read_bytes().lower():
            file.unlink()


def _remove_if_older(file: Path, than: float) -> None:
    with suppress(FileNotFoundError):
        if file.stat().st_mtime < than:
            file.unlink()
