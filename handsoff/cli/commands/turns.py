"""Commands for the pool, for taking turns, and for finishing."""

from typing import Annotated, Literal

from typer import Argument, Option

from handsoff.cli.call import Call
from handsoff.cli.options import FirstPhase, Lease, Phase, Ref
from handsoff.cli.registry import command
from handsoff.errors import UsageError

Reason = Annotated[str | None, Option(metavar="R", help="Why; it stays in the history.")]
Evidence = Annotated[
    str | None, Option(metavar="T", help="How you know, if the baton's Evidence does not say.")
]
Take = Annotated[bool, Option("--take", help="Even if someone else has it. They are told.")]


@command("claim", "Turns and pool", "claim --label backend")
def claim(
    call: Call,
    ref: Annotated[
        str | None, Argument(metavar="[REF]", help="By default the next, by priority and then age.")
    ] = None,
    label: Annotated[str | None, Option(metavar="L", help="Only work so labelled.")] = None,
    lease: Lease = None,
) -> None:
    """Take work from the pool and print its brief. Never steals."""
    call.deliver(call.relay.claim(ref, label=label, lease=lease).brief)


@command(
    "release",
    "Turns and pool",
    'release BILL-52 --reason "needs a database expert"',
    keeps=("evidence", "reason"),
)
def release(
    call: Call,
    ref: Ref,
    finished: Annotated[bool, Option("--done", help="Close it as done instead.")] = False,
    reason: Reason = None,
    evidence: Evidence = None,
    take: Take = False,
) -> None:
    """Give your work back to the pool."""
    from handsoff.views import receipts

    if finished:
        _finish(call, ref, evidence, reason)
    elif evidence:
        raise UsageError("Evidence goes with --done.", "--evidence without --done", "add --done")
    else:
        work = call.relay.release(ref, reason, take=take)
        call.answer(receipts.released(work), work)


@command(
    "flip",
    "Turns and pool",
    'flip PR-490 review-agent "tests pass; please review"',
    keeps=("reason",),
)
def flip(
    call: Call,
    ref: Ref,
    to: Annotated[str, Argument(metavar="TO", help="Whose turn it is now.")],
    reason: Annotated[str, Argument(metavar="REASON", help="Your message to them.")],
    phase: Phase = None,
    take: Take = False,
) -> None:
    """Put the work in a handle's court and end your leg. Needs no baton."""
    from handsoff.views import receipts

    passed = call.relay.flip(ref, to, reason, phase=phase, take=take)
    call.answer(
        receipts.passed("Flipped", passed), dict(passed.work) | {"receiver": passed.receiver}
    )


def _finish(call: Call, ref: str, evidence: str | None, reason: str | None = None) -> None:
    from handsoff.views import receipts

    closed = call.relay.done(ref, evidence, reason=reason)
    call.answer(
        receipts.closed(closed),
        dict(closed.work) | {"done_when": closed.done_when, "freed": closed.freed},
    )
    call.tell_notices(closed.work.ref, last_chance=True)


@command(
    "done",
    "Turns and pool",
    'done BILL-52 --evidence "the folder holds twelve files"',
    keeps=("evidence",),
)
def done(call: Call, ref: Ref, evidence: Evidence = None) -> None:
    """Close your work as done. Needs evidence, in the baton or here."""
    _finish(call, ref, evidence)


@command("close", "Turns and pool", "close PR-490 --status merged", keeps=("reason",))
def close(
    call: Call,
    ref: Ref,
    status: Annotated[
        Literal["merged", "cancelled"], Option(metavar="S", help="merged or cancelled.")
    ],
    reason: Reason = None,
    take: Take = False,
) -> None:
    """Close work as merged or cancelled."""
    from handsoff.views import receipts

    closed = call.relay.close(ref, status, reason=reason, take=take)
    call.answer(receipts.closed(closed), dict(closed.work) | {"freed": closed.freed})


@command("reopen", "Turns and pool", "reopen PR-490 --phase in-progress", keeps=("reason",))
def reopen(
    call: Call,
    ref: Ref,
    reason: Reason = None,
    phase: FirstPhase = None,
    ready: Annotated[bool, Option("--ready", help="Put it in the pool.")] = False,
    turn: Annotated[str | None, Option(metavar="H", help="Whose turn it is.")] = None,
    lease: Lease = None,
) -> None:
    """Open closed work again and carry it, or pass it straight on."""
    from handsoff.views import receipts

    leg = call.relay.reopen(ref, reason=reason, phase=phase, ready=ready, turn=turn, lease=lease)
    call.answer(receipts.reopened(leg.brief), leg.work)
