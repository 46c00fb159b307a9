"""The command that follows the event stream."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.registry import command

if TYPE_CHECKING:
    from handsoff.client.operations.watching import StreamNews

_NEWS = {
    "watching": "Watching from {}.",
    "lost": "Lost the connection ({}); trying again.",
    "regained": "Connected again; going on from {}.",
    "trimmed": "The stream was trimmed: {}. `handsoff log REF` has each work's whole history.",
}


def _tell(news: "StreamNews") -> None:
    output.warn(_NEWS[news.kind].format(news.detail))


@command("watch", "Read", "watch --act offer,drop")
def watch(
    call: Call,
    since: Annotated[
        str | None, Option(metavar="ID", help="Go on after this event; 0 for all that is kept.")
    ] = None,
    work: Annotated[list[str] | None, Option(metavar="REF", help="Only this work.")] = None,
    handle: Annotated[
        list[str] | None, Option(metavar="H", help="Only acts by, to or from this handle.")
    ] = None,
    act: Annotated[list[str] | None, Option(metavar="A", help="Only these acts.")] = None,
) -> None:
    """Print a line for each event as it happens."""
    from handsoff.views import events

    for event in call.relay.watch(
        since, refs=work or (), handles=handle or (), acts=act or (), on_news=_tell
    ):
        if call.as_json:
            output.say_json(event.model_dump(exclude_none=True))
        else:
            output.say(f"{event.id} {events.line(event, with_ref=True)}")
