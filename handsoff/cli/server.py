"""The command that starts, stops and reports on the embedded relay."""

from typing import Annotated, Literal

from typer import Argument

from handsoff.cli.call import Call
from handsoff.cli.registry import command
from handsoff.errors import UsageError

Action = Annotated[Literal["start", "stop", "status"], Argument(help="What to do.")]


@command("server", "Operate", "server status")
def server(call: Call, action: Action) -> None:
    """Start, stop or look at the embedded relay. Any command starts it; stopping keeps its data."""
    from handsoff.client import settings
    from handsoff.local import paths
    from handsoff.local import server as embedded

    home = paths.home()
    # Stopping is the fix for other errors, so it must work whatever the settings hold.
    elsewhere = action != "stop" and settings.load().url is not None
    was_running = embedded.is_running(home)
    if action == "stop":
        embedded.stop(home)
    elif action == "start" and elsewhere:
        raise UsageError(
            "Commands here use your own server, so the embedded relay was not started.",
            f"HANDSOFF_URL or {paths.config_file()} names a server",
            "start that server, or remove the setting to use the embedded relay",
        )
    elif action == "start":
        embedded.ensure(home)

    now = embedded.status(home)
    if now.running:
        lines = [
            "The embedded relay is running.",
            f"server  {_process(now.pid)}",
            f"worker  {_process(now.worker_pid)}",
            f"url     {now.url}",
            f"home    {home}",
        ]
    elif was_running:
        lines = [f"The embedded relay is stopped. Its data stays in {home}."]
    else:
        lines = ["The embedded relay is not running."]
    if elsewhere:
        lines.append("Commands here do not use it: your settings name another server.")
    call.answer("\n".join(lines), now._asdict())


def _process(pid: int | None) -> str:
    return f"pid {pid}" if pid else "no process in sight"
