"""Whether each client on this machine is set up, for `doctor`."""

import shutil
from pathlib import Path
from typing import NamedTuple

from handsoff.agents import CLIENTS
from handsoff.agents.setup import entries
from handsoff.agents.setup.clients import Installation, installation
from handsoff.agents.setup.documents import Document
from handsoff.errors import HandsoffError

_UNUSED = "on PATH, but not set up"


class Finding(NamedTuple):
    client: str
    ok: bool
    detail: str
    fix: str


def _examine(wanted: Installation) -> Finding | None:
    """None if nothing of ours is there."""
    hooks = entries.our_hooks(Document(wanted.hooks_file))
    server = entries.server_entry(Document(wanted.server_file), wanted)
    if not hooks and server is None:
        return None
    programs = {entries.words_of(one)[0] for handlers in hooks.values() for one in handlers}
    missing = [
        f"the {event} hook"
        for event, handlers in wanted.hooks.items()
        if len(hooks.get(event, ())) < len(handlers)
    ]
    if server is None:
        missing.append("the MCP server")
    elif entries.is_our_server(server):
        programs.add(str(server["command"]))
        forwarded = server.get("env_vars") or ()
        missing += [name for name in wanted.server.get("env_vars", ()) if name not in forwarded]
    if not wanted.skill_file.is_file():
        missing.append("the skill")
    where = f"set up for {'this project' if wanted.project else 'this user'}"
    if gone := sorted(program for program in programs if not shutil.which(program)):
        return _fault(wanted, f"{where}, but it runs {gone[0]}, which is not there")
    if missing:
        return _fault(wanted, f"{where}, but without {', '.join(missing)}")
    return Finding(wanted.client, True, where, "")


def _fault(wanted: Installation, detail: str) -> Finding:
    return Finding(wanted.client, False, detail, f"run `{wanted.command}`")


def _finding(client: str, folder: Path) -> Finding | None:
    project, user = installation(client, folder), installation(client, None)
    found, unreadable = [], []
    for wanted in (project, user):
        try:
            found.append(_examine(wanted))
        except HandsoffError as error:
            unreadable.append(Finding(client, False, error.detail, error.fix))
    if findings := [finding for finding in found if finding]:
        return min(findings, key=lambda finding: finding.ok)
    if not shutil.which(client):
        return None
    return unreadable[0] if unreadable else _fault(project, _UNUSED)


def inspect(folder: Path) -> list[Finding]:
    """One finding for each client that is set up or on PATH. Runs none of them."""
    findings = [finding for client in CLIENTS if (finding := _finding(client, folder))]
    if not any(finding.ok for finding in findings):
        return findings
    # Whoever has set up one client may well have another that they do not use here.
    return [one._replace(ok=True, fix="") if one.detail == _UNUSED else one for one in findings]
