"""The command that starts, stops and reports on the embedded relay."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument

from handsoff.cli.call import Call
from handsoff.cli.registry import command
from handsoff.errors import UsageError

Action = Annotated[
    Literal["start", "stop", "status", "repair"],
    Argument(
        help="start, stop or status. Or repair, in a stopped team server's folder, to cut off a "
        "write that a crash left unfinished."
    ),
]


def _repair(call: Call) -> None:
    from handsoff.local.repair import cut_torn_tail

    if not Path("appendonlydir").is_dir():
        raise UsageError(
            "This is not a server's folder.",
            "there is no appendonlydir here",
            "run it in the stopped server's `dir`; the embedded relay repairs itself",
        )
    aside = cut_torn_tail(Path.cwd())
    said = f"An unfinished write was moved to {aside}." if aside else "No unfinished write to cut."
    call.answer(said, {"moved_to": aside})


@command("server", "Operate", "server status")
def server(call: Call, action: Action) -> None:
    """Start, stop or look at the embedded relay. Any command starts it; stopping keeps its data."""
    from handsoff.client import settings
    from handsoff.local import paths
    from handsoff.local import server as embedded

    if action == "repair":
        return _repair(call)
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
    return call.answer("\n".join(lines), now._asdict())


def _process(pid: int | None) -> str:
    return f"pid {pid}" if pid else "no process in sight"
