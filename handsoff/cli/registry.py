"""How a function becomes a command, with the options that every command takes."""

import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args

from typer import Option

from handsoff.cli import output
from handsoff.cli.call import Call
from handsoff.errors import HandsoffError

Group = Literal["Carry", "Pass", "Turns and pool", "Read", "Text", "Agents", "Operate"]
GROUPS: tuple[Group, ...] = get_args(Group)
WRITING_GROUPS = GROUPS[:3]

Function = TypeVar("Function", bound=Callable[..., int | None])

_COMMON = [
    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
    for name, default, annotation in (
        ("as_", None, Annotated[str | None, Option("--as", metavar="H", help="Your handle.")]),
        (
            "workspace",
            None,
            Annotated[str | None, Option("--workspace", "-w", metavar="W", help="The workspace.")],
        ),
        ("as_json", False, Annotated[bool, Option("--json", help="Answer in JSON.")]),
    )
]


def _import_redis() -> None:
    """redis-py 5 imports PyJWT, and with it cryptography, for a login that no command uses."""
    if "redis" not in sys.modules and "jwt" not in sys.modules:
        sys.modules["jwt"] = ModuleType("jwt")
        try:
            import_module("redis")
        finally:
            del sys.modules["jwt"]


class Command(NamedTuple):
    name: str
    group: Group
    example: str
    function: Callable[..., int | None]
    keeps: tuple[str, ...]
    settings: dict[str, Any]

    def callback(self) -> Callable[..., int | None]:
        def run(*, as_: str | None, workspace: str | None, as_json: bool, **own: Any) -> int | None:
            if self.group not in ("Text", "Operate"):
                _import_redis()
            call = Call(as_, workspace, as_json, acts=self.group in WRITING_GROUPS)
            prose = "\n\n".join(own[name] for name in self.keeps if own[name])
            try:
                with call.keeping(own.get("ref") or "", prose):
                    return self.function(call, **own)
            except HandsoffError as error:
                output.refuse(error, as_json=as_json)
                return error.exit_code
            except BrokenPipeError:
                return 1  # Nobody is reading, as after `| head`.
            finally:
                call.close()

        parameters = [*list(inspect.signature(self.function).parameters.values())[1:], *_COMMON]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__doc__ = self.function.__doc__
        return run


COMMANDS: dict[str, Command] = {}


def command(
    name: str, group: Group, example: str, *, keeps: tuple[str, ...] = (), **settings: Any
) -> Callable[[Function], Function]:
    """Registers `function(call, ...)`, which returns an exit code or None.

    `keeps` names the parameters whose text is kept as a draft if the command is refused, and
    `settings` are Click's. Every module of `commands` is imported for every command, so each
    imports what is slow to load (Redis, MCP, the web server) inside its functions.
    """

    def register(function: Function) -> Function:
        COMMANDS[name] = Command(name, group, example, function, keeps, settings)
        return function

    return register
