"""The command that prints or applies a team server's users."""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.cli.registry import command
from handsoff.errors import UsageError

if TYPE_CHECKING:
    from handsoff.store.users import User

# The server keeps a password as a plain SHA-256, which a short one would not survive.
_SHORTEST_PASSWORD = 16


@command("acl", "Operate", "acl read-write read-only -w billing --apply")
def acl(
    call: Call,
    roles: Annotated[
        list[str] | None,
        Argument(
            metavar="[ROLE]...",
            help="read-write, read-only, worker or admin. By default the first two.",
        ),
    ] = None,
    apply: Annotated[
        bool, Option("--apply", help="Set them on the server, whose URL must be an admin's.")
    ] = False,
) -> None:
    """Print or apply a team server's least-privilege users for a workspace.

    Passwords come from `HANDSOFF_RW_PASSWORD`, `HANDSOFF_RO_PASSWORD`, `HANDSOFF_WORKER_PASSWORD`
    and `HANDSOFF_ADMIN_PASSWORD`. Only their hashes are printed or sent.
    """
    from handsoff.client import workspace
    from handsoff.store import users

    name = workspace.resolve(call.workspace).name
    wanted = [_user(role, name) for role in dict.fromkeys(roles or ["read-write", "read-only"])]
    if apply:
        return _apply(call, wanted)
    listed = [{"user": one.name, "role": one.role, "rule": one.line} for one in wanted]
    call.answer("\n".join(one.line for one in wanted), listed)
    for one in wanted:
        if not one.password_hash:
            variable = users.PASSWORD_VARIABLES[one.role]
            output.warn(f"{variable} is not set, so nobody could log in as {one.name}.")
    return None


def _user(role: str, workspace: str) -> "User":
    from handsoff.store import users

    if role not in users.PASSWORD_VARIABLES:
        roles = ", ".join(users.PASSWORD_VARIABLES)
        raise UsageError("There is no such role.", f"the roles are {roles}", "choose from those")
    variable = users.PASSWORD_VARIABLES[role]
    password = os.environ.get(variable, "")
    if 0 < len(password) < _SHORTEST_PASSWORD:
        raise UsageError(
            "That password is too short.",
            f"{variable} has fewer than {_SHORTEST_PASSWORD} characters",
            "make one with `openssl rand -hex 24`",
        )
    return users.user(role, workspace, os.fsencode(password))


def _apply(call: Call, wanted: list["User"]) -> None:
    from handsoff.client import settings
    from handsoff.store import users

    if settings.load().url is None:
        raise UsageError(
            "The embedded relay has no users.",
            "only you can reach its socket",
            "set HANDSOFF_URL to the team server, as its admin",
        )
    relay = call.relay
    applied = relay.perform(lambda context: users.apply(context.store.link, wanted))
    servers = {str(one.node or relay.server): one.warnings for one in applied}
    names = [one.name for one in wanted]
    warnings = [f"{server}: {text}" for server, texts in servers.items() for text in texts]
    call.answer(
        f"Set {', '.join(names)} on {', '.join(servers)}.",
        {"users": names, "servers": list(servers), "warnings": warnings},
    )
    for warning in () if call.as_json else warnings:
        output.warn(warning)
