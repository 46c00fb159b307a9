"""Remove a work and all its text for good, here and on the server."""

import os
import shlex
import shutil
import time
from contextlib import suppress
from functools import partial
from mmap import ACCESS_READ, mmap
from pathlib import Path

from pydantic import ValidationError

from handsoff.client import names
from handsoff.client.context import Context
from handsoff.client.kept import drafts, pending, spools
from handsoff.client.upkeep import backups
from handsoff.client.who import agent_records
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
    reply = yield from context.accept((yield from store.ask("purge", ref=ref)), {"ref": ref})
    files = _remove_files(store.workspace, ref)
    yield from on_server.scrub_streams(store)
    cleaned, damaged = yield Local(partial(backups.purge, store.workspace, ref))
    remains = yield from on_server.rewrite_disk(store.link)
    remains += [(f"the damaged backup {f}", f"run `rm {shlex.quote(str(f))}`") for f in damaged]
    if is_embedded(context):
        _remove_server_leftovers(ref, began)
    elif _embedded_relay_has(store.key("work", ref.lower())):
        fix = "run this purge again with no server named in HANDSOFF_URL or the config file"
        remains.append(("the embedded relay, which has its own copy", fix))
    yield from on_server.finish(store, ref)
    return Purged(
        ref=ref,
        workspace=store.workspace,
        again=reply.outcome.again,
        freed=reply.outcome.freed,
        files=tuple(map(str, files)),
        backups=cleaned,
        remains=tuple(Remnant(where=where, fix=fix) for where, fix in remains),
    )


def _agents_spools() -> list[Path]:
    """The folders in which sandboxed agents keep text, wherever on this machine they work."""
    places: set[str | None] = set()
    for record in agent_records.root().glob("conversations/*"):
        with suppress(OSError, ValidationError):
            agent = agent_records.Conversation.model_validate_json(record.read_bytes())
            places |= {agent.folder, agent.cwd}
    found = (one for place in places if place for one in Path(place).glob(".handsoff-*/*"))
    return sorted(filter(spools.is_open, found))


def _remove_files(workspace: str, ref: str) -> list[Path]:
    # Pending writes first: one that is sent now becomes a draft.
    afar = _agents_spools()
    spooled = [file for folder in afar for file in folder.glob("*.json")]
    writes = dict(pending.on_this_machine()) | {file: pending.read(file) for file in spooled}
    files = [
        file
        for file, write in writes.items()
        if write and (write.workspace, write.ref.lower()) == (workspace, ref.lower())
    ]
    for file in files:
        file.unlink(missing_ok=True)
    for folder in (*drafts.folders(), *(one for one in afar if one.name == "drafts")):
        for file in sorted(folder.glob(f"{drafts.stem(ref)}*")):
            file.unlink(missing_ok=True)
            files.append(file)
    # What a killed editor or a killed write left. The second has no name to tell its work by.
    for folder in paths.home().glob(f"editing/{drafts.stem(ref)}*"):
        shutil.rmtree(folder, ignore_errors=True)
    for file in (*drafts.folder().glob(".*.partial"), *pending.root().glob("*/.*.partial")):
        _remove_if_older(file, time.time() - _ABANDONED_SECONDS)
    return files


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
