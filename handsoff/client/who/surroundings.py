"""Which agent, if any, a command runs under. Only the environment and the process tree say so."""

import os

from handsoff.client.who import agent_records, processes
from handsoff.client.who.agent_records import ID_VARIABLES
from handsoff.client.who.processes import Process

_MARKS = {"claude": "CLAUDECODE", "gemini": "GEMINI_CLI"}


def claude_process() -> Process | None:
    pid = os.environ.get("CLAUDE_PID", "")
    return processes.find(int(pid)) if pid.isdecimal() else None


def _by_descent(client: str) -> str:
    """A shell that is told no id, as Gemini's is not, knows its agent as its ancestor."""
    for ancestor in processes.ancestors():
        known = agent_records.host(ancestor.process).current()
        if known and known[-1].startswith(f"{client}:"):
            return known[-1]
        if _MARKS[client] not in processes.environment(ancestor.process):
            return f"{client}:{ancestor.process}"
    return f"{client}:sandboxed"


def visible() -> list[str]:
    """The conversations that the environment names. There are several if one started another."""
    keys = {
        client: f"{client}:{id}"
        for client, variable in ID_VARIABLES.items()
        if (id := os.environ.get(variable))
    }
    for client, mark in _MARKS.items():
        if client not in keys and os.environ.get(mark):
            keys[client] = _by_descent(client)
    return list(keys.values())


def above(process: Process) -> list[str]:
    """The conversations that started the caller's agent, whose own id may hide theirs from it."""
    inherited = processes.environment(process)
    keys = [
        f"{client}:{id}" for client, name in ID_VARIABLES.items() if (id := inherited.get(name))
    ]
    if _MARKS["gemini"] in inherited:
        hosts = (agent_records.host(ancestor.process) for ancestor in processes.ancestors())
        keys += [key for host in hosts for key in host.current()]
    return keys


def innermost() -> str | None:
    keys = visible()
    if len(keys) < 2:
        return keys[0] if keys else None
    # A conversation recorded all that was around it, so whatever it did not see came later.
    records = [record for key in keys if (record := agent_records.conversation(key))]
    for record in records:
        if set(keys) <= {record.key, *record.around}:
            return record.key
    outer = {key for record in records for key in (record.key, *record.around)}
    return _nearest([key for key in keys if key not in outer] or keys)


def _nearest(keys: list[str]) -> str:
    clients = {key.partition(":")[0]: key for key in keys}
    claude = claude_process()
    for process, name in processes.ancestors():
        client = "claude" if process == claude else name.partition("-")[0]
        if f"gemini:{process}" in keys:
            return clients["gemini"]
        if client in clients:
            return clients[client]
    # No client is in sight, as in Codex's sandbox.
    return clients.get("codex", keys[-1])
