"""How a function becomes a tool. None takes a path or a command: they run outside the sandbox."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import wraps
from typing import Annotated, ParamSpec

from mcp.types import ToolAnnotations
from pydantic import Field

from handsoff.agents.mcp.agent import Carrier
from handsoff.agents.session import seating
from handsoff.baton import for_terminal
from handsoff.client.arguments import names
from handsoff.client.context import Context
from handsoff.client.who import identity
from handsoff.store.steps import Steps, T

P = ParamSpec("P")
Function = Callable[P, Awaitable[str]]

TOOLS: dict[str, tuple[Function[...], ToolAnnotations]] = {}
CARRIER: ContextVar[Carrier] = ContextVar("carrier")

Ref = Annotated[str, Field(description="The work's name, such as BILL-52.")]
Handle = Annotated[str, Field(description="A handle, such as review-agent.")]
BatonText = Annotated[
    str | None,
    Field(
        description="The whole baton, as Markdown text and never a file's name. Its headings, in "
        "order: `## True now`, `## Next action` (with a `Done when:` line), `## Traps`, "
        "`## Evidence`, `## References`. No secrets and no transcript."
    ),
]


def tool(title: str, *, reads: bool = False) -> Callable[[Function[P]], Function[P]]:
    """None is destructive: the relay keeps every revision, and records every act."""
    hints = ToolAnnotations(
        title=title,
        read_only_hint=reads,
        destructive_hint=False,
        idempotent_hint=reads,
        open_world_hint=False,
    )

    def register(function: Function[P]) -> Function[P]:
        @wraps(function)
        async def safely(*args: P.args, **kwargs: P.kwargs) -> str:
            return for_terminal(await function(*args, **kwargs))

        TOOLS[function.__name__.rstrip("_")] = (safely, hints)
        return function

    return register


async def run(steps: Steps[T]) -> T:
    return await CARRIER.get().run(steps)


def own_seat() -> Context:
    return CARRIER.get().context


async def seat_for(ref: str) -> Context:
    """The agent may have taken the work up under another name, with `--as` in its shell."""
    return await run(seating.concerned_with(own_seat(), names.ref(ref)))


def started_a_leg(seat: Context) -> None:
    identity.remember(seat.identity, seat.store.workspace)
