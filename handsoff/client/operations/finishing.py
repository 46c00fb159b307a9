"""Close work, and open it again."""

from typing import Any, Literal

from handsoff.baton import Baton
from handsoff.client.arguments import choices, names
from handsoff.client.arguments.durations import Duration, lease_ms
from handsoff.client.context import Context
from handsoff.client.results import Brief, Closed
from handsoff.store.records import Phase
from handsoff.store.steps import Steps


def _close(context: Context, **args: Any) -> Steps[Closed]:
    reply = yield from context.call("close", **args)
    baton = reply.revision.baton if reply.revision else Baton()
    return Closed(
        work=reply.the_work,
        done_when=baton.done_when,
        evidence=reply.the_work.evidence or baton.evidence,
        freed=reply.outcome.freed,
    )


def done(
    context: Context, ref: str, evidence: str | None = None, *, reason: str | None = None
) -> Steps[Closed]:
    """Closes the work as done. Needs evidence, in the baton or here."""
    ref = names.ref(ref)
    proof = yield from context.optional_text("done", ref, "evidence", evidence)
    if proof and not Baton(evidence=proof).has_evidence():
        proof = None
    why = yield from context.optional_text("done", ref, "reason", reason)
    return (
        yield from _close(context, act="done", ref=ref, status="done", evidence=proof, reason=why)
    )


def close(
    context: Context,
    ref: str,
    status: Literal["merged", "cancelled"],
    *,
    reason: str | None = None,
    take: bool = False,
    if_leg: int | None = None,
) -> Steps[Closed]:
    """Closes the work as merged or cancelled. If someone else has it, only with `take`."""
    ref, if_leg = names.ref(ref), choices.number("leg", if_leg)
    choices.one_of("status", status, ("merged", "cancelled"))
    why = yield from context.optional_text("close", ref, "reason", reason)
    return (
        yield from _close(context, ref=ref, status=status, reason=why, take=take, if_leg=if_leg)
    )


def reopen(
    context: Context,
    ref: str,
    *,
    reason: str | None = None,
    phase: Phase | None = None,
    ready: bool = False,
    turn: str | None = None,
    lease: Duration | None = None,
) -> Steps[Brief]:
    """Opens closed work again and carries it; or passes it to the pool, or as a turn."""
    ref = names.ref(ref)
    args = choices.placement(ready=ready, turn=turn) | {"phase": choices.phase(phase)}
    why = yield from context.optional_text("reopen", ref, "reason", reason)
    reply = yield from context.call("reopen", ref=ref, reason=why, lease_ms=lease_ms(lease), **args)
    return Brief.of(reply)
