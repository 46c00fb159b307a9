"""Installs the hooks, the MCP server and the skill in an agent client's settings."""

from handsoff.agents.setup.changes import apply, plan
from handsoff.agents.setup.clients import installation
from handsoff.agents.setup.inspection import inspect

__all__ = ["apply", "inspect", "installation", "plan"]
