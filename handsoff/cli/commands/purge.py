"""The command that removes a work for good."""

import sys
from contextlib import suppress
from typing import Annotated

from typer import Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.options import Ref
from handsoff.cli.registry import command
from handsoff.errors import HandsoffError, NotFound, UsageError


def _confirm(call: Call, ref: str) -> None:

    if not (sys.stdin and sys.stdin.isatty()):
        raise UsageError(
            "A purge cannot be undone, so it must be confirmed.",
            "standard input is not a terminal, and --yes was not given",
            f"if you are sure, run `handsoff purge {ref} --yes{call.flags}`",
        )
    # With no such work, an earlier purge may still have something to finish.
    with suppress(NotFound):
        work = call.relay.show(ref)
        output.warn(f"{work.ref} ({work.title}) is at r{work.rev} and is {work.standing()}.")
    output.warn(f"Remove {ref} and all its text from {call.relay.workspace} for good? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise HandsoffError(
            "Nothing was purged.", "the answer was not yes", "answer y to purge", code="declined"
        )


@command("purge", "Operate", "purge BILL-52")
def purge(
    call: Call,
    ref: Ref,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
) -> int:
    """Remove a work and all its text for good, from the server's files and our backups too.

    Exits 1 if some of the text remains where this user cannot reach, and says where.
    """
    from handsoff.client.arguments import names
    from handsoff.client.upkeep import purge as operation
    from handsoff.views import upkeep

    if not yes:
        _confirm(call, names.ref(ref))
    result = call.relay.perform(operation.purge, ref)
    call.answer(upkeep.purged(result), result)
    return 1 if result.remains else 0
