"""Installs the hooks, the MCP server and the skill in an agent client's settings."""

from handsoff.agents.setup.changes import Change, apply, plan
from handsoff.agents.setup.clients import CLIENTS, Installation, installation
from handsoff.agents.setup.inspection import Finding, inspect

__all__ = [
    "CLIENTS",
    "Change",
    "Finding",
    "Installation",
    "apply",
    "inspect",
    "installation",
    "plan",
]
