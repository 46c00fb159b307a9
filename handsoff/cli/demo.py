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
) -> int:
    """Relay one piece of work between real processes, in a throw-away home. One of them dies."""
    from handsoff.demo import story
    from handsoff.demo.home import throw_away_home

    with throw_away_home():
        if ui:
            from handsoff.demo import busy

            return busy.run(port, not no_open)
        times = story.run(output.warn if call.as_json else output.say)
    call.answer("\nThe demo's relay is stopped and its home deleted.", times)
    return 0
