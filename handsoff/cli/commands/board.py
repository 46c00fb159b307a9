"""Commands that show how the work stands."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

from typer import Option

from handsoff.cli import live, output
from handsoff.cli.call import Call
from handsoff.cli.options import Phase, Ref
from handsoff.cli.registry import command
from handsoff.errors import UsageError

if TYPE_CHECKING:
    from handsoff.views.filters import Filter

# Thirty agents' work is shown whole even on a short screen.
_FEWEST_ROWS = 36


class _Boards:
    """One reading of some workspaces, filtered."""

    def __init__(
        self, call: Call, workspaces: Iterable[str], wanted: "Filter", closed: bool
    ) -> None:
        from handsoff.client.operations import github

        relay = call.relay
        self._me = {relay.handle, relay.identity.person}
        self._read = []
        for workspace in workspaces:
            board = relay.board(closed=closed, workspace=workspace)
            works = [work for work in board.works if wanted.keeps(work)]
            statuses = relay.driver.run(github.statuses(relay.context.within(workspace), works))
            self._read.append((board, works, statuses))
        self._read = [entry for entry in self._read if entry[1]] or self._read[:1]

    def as_json(self, limit: int | None) -> list[dict[str, object]]:
        from handsoff.views.board import need, ordered

        return [
            work.__dict__
            | {"workspace": board.workspace, "needs": need(work, self._me)}
            | {"github_status": statuses.get(work.github or "")}
            for board, works, statuses in self._read
            for work in ordered(works, self._me)[: limit or None]
        ]

    def text(self, limit: int | None, fold: bool, age: timedelta = timedelta()) -> str:
        from handsoff.views.board import text

        screen = output.screen()
        if limit is None and screen:
            limit = max(_FEWEST_ROWS, screen.lines - 5)
        return "\n\n".join(
            text(
                board.workspace,
                works,
                self._me,
                board.now + age,
                width=screen.columns if screen else None,
                limit=limit or None,
                fold=fold,
                github={anchor: status.summary for anchor, status in statuses.items()},
            )
            for board, works, statuses in self._read
        )

    def print(self, call: Call, limit: int | None, fold: bool) -> None:
        if call.as_json:
            output.say_json(self.as_json(limit))
        else:
            output.say(self.text(limit, fold), stress="!")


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
    is_live: Annotated[bool, Option("--live", help="Keep it on the screen, up to date.")] = False,
) -> None:
    """The board: what needs a person first, then the rest, the longest waiting first."""
    from handsoff.views.filters import Filter

    relay = call.relay
    me = {relay.handle, relay.identity.person}
    wanted = Filter.of(state or (), handle, label, phase, me if attention else None)
    fold = not state and limit != 0

    def read() -> _Boards:
        workspaces = relay.workspaces() if everywhere else [relay.workspace]
        return _Boards(call, workspaces, wanted, closed or "closed" in wanted.states)

    def drawing() -> live.Draw:
        boards = read()
        return lambda age: boards.text(limit, fold, age)

    if not is_live:
        read().print(call, limit, fold)
    elif call.as_json or not output.screen():
        raise UsageError(
            "A live board needs a terminal.",
            "--live was given with --json, or with the output piped",
            "follow the changes with `handsoff watch --json`",
        )
    else:
        live.show(relay, drawing)


@command("mine", "Read", "mine --as review-agent")
def mine(call: Call) -> None:
    """What your handle carries, has in its court, or dropped."""
    from handsoff.views.filters import Filter

    relay = call.relay
    _Boards(call, [relay.workspace], Filter(handle=relay.handle), False).print(call, None, False)


@command("show", "Read", "show BILL-52")
def show(call: Call, ref: Ref) -> None:
    """One work in full: its state, its leg, its baton's age."""
    from handsoff.views import work as view

    work = call.relay.show(ref)
    github = call.relay.github([work]).get(work.github or "")
    text = view.text(work, datetime.now(UTC), call.flags, github.summary if github else None)
    call.answer(text, dict(work) | {"github_status": github})


@command("handles", "Read", "handles")
def handles(call: Call) -> None:
    """Who is about: waiting now, carrying, last seen."""
    from handsoff.views import board as view

    everyone, board = call.relay.handles(), call.relay.board()
    carrying = view.carried(board.works)
    facts = [dict(one) | {"carrying": carrying.get(one.handle, [])} for one in everyone]
    call.answer(view.handles(everyone, board.works, board.now), facts)
