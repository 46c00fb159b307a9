"""Puts our entries in a client's settings and takes them out, leaving all others as they are."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from handsoff.agents.setup.clients import Handler, Installation
from handsoff.agents.setup.documents import Document, refusal

SERVER_NAME = "handsoff"


def words_of(handler: object) -> list[str]:
    """The command of a hook that setup wrote, wherever handsoff was then; else nothing."""
    command = handler.get("command") if isinstance(handler, dict) else None
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []
    is_ours = words[1:2] == ["hook"] and words[3:] in ([], ["--wake"])
    return words if is_ours and PurePath(words[0]).name == "handsoff" else []


def _groups(groups: object) -> Iterator[dict[str, Any]]:
    for group in groups if isinstance(groups, list) else ():
        if isinstance(group, dict) and isinstance(group.get("hooks"), list):
            yield group


def our_hooks(document: Document) -> dict[str, list[Handler]]:
    events = document.part(document.data, "hooks", dict) or {}
    found = {
        event: [one for group in _groups(groups) for one in group["hooks"] if words_of(one)]
        for event, groups in events.items()
    }
    return {event: handlers for event, handlers in found.items() if handlers}


def set_hooks(document: Document, wanted: Mapping[str, list[Handler]]) -> None:
    present = our_hooks(document)
    if present == wanted:
        return
    events = document.data["hooks"] = document.data.get("hooks") or {}
    for event in {**present, **wanted}:
        if present.get(event) == wanted.get(event):
            continue
        groups = document.part(events, event, list) or []
        for group in list(_groups(groups)):
            theirs = [one for one in group["hooks"] if not words_of(one)]
            if group["hooks"] and not theirs:
                groups.remove(group)
            group["hooks"] = theirs
        events[event] = groups + ([{"hooks": wanted[event]}] if event in wanted else [])
        if not events[event]:
            del events[event]
    if not events:
        del document.data["hooks"]


def server_entry(document: Document, installation: Installation) -> Any:
    servers = document.part(document.data, installation.server_table, Mapping) or {}
    return document.part(servers, SERVER_NAME, Mapping)


def is_our_server(entry: Mapping[str, Any]) -> bool:
    arguments = entry.get("args")
    is_mcp = isinstance(arguments, list) and arguments[:1] == ["mcp"]
    return is_mcp and PurePath(str(entry.get("command"))).name == "handsoff"


def add_server(document: Document, installation: Installation) -> None:
    name, wanted = installation.server_table, installation.server
    entry = server_entry(document, installation)
    if entry is None:
        document.add(name, SERVER_NAME, wanted)
        return
    if not is_our_server(entry):
        raise refusal(
            document.file,
            f"{name}.{SERVER_NAME} runs another program",
            "rename or delete that entry, then run setup again",
        )
    # What the user added to our entry, or chose in it, stays.
    merged = wanted | {key: entry[key] for key in wanted.keys() - {"command", "args"} & {*entry}}
    if "env_vars" in wanted:
        theirs = list(document.part(entry, "env_vars", list) or [])
        merged["env_vars"] = theirs + [one for one in wanted["env_vars"] if one not in theirs]
    for key, value in merged.items():
        if entry.get(key) != value:
            entry[key] = value


def remove_server(document: Document, installation: Installation) -> None:
    entry = server_entry(document, installation)
    if entry is not None and is_our_server(entry):
        del document.data[installation.server_table][SERVER_NAME]
        if not document.data.get(installation.server_table):
            document.data.pop(installation.server_table, None)
