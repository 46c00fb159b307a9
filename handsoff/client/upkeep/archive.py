"""Export a workspace, and restore one."""

import tempfile
from collections.abc import Callable
from functools import partial
from io import BufferedReader

from handsoff.client.context import Context
from handsoff.local import paths
from handsoff.store import stream
from handsoff.store.archive import export as exporting
from handsoff.store.archive import restore as restoring
from handsoff.store.archive.export import Progress, quietly
from handsoff.store.records import Record
from handsoff.store.steps import Local, Steps


class Restored(Record):
    workspace: str
    exported_from: str
    works: int
    resumed: bool
    """An earlier run had been interrupted, and this one finished it."""
    left_out: tuple[str, ...]
    """Works whose names someone took while the restore ran."""
    redacted: dict[str, int]
    """By work, how many texts the content checks kept out."""
    caveat: str | None


def export(
    context: Context, write: Callable[[bytes], object], progress: Progress = quietly
) -> Steps[int]:
    """Writes the workspace as JSON Lines, while it is in use. Returns the number of works."""
    # Through the context, so that this machine's pending writes are in it.
    yield from context.call("read/format")
    return (yield from exporting.export(context.store, write, progress))


def restore(
    context: Context,
    file: BufferedReader,
    *,
    merge: bool = False,
    redact: bool = False,
    progress: Progress = quietly,
) -> Steps[Restored]:
    """Checks all of an export, then loads it. If that is interrupted, run it again.

    `merge` allows a workspace that has other work. `redact` leaves out text that the content
    checks refuse, instead of refusing the file.
    """
    # Its models are slow to build, and every command imports this module.
    from handsoff.client.upkeep.export_reader import Reader

    yield from stream.stored_format(context.store)
    # In the home, since the system's temporary folder may be memory. The file has no name.
    with tempfile.TemporaryFile(dir=paths.private_dir(paths.home() / "restoring")) as spool:
        plan = restoring.Plan(spool)
        reader = Reader(plan, redact=redact)
        yield Local(partial(reader.read, file, progress))
        loaded = yield from restoring.load(context.store, plan, progress, merge=merge)
    return Restored(
        workspace=context.store.workspace,
        exported_from=reader.workspace,
        works=len(plan.refs) - len(loaded.left_out),
        resumed=loaded.resumed,
        left_out=loaded.left_out,
        redacted=reader.redacted,
        caveat=context.caveat,
    )
