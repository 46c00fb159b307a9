"""Read work, its batons and its history. Nothing here writes or consumes anything."""

from typing import Any

from handsoff.baton import Baton
from handsoff.baton.compare import SectionChange, compare
from handsoff.client.arguments import choices, names
from handsoff.client.context import Context
from handsoff.client.results import Board, moment
from handsoff.errors import UsageError
from handsoff.store import packs
from handsoff.store.records import Event, Hit, Presence, Reply, Revision, Work
from handsoff.store.steps import Steps


def _pages(context: Context, script: str, **args: Any) -> Steps[list[Reply]]:
    """A page a script, so that no read holds the server for long."""
    pages = [(yield from context.call(script, start=0, **args))]
    while (start := pages[-1].outcome.next) is not None:
        pages.append((yield from context.call(script, start=start, **args)))
    return pages


def show(context: Context, ref: str) -> Steps[Work]:
    """The work as it stands."""
    return (yield from context.call("read/work", ref=names.ref(ref))).the_work


def revision(
    context: Context, ref: str, rev: int | None = None, *, late: int | None = None
) -> Steps[Revision | None]:
    """A revision or a late save, with its author and time. None before the first save."""
    which = {"rev": choices.number("revision", rev), "late": choices.number("late save", late)}
    reply = yield from context.call("read/work", ref=names.ref(ref), current=True, **which)
    found = reply.revision
    return found if found or rev is None else (yield from packs.read(context.store, ref, rev))


def baton(
    context: Context, ref: str, rev: int | None = None, *, late: int | None = None
) -> Steps[Baton]:
    """The current baton, an older revision, or a late save."""
    found = yield from revision(context, ref, rev, late=late)
    return found.baton if found else Baton()


def diff(
    context: Context, ref: str, old: int | None = None, new: int | None = None
) -> Steps[tuple[int, int, list[SectionChange]]]:
    """The two revisions' numbers and what changed, by section. By default, in the last save."""
    after = yield from revision(context, ref, new)
    if after is None:
        return 0, 0, []
    old = after.rev - 1 if old is None else old
    before = (yield from baton(context, ref, old)) if old else Baton()
    return old, after.rev, compare(before, after.baton)


def log(context: Context, ref: str) -> Steps[list[Event]]:
    """Every event of the work, the oldest first."""
    pages = yield from _pages(context, "read/history", ref=names.ref(ref))
    return [event for page in pages for event in page.events]


def board(context: Context, *, closed: bool = False, workspace: str | None = None) -> Steps[Board]:
    """The open work, by number; with `closed`, all of it."""
    if workspace is not None:
        context = context.within(names.workspace(workspace))
    pages = yield from _pages(context, "read/board", closed=closed)
    return Board(
        workspace=context.store.workspace,
        works=tuple(work for page in pages for work in page.works),
        now=moment(pages[-1].now),
        cursor=pages[0].outcome.cursor,
        worker_until=pages[0].outcome.worker_until,
    )


def status(context: Context, *, closed: bool = False) -> Steps[list[Work]]:
    """The same works, as a list."""
    return list((yield from board(context, closed=closed)).works)


def concerns(work: Work, handle: str) -> bool:
    """Whether the handle carries the work, has it in its court, or was the last to drop it."""
    dropper = work.last_carrier if work.state == "dropped" else None
    return handle in (work.carrier, work.offered_to, dropper)


def mine(context: Context) -> Steps[list[Work]]:
    """What this handle carries, has in its court, or dropped."""
    return [w for w in (yield from status(context)) if concerns(w, context.identity.handle)]


def handles(context: Context) -> Steps[list[Presence]]:
    """Every handle that has acted or waited here, the last seen first."""
    pages = yield from _pages(context, "read/handles")
    return [presence for page in pages for presence in page.handles]


def workspaces(context: Context) -> Steps[list[str]]:
    """The workspaces on this server that this user can know of."""
    return (yield from context.store.workspaces())


def search(context: Context, words: str, *, limit: int = 20) -> Steps[list[Hit]]:
    """Work whose name, title or baton has all the words, in any case: open first, then closed."""
    wanted = words.encode("utf-8", "replace").decode().split()
    if not 1 <= len(wanted) <= 16 or len(words) > 1000 or limit < 1:
        raise UsageError(
            "That search cannot be run.",
            "a search has 1 to 16 words, at most 1,000 characters, and a limit of 1 or more",
            "try `handsoff search invoices`",
        )
    # Lua lowers only ASCII, so other letters are looked for in each of their usual cases.
    spellings = [
        sorted({form.encode().lower().decode() for form in (w, w.lower(), w.upper(), w.title())})
        for w in wanted
    ]
    limit = min(limit, choices.LARGEST_NUMBER)
    hits: list[Hit] = []
    for closed in (False, True):
        start: int | None = 0
        while start is not None and len(hits) < limit:
            page = yield from context.call(
                "read/search", words=spellings, closed=closed, start=start, limit=limit - len(hits)
            )
            hits += page.hits
            start = page.outcome.next
    return hits
