"""Commands that say something of a work without moving it."""

from typing import Annotated

from typer import Argument, Option

from handsoff.cli.call import Call
from handsoff.cli.options import Phase, Ref
from handsoff.cli.registry import command


@command(
    "rename",
    "Turns and pool",
    'rename BILL-52 --title "Export the 2025 invoices"',
    keeps=("title",),
)
def rename(
    call: Call, ref: Ref, title: Annotated[str, Option(metavar="T", help="The new title.")]
) -> None:
    """Give the work a new title."""
    work = call.relay.rename(ref, title)
    call.answer(f"Renamed {work.ref}: {work.title}", work)


@command("anchor", "Turns and pool", "anchor BILL-52 --github pr/490")
def anchor(
    call: Call,
    ref: Ref,
    github: Annotated[str, Option(metavar="A", help="pr/N, project/N or a GitHub URL.")],
) -> None:
    """Tie the work to a GitHub pull request or project, whose status the board then shows."""
    work = call.relay.anchor(ref, github)
    call.answer(f"Anchored {work.ref} to {work.github}", work)


@command("amend", "Turns and pool", "amend PR-490 --add-participant security-agent")
def amend(
    call: Call,
    ref: Ref,
    priority: Annotated[int | None, Option(metavar="N", help="The higher goes first.")] = None,
    phase: Phase = None,
    add_label: Annotated[list[str] | None, Option(metavar="L", help="Add a label.")] = None,
    remove_label: Annotated[list[str] | None, Option(metavar="L", help="Remove one.")] = None,
    add_participant: Annotated[
        list[str] | None, Option(metavar="H", help="Add a participant.")
    ] = None,
    remove_participant: Annotated[list[str] | None, Option(metavar="H", help="Remove one.")] = None,
    after: Annotated[list[str] | None, Option(metavar="REF", help="Wait for that work.")] = None,
    not_after: Annotated[
        list[str] | None, Option(metavar="REF", help="Stop waiting for that work.")
    ] = None,
) -> None:
    """Change the work's priority, phase, labels, participants or prerequisites."""
    work = call.relay.amend(
        ref,
        priority=priority,
        phase=phase,
        add_labels=add_label or (),
        remove_labels=remove_label or (),
        add_participants=add_participant or (),
        remove_participants=remove_participant or (),
        after=after or (),
        not_after=not_after or (),
    )
    call.answer(f"Amended {work.ref}", work)


@command(
    "note", "Turns and pool", 'note PR-490 "approved; two nits are in the thread"', keeps=("text",)
)
def note(
    call: Call,
    ref: Ref,
    text: Annotated[str, Argument(metavar="TEXT", help="A verdict or a discovery.")],
    to: Annotated[str | None, Option(metavar="H", help="To this handle instead.")] = None,
    everyone: Annotated[bool, Option("--all", help="To every handle of the workspace.")] = False,
) -> None:
    """Send a note to whoever has the work, without moving the turn."""
    from handsoff.views import receipts

    noted = call.relay.note(ref, text, to=to, all=everyone)
    facts = {"ref": noted.work.ref, "told": noted.told, "receiver": noted.receiver}
    call.answer(receipts.noted(noted), facts)
