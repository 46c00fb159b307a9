"""The MCP server: it finds each call's carrier, and turns a refusal into text for the model."""

import inspect
import re
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent
from pydantic import ValidationError

import handsoff
from handsoff.agents.mcp import carrying, passing, reading
from handsoff.agents.mcp.agent import Agent
from handsoff.agents.mcp.tool import CARRIER, TOOLS
from handsoff.baton import for_terminal, is_clean
from handsoff.client.kept import drafts
from handsoff.errors import HandsoffError, UsageError

# Importing the three modules of tools is what registers them.
__all__ = ["Server", "carrying", "passing", "reading"]

_INSTRUCTIONS = (
    "handsoff passes work between agents and people. Each piece of work has one carrier and a "
    "baton: the note from which the next carrier starts. `status` shows what you hold and what is "
    "offered to you. `open` work that may outlast this session, and `save` its baton after each "
    "real step: you may get no last turn. Your leases are kept for you. These tools work in a "
    "sandbox. Where a message names a `handsoff` command, use the tool of that name: `continue` "
    "and `claim` are `catch`; `end`, `release`, `withdraw` and `decline` are `let_go`."
)
_FILE_NAME = re.compile(r"-|[~.]{0,2}/\S+|\S+\.(?:md|txt)")
_NOT_TEXT = ("ref", "to", "how", "name", "timeout", "expires", "phase", "label", "title", "github")


def _text_of(arguments: dict[str, Any]) -> str:
    """What the model wrote in a call, for a draft."""
    written = {
        name: "\n".join(map(str, value)) if isinstance(value, list) else value
        for name, value in arguments.items()
        if name not in _NOT_TEXT and value and isinstance(value, str | list)
    }
    return "\n\n".join(
        text if name == "baton" else f"## {name}\n{text}" for name, text in written.items()
    )


def _misuse(tool: str, problem: str) -> UsageError:
    said = problem if is_clean(problem) else "an argument is not one that the tool takes"
    return UsageError(f"That is not how `{tool}` is called.", said[:500], "see the tool's schema")


class Server(MCPServer):
    def __init__(self, agent: Agent) -> None:
        super().__init__(
            "handsoff", instructions=_INSTRUCTIONS, version=handsoff.__version__, log_level="ERROR"
        )
        self._agent = agent
        self._parameters = {}
        for name, (function, hints) in TOOLS.items():
            description = " ".join((function.__doc__ or "").split())
            self.add_tool(function, name, None, description, hints, structured_output=False)
            self._parameters[name] = inspect.signature(function).parameters.keys()

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            ref, workspace = str(arguments.get("ref")), self._agent.workspace
            with drafts.on_refusal(ref, lambda: _text_of(arguments), workspace):
                return await self._call(name, arguments, context)
        except HandsoffError as error:
            text = for_terminal(str(error)).encode("utf-8", "backslashreplace").decode()
            return CallToolResult(content=[TextContent(text=text)], is_error=True)

    async def _call(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None
    ) -> CallToolResult | InputRequiredResult:
        # The SDK would pass over a misspelt argument, and with it a part of a baton.
        if unknown := arguments.keys() - self._parameters.get(name, arguments.keys()):
            raise _misuse(name, f"it takes no {', '.join(sorted(unknown))}")
        # The command's --baton takes a file. Stored as text, its name would replace the baton.
        if _FILE_NAME.fullmatch(str(arguments.get("baton")).strip()):
            raise _misuse(name, "`baton` is the Markdown itself; these tools read no file")
        meta = (context and context.request_context.meta) or {}
        CARRIER.set(self._agent.calling(meta.get("threadId")))
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(cause := error.__cause__, HandsoffError):
                raise cause from None
            if isinstance(cause, ValidationError):
                problems = (f"{one['loc'][0]}: {one['msg']}" for one in cause.errors())
                raise _misuse(name, "; ".join(problems)) from None
            if cause is None:
                raise
            # Its text could quote a baton, so only its kind is shown.
            raise HandsoffError(
                "handsoff met something that it did not expect.",
                type(cause).__name__,
                "run `handsoff doctor`",
                code="unexpected",
            ) from None
