"""Commands that connect coding agents: setup, the hook and the MCP server."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from handsoff.cli.call import Call
from handsoff.cli.registry import command

_CLIENT = "claude, codex or gemini."


@command("setup", "Agents", "setup claude")
def setup(
    call: Call,
    client: Annotated[str, Argument(metavar="CLIENT", help=_CLIENT)],
    user: Annotated[bool, Option("--user", help="For all your projects, not this one.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would change.")] = False,
    remove: Annotated[bool, Option("--remove", help="Take out what setup put in.")] = False,
) -> None:
    """Install the hooks, the MCP server and a skill in an agent client's settings."""
    from handsoff.agents.setup import apply, installation, plan, report

    wanted = installation(client.lower(), None if user else Path.cwd())
    changes = plan(wanted, remove=remove)
    if not dry_run:
        apply(changes)
    how = {"remove": remove, "dry_run": dry_run}
    call.answer(report.text(wanted, changes, **how), report.as_json(wanted, changes, **how))


# To a client, the exit code of a usage error means "block the agent", so nothing is one here.
@command(
    "hook", "Agents", "hook claude < event.json", ignore_unknown_options=True, allow_extra_args=True
)
def hook(
    call: Call,
    client: Annotated[str, Argument(metavar="CLIENT", help=_CLIENT, show_default=False)] = "",
    wake: Annotated[
        bool, Option("--wake", help="Wait for an offer, then exit 2 to wake Claude Code.")
    ] = False,
) -> int:
    """Handle an agent client's event, read from standard input. `setup` installs this."""
    from handsoff.agents.hooks import entry

    return entry.run(client, wake=wake, handle=call.handle, workspace=call.workspace)


@command("mcp", "Agents", "mcp")
def mcp(
    call: Call,
    client: Annotated[
        str | None, Option(metavar="C", help=f"Which client starts it: {_CLIENT}")
    ] = None,
) -> None:
    """Serve an agent's MCP tools on standard input and output, and keep its leases."""
    from handsoff.agents.mcp.entry import serve

    serve(client, call.handle, call.workspace)
