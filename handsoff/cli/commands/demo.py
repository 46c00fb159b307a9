"""The command that shows a relay at work."""

from typing import Annotated

from typer import Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.registry import command


@command("demo", "Operate", "demo")
def demo(
    call: Call,
    ui: Annotated[bool, Option("--ui", help="Show a busy workspace in the dashboard.")] = False,
    port: Annotated[int | None, Option(metavar="N", min=0, max=65535, help="With --ui.")] = None,
    no_open: Annotated[bool, Option("--no-open", help="With --ui: only print the URL.")] = False,
) -> None:
    """Relay one piece of work between real processes, in a throw-away home. One of them dies."""
    if ui:
        _show_the_dashboard(call, port, not no_open)
    else:
        _tell_the_story(call)


def _tell_the_story(call: Call) -> None:
    from handsoff.demo.home import throw_away_home
    from handsoff.demo.story.run import run

    with throw_away_home():
        times = run(output.warn if call.as_json else output.say)
    call.answer("\nThe demo's relay is stopped and its home deleted.", times)


def _show_the_dashboard(call: Call, port: int | None, open_browser: bool) -> None:
    from handsoff.demo.busy.run import run
    from handsoff.demo.home import throw_away_home

    def announce(url: str) -> None:
        call.answer(url, {"url": url})
        output.warn("Thirty handles are at work there. Ctrl-C stops them and deletes it all.")

    output.warn("Playing the last hour of a busy workspace…")
    with throw_away_home():
        run(announce, port, open_browser)
