"""Pass work from one carrier to the next: offers, turns, the pool, and the catch."""

from contextlib import suppress
from typing import Any

from handsoff.baton import Baton
from handsoff.client.arguments import choices, names
from handsoff.client.arguments.durations import Duration, lease_ms, to_ms
from handsoff.client.context import Context
from handsoff.client.results import Brief, Passed, Receiver
from handsoff.errors import Unreachable
from handsoff.store.records import Phase, Reply, Work
from handsoff.store.steps import INTERRUPTS, Steps
from handsoff.store.store import request_id


def _passed(reply: Reply, to: str, caveat: str | None = None) -> Passed:
    rev, leg, receiver = reply.outcome.rev, reply.the_work.leg, Receiver.of(reply, to)
    return Passed(work=reply.the_work, rev=rev, leg=leg, receiver=receiver, caveat=caveat)


def offer(
    context: Context,
    ref: str,
    *,
    to: str,
    baton: Baton | str | bytes | None = None,
    expires: Duration | None = None,
    if_rev: int | None = None,
    reserve: str | None = None,
) -> Steps[Passed]:
    """Offers the work to a handle, saving `baton` in the same step if one is given.

    `reserve` names the one session of that handle that may catch it.
    """
    ref, to = names.ref(ref), names.handle(to)
    args: dict[str, Any] = {
        "ref": ref,
        "to": to,
        "expires_ms": None if expires is None else to_ms("expiry", expires),
        "reserve": reserve and names.session(reserve),
    }
    if baton is None:
        return _passed((yield from context.call("offer", **args)), to)
    prepared = yield from context.prepare("offer", ref, baton)
    args |= prepared.args | {"if_rev": choices.number("revision", if_rev, least=0)}
    return _passed((yield from context.call("offer", prepared.payload, **args)), to, context.caveat)


def withdraw(context: Context, ref: str) -> Steps[Work]:
    """Takes back an offer."""
    return (yield from context.call("withdraw", ref=names.ref(ref))).the_work


def decline(context: Context, ref: str, reason: str) -> Steps[Work]:
    """Turns down an offer. It goes back to its giver, or drops if the giver's leg is over."""
    ref = names.ref(ref)
    why = yield from context.required_text("decline", ref, "reason", reason)
    return (yield from context.call("decline", ref=ref, reason=why)).the_work


def flip(
    context: Context,
    ref: str,
    to: str,
    reason: str,
    *,
    phase: Phase | None = None,
    take: bool = False,
    if_leg: int | None = None,
) -> Steps[Passed]:
    """Puts the work in a handle's court and ends the leg. With `take`, whoever has it."""
    ref, to, if_leg = names.ref(ref), names.handle(to), choices.number("leg", if_leg)
    why = yield from context.required_text("flip", ref, "reason", reason)
    reply = yield from context.call(
        "flip", ref=ref, to=to, reason=why, phase=choices.phase(phase), take=take, if_leg=if_leg
    )
    return _passed(reply, to)


def release(
    context: Context,
    ref: str,
    reason: str | None = None,
    *,
    take: bool = False,
    if_leg: int | None = None,
) -> Steps[Work]:
    """Gives the work back to the pool. With `take`, whoever has it."""
    ref, if_leg = names.ref(ref), choices.number("leg", if_leg)
    why = yield from context.optional_text("release", ref, "reason", reason)
    reply = yield from context.call("release", ref=ref, reason=why, take=take, if_leg=if_leg)
    return reply.the_work


def catch(
    context: Context,
    ref: str | None = None,
    *,
    take: bool = False,
    reason: str | None = None,
    lease: Duration | None = None,
) -> Steps[Brief]:
    """Catches the named work; with no name, the oldest offer or else the only dropped work."""
    args: dict[str, Any] = {"lease_ms": lease_ms(lease), "default_lease": lease is None}
    if ref is not None:
        name = names.ref(ref)
        why = yield from context.optional_text("catch", name, "reason", reason)
        args |= {"ref": name, "take": take, "reason": why}
    return (yield from _start_leg(context, "catch", args))


def claim(
    context: Context,
    ref: str | None = None,
    *,
    label: str | None = None,
    lease: Duration | None = None,
) -> Steps[Brief]:
    """Takes work from the pool: the named work, or the next by priority and then age."""
    args = {
        "ref": None if ref is None else names.ref(ref),
        "label": label and names.label(label),
        "lease_ms": lease_ms(lease),
    }
    return (yield from _start_leg(context, "claim", args))


def _start_leg(context: Context, script: str, args: dict[str, Any]) -> Steps[Brief]:
    request = request_id()
    try:
        return Brief.of((yield from context.call(script, request=request, **args)))
    except Unreachable:
        call_off_later(context, request)
        raise
    except INTERRUPTS:
        yield from call_off(context, request)
        raise


def call_off_later(context: Context, request: str) -> None:
    """For a catch that may have run, or may yet, when the relay is out of reach."""
    # With no handshake behind it, the catch was never sent.
    if context.outbox and context.store.link.facts:
        with suppress(OSError):
            context.outbox.keep_undo(context.store, request)


def call_off(context: Context, request: str) -> Steps[bool]:
    """For a catch whose caller will never see its brief. It may or may not have run."""
    try:
        return (yield from context.store.ask("undo", undoes=request)).outcome.undone
    except Unreachable:
        call_off_later(context, request)
        return False


def undo_catch(context: Context, brief: Brief) -> Steps[bool]:
    """Puts the work back as it was, because the brief could not be delivered."""
    return not brief.again and (yield from call_off(context, brief.token))
