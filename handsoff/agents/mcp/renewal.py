"""Keeps the agent's leases while its process lives, and drops its work when that dies."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from handsoff.agents.mcp.agent import Agent, Carrier
from handsoff.agents.session import conversations, seating
from handsoff.client.who import seats
from handsoff.errors import HandsoffError
from handsoff.local import paths, server

_TICK = 0.25
# After a sleep or a restart, carriers have 60 s to renew before their work may be taken.
_LONGEST_PAUSE = 20.0
_RETRY = 2.0


class _Due(NamedTuple):
    at: float
    """By the wall clock, which goes on while the machine sleeps."""
    last_act: int
    had_writes: bool


def _relay_is_off(agent: Agent, carrier: Carrier) -> bool:
    """A timer does not start an embedded relay, unless it has a sandbox's save to store."""
    return not (agent.settings.url or _has_writes(carrier) or server.is_running(paths.home()))


def _has_writes(carrier: Carrier) -> bool:
    return bool(carrier.context.outbox and carrier.context.outbox.has_writes())


async def _renew(agent: Agent, carrier: Carrier) -> float:
    """Returns the seconds until the next renewal."""
    with suppress(HandsoffError):
        if not _relay_is_off(agent, carrier):
            held = await carrier.run(seating.renew_legs(carrier.context))
            return min([_LONGEST_PAUSE, *(work.lease_ms / 3000 for work in held)])
    return _RETRY


async def keep_leases(agent: Agent) -> None:
    """Between renewals it looks only at files: for a new lease, or a sandbox's pending write."""
    due: dict[str, _Due] = {}
    while True:
        # Whatever stops one round, the agent still needs the next, and its tools.
        with suppress(Exception):
            for conversation in agent.conversations():
                if conversation.left == "end":
                    continue
                carrier, session = agent.carrier(conversation), conversation.session
                signs = (seats.last_act(session), _has_writes(carrier))
                last = due.get(session)
                if last is None or time.time() >= last.at or signs != last[1:]:
                    due[session] = _Due(time.time() + await _renew(agent, carrier), *signs)
        await asyncio.sleep(_TICK)


async def dies_within(agent: Agent, seconds: float, *, every: float) -> bool:
    give_up_at = time.monotonic() + seconds
    while agent.process is None or agent.process.is_alive():
        if time.monotonic() >= give_up_at:
            return False
        await asyncio.sleep(every)
    return True


async def drop_work(agent: Agent) -> None:
    for conversation in agent.conversations():
        with suppress(HandsoffError):
            carrier = agent.carrier(conversation)
            is_ours = conversations.is_present(conversation, agent.process)
            if is_ours and not _relay_is_off(agent, carrier):
                how: seating.Ending = "exit" if conversation.left else "crash"
                spare = conversations.supervised(conversation)
                await carrier.run(seating.end_legs(carrier.context, how, spare))
