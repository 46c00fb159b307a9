"""Drafts: clean text that was not stored, kept in a private file instead of being lost."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from handsoff.baton import is_clean
from handsoff.client import names
from handsoff.client.kept import spools
from handsoff.errors import HandsoffError, SavePending
from handsoff.local import paths


def folder() -> Path:
    return paths.home() / "drafts"


def folders() -> list[Path]:
    """The home's, and any that a sandboxed command made in this worktree."""
    return [folder(), *spools.folders("drafts")]


def stem(ref: str) -> str:
    """How the names of a work's drafts start."""
    try:
        return names.ref(ref).lower().replace("/", "+") + "@"
    except HandsoffError:
        return "unnamed@"


def keep(ref: str, text: str | bytes) -> Path | None:
    """Returns None for text that may be stored nowhere, and for no text at all."""
    data = text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")
    readable = data.decode("utf-8-sig", "replace")
    if not readable.strip() or not is_clean(readable):
        return None
    file = folder() / f"{stem(ref)}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.md"
    return spools.keep(file, "drafts", data)


@contextmanager
def on_refusal(ref: str, text: str | bytes | Callable[[], str] | None) -> Iterator[None]:
    """Keeps `text`, which is in no file of the user's, if the block fails to store it."""
    try:
        yield
    except SavePending:
        raise
    except HandsoffError as error:
        try:
            if text and not error.draft and (file := keep(ref, text() if callable(text) else text)):
                error.draft = str(file)
        except OSError as failure:
            error.detail += f"; no draft of your text could be written ({failure.strerror})"
        raise
