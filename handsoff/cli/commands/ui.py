"""The command that serves the web dashboard."""

from typing import Annotated

from typer import Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.registry import command


@command("ui", "Read", "ui --port 8080 --no-open")
def ui(
    call: Call,
    port: Annotated[
        int | None,
        Option(
            metavar="N", min=0, max=65535, help="By default 7433, or a free one if it is taken."
        ),
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name that it is reached by, beside localhost."),
    ] = None,
) -> None:
    """The live board, timeline and batons in a browser, and Prometheus metrics."""
    from handsoff.client import settings, workspace
    from handsoff.client.arguments import names
    from handsoff.client.who import identity
    from handsoff.web import server

    who = identity.resolve(settings.load(), call.handle, "dashboard")
    # Whoever started the dashboard, it is a person who clicks.
    if who.source not in ("--as", "HANDSOFF_AS"):
        who = who._replace(handle=who.person)

    def announce(url: str) -> None:
        call.answer(url, {"url": url})
        token = "" if "token=" in url else f" Its token is that in {server.TOKEN_VARIABLE}."
        output.warn(f"The dashboard acts as {who.handle}.{token} Ctrl-C stops it.")

    server.serve(
        workspace.resolve(call.workspace).name,
        who,
        announce=announce,
        host=host,
        port=port,
        allow_hosts=names.several(allow_host or ()),
        open_browser=not no_open,
    )
