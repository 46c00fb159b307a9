"""Commands that show how the work stands."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from typer import Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.registry import Phase, Ref, command

if TYPE_CHECKING:
    from handsoff.client.results import Board
    from handsoff.store.records import Work

# Thirty agents' work is shown whole even on a short screen.
_FEWEST_ROWS = 36


def _print(
    call: Call, boards: list[tuple["Board", list["Work"]]], limit: int | None, fold: bool
) -> None:
    from handsoff.views import board as view

    me = {call.relay.handle, call.relay.identity.person}
    if call.as_json:
        return output.say_json(
            [
                work.__dict__ | {"workspace": board.workspace, "needs": view.need(work, me)}
                for board, works in boards
                for work in view.ordered(works, me)[: limit or None]
            ]
        )
    screen = output.screen()
    if limit is None and screen:
        limit = max(_FEWEST_ROWS, screen.lines - 5)
    width = screen.columns if screen else None
    texts = [
        view.text(
            board.workspace, works, me, board.now, width=width, limit=limit or None, fold=fold
        )
        for board, works in boards
    ]
    return output.say("\n\n".join(texts))


@command("status", "Read", "status --state dropped")
def status(
    call: Call,
    everywhere: Annotated[bool, Option("--all", help="Every workspace.")] = False,
    state: Annotated[
        list[str] | None, Option(metavar="S", help="Only held, offered, ready, dropped or closed.")
    ] = None,
    handle: Annotated[str | None, Option(metavar="H", help="Only what this handle has.")] = None,
    label: Annotated[str | None, Option(metavar="L", help="Only work so labelled.")] = None,
    phase: Phase = None,
    attention: Annotated[bool, Option("--attention", help="Only what needs a person.")] = False,
    closed: Annotated[bool, Option("--closed", help="Closed work too.")] = False,
    limit: Annotated[
        int | None, Option(metavar="N", min=0, help="Rows; 0 for all. On a terminal, a screenful.")
    ] = None,
) -> None:
    """The board: what needs a person first, then the rest, the longest waiting first."""
    from handsoff.views.filters import Filter

    relay = call.relay
    me = {relay.handle, relay.identity.person}
    wanted = Filter.of(state or (), handle, label, phase, me if attention else None)
    boards = [
        relay.board(closed=closed or "closed" in wanted.states, workspace=workspace)
        for workspace in (relay.workspaces() if everywhere else [relay.workspace])
    ]
    shown = [(board, [work for work in board.works if wanted.keeps(work)]) for board in boards]
    shown = [entry for entry in shown if entry[1]] or shown[:1]
    _print(call, shown, limit, fold=not state and limit != 0)


@command("mine", "Read", "mine --as review-agent")
def mine(call: Call) -> None:
    """What your handle carries, has in its court, or dropped."""
    from handsoff.views.filters import Filter

    board, wanted = call.relay.board(), Filter(handle=call.relay.handle)
    works = [work for work in board.works if wanted.keeps(work)]
    if not works and not call.as_json:
        return output.say(f"{call.relay.handle} has nothing in workspace {board.workspace}.")
    return _print(call, [(board, works)], None, fold=False)


@command("show", "Read", "show BILL-52")
def show(call: Call, ref: Ref) -> None:
    """One work in full: its state, its leg, its baton's age."""
    from handsoff.views import work as view

    work = call.relay.show(ref)
    call.answer(view.text(work, datetime.now(UTC), call.flags), work)


@command("handles", "Read", "handles")
def handles(call: Call) -> None:
    """Who is about: waiting now, carrying, last seen."""
    from handsoff.views import board as view

    everyone, board = call.relay.handles(), call.relay.board()
    carrying = view.carried(board.works)
    facts = [dict(one) | {"carrying": carrying.get(one.handle, [])} for one in everyone]
    call.answer(view.handles(everyone, board.works, board.now), facts)
