"""Drafts: clean text that was not stored, kept in a private file instead of being lost."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from handsoff.baton import is_clean
from handsoff.client import settings
from handsoff.client import workspace as workspaces
from handsoff.client.arguments import names
from handsoff.client.kept import spools
from handsoff.errors import HandsoffError, SavePending
from handsoff.local import paths


def folder() -> Path:
    return paths.home() / "drafts"


def folders() -> list[Path]:
    """The home's, and any that a sandboxed command made in this worktree."""
    return [folder(), *spools.folders("drafts")]


def server_id(server: str) -> str:
    """For a file's name. A server is the same one under every login."""
    return hashlib.sha256(os.fsencode(re.sub("//[^/]*@", "//", server))).hexdigest()[:16]


def destination(server: str, workspace: str) -> str:
    """Where a text was going, for a file's name."""
    return f"{workspace}@{server_id(server)[:8]}@"


def destination_of_command(workspace: str | None) -> str:
    """For a command with this -w. Empty if the name or the settings cannot be used."""
    from handsoff.local import server
    from handsoff.store.connection import urls

    try:
        url = settings.load().url or server.url(paths.home())
        return destination(urls.parse(url).public, workspaces.resolve(workspace).name)
    except HandsoffError:
        return ""


def stem(ref: str, destination: str = "") -> str:
    """How the names of a work's drafts start. With no destination, those of its namesakes too."""
    try:
        return f"{names.ref(ref).lower().replace('/', '+')}@{destination}"
    except HandsoffError:
        return "unnamed@"


def keep(ref: str, text: str | bytes, destination: str = "") -> Path | None:
    """Returns None for text that may be stored nowhere, and for no text at all."""
    data = text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")
    readable = data.decode("utf-8-sig", "replace")
    if not readable.strip() or not is_clean(readable):
        return None
    name = f"{stem(ref, destination)}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.md"
    return spools.keep(folder() / name, "drafts", data)


@contextmanager
def on_refusal(
    ref: str, text: str | bytes | Callable[[], str] | None, workspace: str | None = None
) -> Iterator[None]:
    """Keeps `text`, which is in no file of the user's, if the block fails to store it.

    `workspace` is the command's -w, or empty if that is not known.
    """
    try:
        yield
    except SavePending:
        raise
    except HandsoffError as error:
        try:
            if text and not error.draft:
                unsaved = text() if callable(text) else text
                file = keep(ref, unsaved, destination_of_command(workspace))
                error.draft = str(file) if file else None
        except OSError as failure:
            error.detail += f"; no draft of your text could be written ({failure.strerror})"
        raise
