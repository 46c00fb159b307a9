"""The embedded relay's backups: compressed exports, a private folder for each workspace."""

import gzip
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from handsoff.client.arguments.durations import to_ms
from handsoff.client.settings import read_toml
from handsoff.errors import UsageError
from handsoff.local import daemon, paths
from handsoff.store import stream
from handsoff.store.archive import lines
from handsoff.store.archive.export import export
from handsoff.store.steps import Steps
from handsoff.store.store import Store

_NAME = "%Y%m%dT%H%M%S.%fZ.jsonl.gz"
_PURGE_PATIENCE = 3600


def _seconds(duration: object) -> float:
    try:
        return to_ms("interval", str(duration)) / 1000
    except UsageError as error:
        raise ValueError(error.detail) from None


class Schedule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    every: Annotated[float, BeforeValidator(_seconds)] = 6 * 3600
    keep: int = Field(default=12, ge=0)
    """With 0, none are made."""


class _Config(BaseModel):
    backups: Schedule = Schedule()


def schedule() -> Schedule:
    return read_toml(paths.config_file(), _Config).backups


def folder(workspace: str) -> Path:
    return paths.home() / "backups" / workspace


def existing(workspace: str) -> dict[Path, float]:
    """Each backup with the time at which it began, the oldest first."""
    found = {}
    for file in sorted(folder(workspace).glob("*.jsonl.gz")):
        with suppress(ValueError):
            found[file] = datetime.strptime(file.name, _NAME).replace(tzinfo=UTC).timestamp()
    return found


def is_due(store: Store, every: float) -> Steps[bool]:
    """By the last backup's age and not by the hour, at which a laptop may always be asleep."""
    if not (yield from stream.stored_format(store)):
        return False
    # A backup from the future was made under a wrong clock, and must not hold up the next.
    times = [at for at in existing(store.workspace).values() if at <= time.time()]
    if not times:
        return True
    changed_at = int((yield from stream.last_id(store)).partition("-")[0]) + 1
    return time.time() - times[-1] >= every and changed_at / 1000 >= times[-1]


@contextmanager
def _turn(workspace: str, patience: float) -> Iterator[None]:
    """A backup that began before a purge must be whole before the purge looks through it."""
    with daemon.turn(paths.private_dir(folder(workspace)) / "lock", patience):
        for abandoned in folder(workspace).glob(".*.partial"):
            abandoned.unlink()
        yield


@contextmanager
def _writing(file: Path) -> Iterator[gzip.GzipFile]:
    with paths.replacing(file) as raw, gzip.GzipFile("", "wb", 3, raw) as zipped:
        yield zipped


def take(store: Store, keep: int) -> Steps[Path]:
    """Makes a backup, and only then deletes the oldest. TimeoutError if a purge is at them."""
    with _turn(store.workspace, patience=0):
        file = folder(store.workspace) / datetime.now(UTC).strftime(_NAME)
        with _writing(file) as zipped:
            yield from export(store, zipped.write)
        others = [other for other in existing(store.workspace) if other != file]
        for old in others[: max(0, len(others) + 1 - keep)]:
            old.unlink()
    return file


def note_failure(store: Store, why: str) -> Steps[None]:
    """For `doctor`; empty after a success. On the server, since the disk may be what failed."""
    yield from store.link.command("HSET", store.key("meta"), "backup_failure", why)


def last_failure(store: Store) -> Steps[str]:
    why = yield from store.link.command("HGET", store.key("meta"), "backup_failure")
    return why.decode() if why else ""


def purge(workspace: str, ref: str) -> tuple[int, list[Path]]:
    """Takes a work out of every backup. Returns how many had it, and those too damaged to tell."""
    cleaned, damaged = 0, []
    with _turn(workspace, _PURGE_PATIENCE):
        for file in existing(workspace):
            try:
                with gzip.open(file) as old:
                    if any(lines.is_about(text, ref) for text in old):
                        old.seek(0)
                        with _writing(file) as new:
                            new.writelines(lines.without(old, ref))
                        cleaned += 1
            except (EOFError, zlib.error, gzip.BadGzipFile):
                damaged.append(file)
    return cleaned, damaged
