"""Say things of a work without moving it: its title, anchor, place in the pool, and notes."""

from collections.abc import Iterable
from typing import Any

from handsoff.client.arguments import anchors, choices, names
from handsoff.client.context import Context
from handsoff.client.results import Noted, Receiver
from handsoff.errors import UsageError
from handsoff.store.records import Phase, Work
from handsoff.store.steps import Steps


def rename(context: Context, ref: str, title: str) -> Steps[Work]:
    """Gives the work a new title."""
    ref = names.ref(ref)
    new = yield from context.required_text("rename", ref, "title", title)
    return (yield from context.call("amend", act="rename", ref=ref, title=new)).the_work


def anchor(context: Context, ref: str, github: str) -> Steps[Work]:
    """Ties the work to a GitHub pull request or project."""
    ref, whole = names.ref(ref), anchors.parse(github, context.folder)
    reply = yield from context.call("amend", act="anchor", ref=ref, github=whole, detail=whole)
    return reply.the_work


def amend(
    context: Context,
    ref: str,
    *,
    priority: int | None = None,
    phase: Phase | None = None,
    add_labels: Iterable[str] = (),
    remove_labels: Iterable[str] = (),
    add_participants: Iterable[str] = (),
    remove_participants: Iterable[str] = (),
    after: Iterable[str] = (),
    not_after: Iterable[str] = (),
) -> Steps[Work]:
    """Changes a work's priority, phase, labels, participants or prerequisites."""
    lists = {
        "add_labels": (names.label, add_labels),
        "remove_labels": (names.label, remove_labels),
        "add_participants": (names.handle, add_participants),
        "remove_participants": (names.handle, remove_participants),
        "after": (names.ref, after),
        "not_after": (names.ref, not_after),
    }
    changes: dict[str, Any] = {
        "priority": choices.priority(priority),
        "phase": choices.phase(phase),
    }
    for field, (check, given) in lists.items():
        changes[field] = [check(name) for name in names.several(given)] or None
    detail = "; ".join(
        f"{field.replace('_', ' ')} {', '.join(value) if field in lists else value}"
        for field, value in changes.items()
        if value is not None
    )
    if not detail:
        raise UsageError("Nothing to change.", "no change was named", "see `handsoff amend --help`")
    return (yield from context.call("amend", ref=names.ref(ref), detail=detail, **changes)).the_work


def note(
    context: Context, ref: str, text: str, *, to: str | None = None, all: bool = False
) -> Steps[Noted]:
    """Sends a note to whoever has the work, to a handle, or to all, without moving the work."""
    if to is not None and all:
        raise UsageError("A note has one address.", "--to and --all exclude each other", "give one")
    ref, to = names.ref(ref), to and names.handle(to)
    words = yield from context.required_text("note", ref, "note", text)
    reply = yield from context.call("note", ref=ref, text=words, to=to, all=all)
    receiver = Receiver.of(reply, reply.outcome.to)
    return Noted(work=reply.the_work, told=reply.outcome.count, receiver=receiver)


def record_checks(context: Context, ref: str, rev: int, verdicts: dict[int, str]) -> Steps[Work]:
    """Records how the checks of a revision's references went, by the references' numbers."""
    detail = f"r{rev}: " + ", ".join(f"reference {n} {how}" for n, how in verdicts.items())
    return (
        yield from context.call("amend", act="verify", ref=names.ref(ref), detail=detail)
    ).the_work
