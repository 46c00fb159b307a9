"""What setup says that it did, and what is left for the user."""

import shlex

from handsoff.agents.setup.changes import Change
from handsoff.agents.setup.clients import Installation

_WOULD = {"created": "Would create", "updated": "Would update", "removed": "Would remove"}


def _to_approve(wanted: Installation) -> list[str]:
    return [f"Restart {wanted.client}, if it is running.", *wanted.to_approve]


def text(wanted: Installation, changes: list[Change], *, remove: bool, dry_run: bool) -> str:
    lines = []
    for change in changes:
        verb = (dry_run and _WOULD.get(change.action)) or change.action.capitalize()
        lines.append(f"{verb} {change.file} ({change.what})")
    if all(change.action == "unchanged" for change in changes):
        lines.append("There was nothing to remove." if remove else "It was set up already.")
    if remove:
        return "\n".join(lines)
    server = shlex.join([wanted.server["command"], *wanted.server["args"]])
    lines += [
        "",
        f"On {', '.join(wanted.hooks)}: {wanted.hooks['SessionEnd'][0]['command']}",
        f"MCP server: {server}",
        "",
        "Left for you:",
        *(f"- {step}" for step in _to_approve(wanted)),
        f"To undo: `{wanted.command} --remove`",
    ]
    return "\n".join(lines)


def as_json(
    wanted: Installation, changes: list[Change], *, remove: bool, dry_run: bool
) -> dict[str, object]:
    return {
        "client": wanted.client,
        "scope": "project" if wanted.project else "user",
        "dry_run": dry_run,
        "files": [{"file": str(c.file), "holds": c.what, "action": c.action} for c in changes],
        "to_approve": [] if remove else _to_approve(wanted),
    }
