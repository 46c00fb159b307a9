"""Commands that say who you are and where."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument

from handsoff.cli.call import Call
from handsoff.cli.registry import command
from handsoff.errors import Unreachable


@command("whoami", "Read", "whoami build-agent")
def whoami(
    call: Call,
    name: Annotated[
        str | None,
        Argument(metavar="[NAME]", help="Go by this handle in this session from now on."),
    ] = None,
) -> None:
    """Your handle, session and workspace, and what this session holds."""
    from handsoff.client import settings
    from handsoff.client.who import identity

    if name is not None:
        identity.choose_handle(identity.resolve(settings.load(), call.handle, None).session, name)
    relay = call.relay
    who, holds = relay.identity, None
    with suppress(Unreachable):
        holds = {w.ref: w.carrier for w in relay.status() if w.carrier and w.session == who.session}
    refs = [ref + f" (as {by})" * (by != who.handle) for ref, by in (holds or {}).items()]
    held = "unknown; the relay is out of reach" if holds is None else ", ".join(refs) or "nothing"
    lines = [
        who.handle,
        f"Handle from: {who.source}",
        f"Session: {who.session}",
        f"Workspace: {relay.workspace}",
        f"Server: {relay.server}",
        f"Holds: {held}",
    ]
    if name is not None and who.source != "whoami":
        lines.append(f"Warning: {who.source} outranks the name you chose.")
    elif name is not None:
        lines += [
            f"{ref} stays yours as {by}: a command on it needs `--as {by}`."
            for ref, by in (holds or {}).items()
            if by != who.handle
        ]
    facts = {"handle": who.handle, "source": who.source, "session": who.session}
    place = {"workspace": relay.workspace, "server": relay.server}
    call.answer("\n".join(lines), facts | place | {"holds": None if holds is None else list(holds)})


@command("init", "Operate", "init -w billing")
def init(
    call: Call,
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="As -w. By default, the name in use here.")
    ] = None,
) -> None:
    """Name this repository's workspace in .handsoff.toml, for every clone and worktree."""
    from handsoff.client import workspace

    before = workspace.of_folder(Path.cwd()).name
    chosen = workspace.resolve(name or call.workspace).name
    if chosen == "default" and not (name or call.workspace):
        chosen = workspace.derived_name(Path.cwd())
    file = workspace.write_file(Path.cwd(), chosen)
    lines = [f"Workspace {chosen} is named in {file}", "Commit it, so that other clones agree."]
    if before != chosen:
        lines.append(f"Any work opened here until now stays in workspace {before}.")
    call.answer("\n".join(lines), {"workspace": chosen, "file": str(file)})
