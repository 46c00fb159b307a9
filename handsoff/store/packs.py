"""Packs: runs of old revisions, compressed together, since each repeats most of the one before.

The packs of a work hold revisions 1 to some P with no gap, and its `revisions` hash the rest.
"""

import zlib
from collections.abc import Sequence
from functools import partial

from handsoff.errors import NotFound
from handsoff.store import frames
from handsoff.store.records import Revision
from handsoff.store.steps import Local, Steps
from handsoff.store.store import Store

SPAN = 128
"""Revisions in a full pack. Part of the stored format: a pack is named by its first revision."""


def first_of(rev: int) -> int:
    return rev - (rev - 1) % SPAN


def pack(revisions: Sequence[bytes]) -> bytes:
    # JSON holds no raw line break.
    return zlib.compress(b"\n".join(revisions), 9)


def unpack(packed: bytes) -> list[bytes]:
    return zlib.decompress(packed).split(b"\n") if packed else []


def read(store: Store, ref: str, rev: int) -> Steps[Revision]:
    """A revision that is not loose."""
    first = first_of(rev)
    packed = yield from store.link.command("HGET", store.key("packs", ref.lower()), first)
    found = unpack(packed)[rev - first :]
    if not found:
        raise NotFound(
            f"Revision {rev} of {ref} is gone.",
            f"no pack of {ref} holds r{rev}",
            f"unless it has just been purged, look in a backup: `handsoff doctor{store.flags}`",
        )
    return Revision.model_validate_json(found[0])


def pack_workspace(store: Store) -> Steps[None]:
    """Packs all but the current revision of each packable work. Any number may do so at once."""
    cursor = None
    while cursor != "0":
        page, _ = frames.split((yield from store.raw("packable", cursor=cursor)))
        for id in page.get("ids", ()):
            while (yield from _extend(store, id)):
                pass
        cursor = page["cursor"]


def _extend(store: Store, id: str) -> Steps[bool]:
    """Adds loose revisions to the work's last pack. Returns whether more are left."""
    found, parts = frames.split((yield from store.raw("read/loose", id=id, span=SPAN)))
    if not parts:
        return False
    old, *loose = parts
    packed = yield Local(partial(_extended, old, loose))
    yield from store.raw("pack", packed, id=id, count=len(loose), **found["from"])
    return bool(found["more"])


def _extended(old: bytes, loose: list[bytes]) -> bytes:
    revisions = unpack(old) + loose
    packed = pack(revisions)
    if unpack(packed) != revisions:
        raise ValueError("a revision would not read back from its pack")
    return packed
