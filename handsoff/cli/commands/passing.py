"""Commands that offer work, catch it and wait for it."""

from typing import Annotated

from typer import Argument, Option

from handsoff.cli import inputs
from handsoff.cli.call import Call
from handsoff.cli.options import BatonFile, Lease, Ref
from handsoff.cli.registry import command
from handsoff.errors import HandsoffError, UsageError, WaitTimeout


@command("offer", "Pass", "offer BILL-52 --to review-agent")
def offer(
    call: Call,
    ref: Ref,
    to: Annotated[str, Option(metavar="H", help="The handle that should carry it next.")],
    file: BatonFile = None,
    expires: Annotated[
        str | None, Option(metavar="D", help="Withdraw the offer if it is not caught in this time.")
    ] = None,
) -> None:
    """Offer the work to a handle, and wake it."""
    from handsoff.views import receipts

    given = inputs.read_if_given(file)
    with call.keeping(ref, given and given.unsaved):
        passed = call.relay.offer(ref, to=to, baton=given.data if given else None, expires=expires)
    call.answer(
        receipts.passed("Offered", passed), dict(passed.work) | {"receiver": passed.receiver}
    )


@command("withdraw", "Pass", "withdraw BILL-52")
def withdraw(call: Call, ref: Ref) -> None:
    """Take back your offer."""
    from handsoff.views import receipts

    work = call.relay.withdraw(ref)
    call.answer(receipts.returned("Withdrew", work), work)


@command("decline", "Pass", 'decline BILL-52 --reason "no access to staging"', keeps=("reason",))
def decline(
    call: Call,
    ref: Ref,
    reason: Annotated[str, Option(metavar="R", help="Why; the giver is told.")],
) -> None:
    """Turn down an offer. It goes back to its giver, or drops if that leg is over."""
    from handsoff.views import receipts

    work = call.relay.decline(ref, reason)
    call.answer(receipts.returned("Declined", work), work)


@command("continue", "Pass", "continue BILL-52", keeps=("reason",))
def continue_(
    call: Call,
    ref: Annotated[
        str | None,
        Argument(metavar="[REF]", help="By default your oldest offer, else the only dropped work."),
    ] = None,
    take: Annotated[bool, Option("--take", help="Even from its carrier, who is told.")] = False,
    reason: Annotated[
        str | None, Option(metavar="R", help="Why you take it from another handle.")
    ] = None,
    lease: Lease = None,
) -> None:
    """Catch work and print its brief."""
    if take and ref is None:
        raise UsageError("Name the work to take.", "--take needs a REF", "see `handsoff status`")
    call.deliver(call.relay.catch(ref, take=take, reason=reason, lease=lease).brief)


@command("wait", "Pass", "wait --catch --timeout 10m")
def wait(
    call: Call,
    catch: Annotated[bool, Option("--catch", help="Catch it and print its brief.")] = False,
    drops: Annotated[bool, Option("--drops", help="Also wait for any dropped work.")] = False,
    ready: Annotated[bool, Option("--ready", help="Also wait for work in the pool.")] = False,
    label: Annotated[str | None, Option(metavar="L", help="Only pool work so labelled.")] = None,
    timeout: Annotated[str | None, Option(metavar="D", help="Give up, with exit 7.")] = None,
    lease: Lease = None,
) -> None:
    """Block until work is offered to you, or a note or a returned offer comes."""
    from handsoff.client.who import identity
    from handsoff.views import events, receipts

    relay = call.relay
    is_orphan = identity.agent_is_gone(relay.session)
    wake = relay.wait(
        timeout=timeout,
        drops=drops,
        ready=ready,
        label=label,
        catch=catch,
        lease=lease,
        consume=False,
        until=is_orphan,
    )
    if wake is None and is_orphan():
        raise HandsoffError(
            "The agent that this wait was for has gone, so it took nothing.",
            f"no process runs session {relay.session} any more",
            "to wait without that agent, set a HANDSOFF_SESSION of your own",
            code="agent_gone",
        )
    if wake is None:
        raise WaitTimeout(
            f"Nothing came for {relay.handle} in time.",
            f"waited {timeout} in workspace {relay.workspace}",
            "wait again",
        )
    told = [events.notice(notice.event, call.flags) for notice in wake.notices]
    notices = [notice.event.model_dump(mode="json", exclude_none=True) for notice in wake.notices]
    if wake.brief:
        call.deliver(
            wake.brief, "".join(f"{line}\n" for line in told), caught=True, notices=notices
        )
    elif wake.work:
        text = "\n".join([receipts.available(wake.work, call.flags), *told])
        call.answer(text, dict(wake.work) | {"caught": False, "notices": notices})
    else:
        call.answer(
            "\n".join(told), {"ref": notices[0]["ref"], "caught": False, "notices": notices}
        )
    relay.acknowledge(wake.notices)
