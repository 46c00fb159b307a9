"""Commands that run a program as the carrier of work."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.options import Ref
from handsoff.cli.registry import command
from handsoff.errors import NotCarrier, Unreachable, UsageError

if TYPE_CHECKING:
    from handsoff.agents.runner.supervision import Ending
    from handsoff.client.relay import AsyncRelay

Words = Annotated[list[str], Argument(metavar="-- CMD...", help="The program and its arguments.")]
Interactive = Annotated[
    bool,
    Option("--interactive", help="Leave the command its standard input, in place of the brief."),
]
ShortLease = Annotated[
    str | None,
    Option(metavar="D", help="How long the work is kept if renewals stop. By default 12s."),
]


def _lease(given: str | None) -> str:
    from handsoff.agents.runner.supervision import LEASE
    from handsoff.client.arguments.durations import to_ms

    to_ms("lease", lease := given or LEASE, least=1000)
    return lease


def _connect(call: Call, session: str) -> "AsyncRelay":
    from handsoff.client.relay import AsyncRelay
    from handsoff.views import receipts

    who = call.relay.identity._replace(session=session, terminal=None)
    return AsyncRelay(
        call.workspace, who=who, on_sent=lambda sent: output.warn(receipts.sent(sent))
    )


def _report(call: Call, ending: "Ending") -> None:
    """Standard output is the command's, so only JSON goes there."""
    from handsoff.views import runs

    if call.as_json:
        facts = {"ref": ending.ref, "exit_code": _status(ending.code), "taken": bool(ending.lost)}
        with suppress(OSError):
            output.say_json(dict(ending.work or {}) | facts)
    else:
        output.warn(runs.ended(ending.ref, ending.reason, ending.work, ending.lost))


def _status(code: int) -> int:
    return code if code >= 0 else 128 - code


@command("run", "Agents", "run BILL-52 -- claude -p")
def run(
    call: Call,
    ref: Ref,
    words: Words,
    take: Annotated[bool, Option("--take", help="Even from its carrier, who is told.")] = False,
    reason: Annotated[
        str | None, Option(metavar="R", help="Why you take it from another handle.")
    ] = None,
    lease: ShortLease = None,
    interactive: Interactive = False,
) -> int:
    """Catch the work for a command, which carries it for as long as it lives."""
    import asyncio

    from handsoff.agents.runner import run as running
    from handsoff.agents.runner.command import Command

    program, lease = Command.of(words, interactive=interactive), _lease(lease)
    session, is_own = running.session_for(call.relay, ref)
    relay = _connect(call, session)
    ending, stopped_by = asyncio.run(
        running.run(
            relay, ref, program, output.warn, take=take or is_own, reason=reason, lease=lease
        )
    )
    if ending and ending.lost:
        raise NotCarrier(
            f"{ending.ref} was taken from its command, which is no longer running.",
            ending.lost,
            f"see `handsoff log {ending.ref}{call.flags}`",
        )
    if ending and ending.outage:
        raise Unreachable(
            f"The relay stayed out of reach, so the paused command for {ending.ref} was killed.",
            ending.outage,
            "run `handsoff doctor`",
        )
    if ending:
        _report(call, ending)
    return 128 + stopped_by if stopped_by else _status(ending.code if ending else 0)


@command("loop", "Agents", "loop --as build-agent --drops -- claude -p")
def loop(
    call: Call,
    words: Words,
    drops: Annotated[bool, Option("--drops", help="Also take any dropped work.")] = False,
    ready: Annotated[bool, Option("--ready", help="Also take work from the pool.")] = False,
    label: Annotated[str | None, Option(metavar="L", help="Only pool work so labelled.")] = None,
    concurrency: Annotated[
        int, Option(metavar="N", min=1, max=100, help="How many commands run at once.")
    ] = 1,
    limit: Annotated[
        int | None, Option("--max", metavar="N", min=1, help="Stop after this many commands.")
    ] = None,
    backoff: Annotated[
        str, Option(metavar="D", help="The first pause after a failure. It doubles, up to 5m.")
    ] = "1s",
    lease: ShortLease = None,
    interactive: Interactive = False,
) -> None:
    """Run a command on each work that is offered to you. Ctrl-C lets running ones finish."""
    import asyncio

    from handsoff.agents.runner.command import Command
    from handsoff.agents.runner.loop import Backoff, Loop
    from handsoff.client.arguments.durations import to_ms

    program = Command.of(words, interactive=interactive)
    if program.keeps_terminal and concurrency > 1:
        raise UsageError(
            "Several interactive commands cannot share one terminal.",
            "--concurrency is over 1, and the command is interactive",
            "use a one-shot command, such as `claude -p` or `codex exec`",
        )
    looping = Loop(
        connect=lambda session: _connect(call, session),
        command=program,
        tell=output.warn,
        report=lambda ending: _report(call, ending),
        drops=drops,
        ready=ready,
        label=label,
        lease=_lease(lease),
        concurrency=concurrency,
        limit=limit,
        backoff=Backoff(to_ms("back-off", backoff) / 1000),
    )
    asyncio.run(looping.run())
