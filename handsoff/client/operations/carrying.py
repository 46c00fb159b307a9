"""Open work, save its baton, keep it and give it up."""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from handsoff.baton import Baton, Parts
from handsoff.client import revisions
from handsoff.client.arguments import anchors, choices, names
from handsoff.client.arguments.durations import Duration, lease_ms
from handsoff.client.context import Context
from handsoff.client.kept.pending import PendingWrite
from handsoff.client.results import Brief, CheckIn, Saved, moment
from handsoff.client.revisions import Prepared
from handsoff.errors import SavePending, TextRefused, Unreachable
from handsoff.store.place import Place
from handsoff.store.records import Phase, Revision, Work
from handsoff.store.steps import Steps
from handsoff.store.store import request_id


def open(
    context: Context,
    ref: str,
    *,
    title: str,
    baton: Baton | str | bytes | None = None,
    lease: Duration | None = None,
    ready: bool = False,
    to: str | None = None,
    turn: str | None = None,
    participants: Iterable[str] = (),
    phase: Phase | None = None,
    priority: int = 0,
    labels: Iterable[str] = (),
    after: Iterable[str] = (),
    github: str | None = None,
) -> Steps[Brief]:
    """Opens new work and carries it; or passes it to the pool, by an offer, or as a turn."""
    ref = names.ref(ref)
    prerequisites = [names.ref(name) for name in names.several(after)]
    args = choices.placement(ready=ready or bool(prerequisites), to=to, turn=turn) | {
        "ref": ref,
        "lease_ms": lease_ms(lease),
        "after": prerequisites,
        "participants": [names.handle(name) for name in names.several(participants)],
        "labels": [names.label(name) for name in names.several(labels)],
        "priority": choices.priority(priority),
        "phase": choices.phase(phase),
        "github": anchors.for_new_work(ref, github, context.folder),
    }
    args["title"] = yield from context.required_text("open", ref, "title", title)
    if baton is None:
        reply, revision = (yield from context.call("open", **args)), None
    else:
        prepared = yield from context.prepare("open", ref, baton)
        reply = yield from context.call("open", prepared.payload, **args, **prepared.args)
        author = context.identity.handle
        revision = Revision(rev=1, at=reply.the_work.opened_at, by=author, body=prepared.body)
    if reply.the_work.number == 1:
        with suppress(Unreachable):  # The work is open; a worker lists its workspace too.
            yield from context.store.register()
    return Brief.of(reply, revision, context.caveat)


def save(
    context: Context, ref: str, baton: Baton | Parts | str | bytes, *, if_rev: int | None = None
) -> Steps[Saved]:
    """Stores a baton, or `Parts` on top of the current one, as the next revision.

    With the relay out of reach, keeps it on this machine and raises `SavePending`.
    """
    ref, request = names.ref(ref), request_id()
    if_rev = choices.number("revision", if_rev, least=0)
    place = yield from context.place()
    try:
        change = _checked(baton, place)
        try:
            yield from context.send_pending(before=ref)
            reply, body = yield from revisions.send(
                context.store, change, place, ref=ref, request=request, if_rev=if_rev
            )
        except Unreachable as error:
            raise _keep_pending(context, ref, change, place, request, if_rev, error) from None
    except TextRefused as refusal:
        yield from context.record("save", ref, refusal)
        raise
    outcome = (yield from context.accept(reply, {"ref": ref})).outcome
    return Saved(
        work=reply.the_work,
        rev=outcome.rev,
        leg=outcome.leg,
        resumed=outcome.resumed,
        warnings=body.warnings if body else (),
        caveat=context.caveat,
        has_notices=outcome.has_notices,
    )


def _checked(baton: Baton | Parts | str | bytes, place: Place | None) -> Prepared | Parts:
    if isinstance(baton, Parts):
        baton.check()
        return baton
    return revisions.prepare(baton, place)


def _keep_pending(
    context: Context,
    ref: str,
    change: Prepared | Parts,
    place: Place | None,
    request: str,
    if_rev: int | None,
    error: Unreachable,
) -> Unreachable:
    # The server has answered, and would say the same to every later try.
    if context.outbox is None or error.code == "forbidden":
        return error
    whole = change if isinstance(change, Prepared) else None
    write = PendingWrite(
        server=context.store.link.where,
        workspace=context.store.workspace,
        caller=dict(context.store.caller),
        # The same id, since the first try may have landed with only its reply lost.
        request=request,
        ref=ref,
        written_at=whole.args["written_at"] if whole else time.time_ns() // 1_000_000,
        if_rev=if_rev,
        place=place,
        baton=whole.body.text if whole else None,
        parts=change if isinstance(change, Parts) else None,
    )
    try:
        context.outbox.keep(write)
    except OSError as failure:
        error.detail += f"; no pending write could be kept ({failure.strerror})"
        return error
    return SavePending(
        f"{error.message} The save is not stored yet; it is kept as a pending write.",
        error.detail,
        f"{error.fix.removesuffix(', then try again')}; "
        "the next command that reaches the relay sends it",
    )


def renew(context: Context, ref: str, *, lease: Duration | None = None) -> Steps[Work]:
    """Renews the lease, for its own length or for a new one."""
    length = None if lease is None else lease_ms(lease)
    return (yield from context.call("renew", ref=names.ref(ref), lease_ms=length)).the_work


def end(
    context: Context,
    ref: str,
    reason: str = "clean",
    *,
    how: Literal["exit", "crash", "stall"] | None = None,
) -> Steps[Work]:
    """Ends the leg. An open offer stays open; without one, the work drops.

    After `exit` the session may carry on if nobody took the work. `crash` allows that too, and
    wakes waiters as a lapse does. `stall` flags the work for a person.
    """
    ref = names.ref(ref)
    why = yield from context.optional_text("end", ref, "reason", reason)
    return (yield from context.call("end", ref=ref, reason=why or "clean", how=how)).the_work


def check_in(context: Context, *, resume: bool = False, heard: bool = True) -> Steps[CheckIn]:
    """Renews every leg that this session holds, and reports its court and its notices.

    `resume` also carries on with lapsed work that nobody took. A timer passes `heard=False`, so
    that an agent that has gone silent still becomes overdue.
    """
    reply = yield from context.call("check_in", resume=resume, heard=heard)
    return CheckIn(
        legs=reply.works,
        court=reply.court,
        in_court=reply.outcome.count,
        notices=reply.notices,
        now=moment(reply.now),
    )
