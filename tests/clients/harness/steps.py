"""What the scripted model can do in a turn. Each works with either client."""

from typing import NamedTuple


class Say(NamedTuple):
    text: str


class Shell(NamedTuple):
    command: str


class Call(NamedTuple):
    server: str | None
    tool: str
    arguments: dict


class Fail(NamedTuple):
    """An API error with this HTTP status. Claude Code answers a 400 by trying other requests."""

    status: int


say, shell, fail = Say, Shell, Fail


def mcp(server, tool, /, **arguments):
    return Call(server, tool, arguments)


def builtin(tool, /, **arguments):
    """One of the client's own tools, by its name there."""
    return Call(None, tool, arguments)
