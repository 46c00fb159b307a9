"""Commands that open work, keep it and give it up."""

from typing import Annotated

from typer import Option

from handsoff.cli import inputs
from handsoff.cli.call import Call
from handsoff.cli.options import BatonFile, FirstPhase, Lease, Ref
from handsoff.cli.registry import command


@command("open", "Carry", 'open BILL-52 --title "Export the invoices" --baton baton.md')
def open_(
    call: Call,
    ref: Ref,
    title: Annotated[str, Option(metavar="T", help="What the work is, in a line.")],
    file: BatonFile = None,
    lease: Lease = None,
    ready: Annotated[bool, Option("--ready", help="Put it in the pool.")] = False,
    to: Annotated[str | None, Option(metavar="H", help="Offer it to this handle.")] = None,
    turn: Annotated[str | None, Option(metavar="H", help="Whose turn it is first.")] = None,
    participants: Annotated[
        list[str] | None, Option(metavar="H,H", help="The handles that it may be flipped to.")
    ] = None,
    phase: FirstPhase = None,
    priority: Annotated[int, Option(metavar="N", help="In the pool, the higher goes first.")] = 0,
    label: Annotated[list[str] | None, Option(metavar="L", help="For `claim --label`.")] = None,
    after: Annotated[
        list[str] | None, Option(metavar="REF", help="Put it in the pool once that work is done.")
    ] = None,
    github: Annotated[
        str | None, Option(metavar="A", help="pr/N, project/N or a GitHub URL.")
    ] = None,
) -> None:
    """Open new work and carry it, or pass it straight on."""
    from handsoff.views import receipts

    given = inputs.read_if_given(file)
    with call.keeping(ref, given and given.unsaved):
        leg = call.relay.open(
            ref,
            title=title,
            baton=given.data if given else None,
            lease=lease,
            ready=ready,
            to=to,
            turn=turn,
            participants=participants or (),
            phase=phase,
            priority=priority,
            labels=label or (),
            after=after or (),
            github=github,
        )
    call.answer(receipts.opened(leg.brief), dict(leg.work) | {"receiver": leg.brief.receiver})


@command("renew", "Carry", "renew BILL-52 --lease 2h")
def renew(
    call: Call,
    ref: Ref,
    lease: Annotated[str | None, Option(metavar="D", help="A new length: 90s, 45m, 2h.")] = None,
) -> None:
    """Renew your lease, for its own length or for a new one."""
    from handsoff.views import receipts

    work = call.relay.renew(ref, lease=lease)
    call.answer(f"Renewed {work.ref}\n{receipts.lease(work)}", work)


@command("end", "Carry", 'end BILL-52 --reason "out of time"', keeps=("reason",))
def end(
    call: Call,
    ref: Ref,
    reason: Annotated[
        str | None, Option(metavar="R", help="Why; the next carrier sees it.")
    ] = None,
) -> None:
    """End your leg. Unless an offer is open, the work drops."""
    from handsoff.views import receipts

    work = call.relay.end(ref, reason or "clean")
    call.answer(receipts.ended(work), work)
