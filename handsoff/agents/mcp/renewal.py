"""Renews the agent's leases for as long as its process lives."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from handsoff.agents.mcp.agent import Agent, Carrier
from handsoff.agents.session import seating
from handsoff.client.arguments.durations import DEFAULT_LEASE_MS, renewal_seconds
from handsoff.client.who import seats
from handsoff.errors import HandsoffError

_TICK = 0.25
_RETRY_SECONDS = 2.0


class _Due(NamedTuple):
    at: float
    """By the wall clock, which goes on while the machine sleeps."""
    signs: tuple[int, bool]
    """When the session last acted, and whether it had pending writes. A change is due at once."""


async def _renew(agent: Agent, carrier: Carrier) -> float:
    """Returns the seconds until the next renewal."""
    with suppress(HandsoffError):
        if not seating.relay_is_off(agent.settings, carrier.context):
            held = await carrier.run(seating.renew_legs(carrier.context))
            return renewal_seconds(min((work.lease_ms for work in held), default=DEFAULT_LEASE_MS))
    return _RETRY_SECONDS


async def keep_leases(agent: Agent) -> None:
    """Between renewals it looks only at files: for a new lease, or a sandbox's pending write."""
    due: dict[str, _Due] = {}
    while agent.process is None or agent.process.is_alive():
        # Whatever stops one round, the agent still needs the next, and its tools.
        with suppress(Exception):
            for conversation in agent.conversations():
                if conversation.left == "end":
                    continue
                carrier, session = agent.carrier(conversation), conversation.session
                signs = (seats.last_act(session), carrier.context.has_pending)
                last = due.get(session)
                if last is None or time.time() >= last.at or signs != last.signs:
                    due[session] = _Due(time.time() + await _renew(agent, carrier), signs)
        await asyncio.sleep(_TICK)
