"""The command that hands work to a fresh agent."""

from typing import Annotated, Literal

from typer import Option

from handsoff.cli import inputs, output
from handsoff.cli.call import Call
from handsoff.cli.options import BatonFile, Ref
from handsoff.cli.registry import command

# Under the two minutes that Claude Code gives a shell command.
_TIMEOUT = "90s"


@command("pass", "Agents", "pass BILL-52 --baton baton.md")
def pass_(
    call: Call,
    ref: Ref,
    to: Annotated[
        str | None, Option(metavar="H", help="The successor's handle. By default your own.")
    ] = None,
    file: BatonFile = None,
    cli: Annotated[
        str | None, Option(metavar="C", help="claude, codex or gemini. By default the caller.")
    ] = None,
    flags: Annotated[
        str | None, Option(metavar="F", help="Its flags, in place of the caller's own.")
    ] = None,
    launch: Annotated[
        str | None, Option(metavar="CMD", help="A whole shell command, in place of those two.")
    ] = None,
    terminal: Annotated[
        Literal["tmux", "orca", "print"] | None,
        Option(help="Where to start it. By default the one that you are in, else print."),
    ] = None,
    timeout: Annotated[
        str | None, Option(metavar="D", help="How long to wait for its catch. By default 90s.")
    ] = None,
) -> None:
    """Save, start a fresh agent in a new terminal, and wait until it has caught the work."""
    from handsoff.agents.runner import environment
    from handsoff.agents.successor import handover
    from handsoff.agents.successor.launch import plan
    from handsoff.client.arguments import names
    from handsoff.client.arguments.durations import timeout_seconds
    from handsoff.views import successor as view

    given = inputs.read_if_given(file)
    # Whatever can be refused is refused before the work is offered.
    with call.keeping(ref, given and given.unsaved):
        relay, session = call.relay, environment.fresh_session("successor")
        seconds = timeout_seconds(timeout or _TIMEOUT) or 0
        kind = terminal or handover.kind_around()
        handle = relay.handle if to is None else names.handle(to)
        carrier = environment.carrier(names.ref(ref), handle, relay.workspace, session)
        successor = plan(carrier, cli=cli, flags=flags, launch=launch, check=kind != "print")
        place = handover.terminal_for(kind, successor)
        passed = relay.offer(ref, to=handle, baton=given.data if given else None, reserve=session)

    say = (lambda text: None) if call.as_json else output.say
    say(view.offered(passed, saved=given is not None))
    work, line = passed.work, None if place else successor.by_hand()
    waiting = handover.Handover(relay, work, successor, call.flags)
    # An agent sees a command's output when it ends, so by default a printed line is not waited for.
    waits = bool(place or timeout)
    if line:
        (output.warn if call.as_json and waits else say)(view.by_hand(line))
    if waits:
        try:
            work = waiting.start(place, seconds) if place else waiting.wait(None, seconds)
        except handover.NotCaught as error:
            if error.screen and call.as_json:
                error.detail += f"\n{view.screen(error.screen)}"
            elif error.screen:
                output.warn(view.screen(error.screen))
            raise
        say(view.caught(work, handle, place.place if place else None))
    facts = {"caught": waits, "successor": session, "terminal": kind, "command": line}
    call.answer(view.stop(work.ref), dict(work) | facts | {"stop": view.stop(work.ref)})
