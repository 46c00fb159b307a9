"""Keeps a duty going while the server is away."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import NoReturn

from redis.exceptions import RedisError

from handsoff.errors import HandsoffError

log = logging.getLogger(__name__)


async def repeat(duty: str, workspace: str, step: Callable[[], Awaitable[None]]) -> NoReturn:
    """Runs `step` again and again. It must wait for something, or this would spin."""
    trouble = None
    while True:
        try:
            await step()
            trouble = None
        except (HandsoffError, RedisError, OSError) as error:
            code = error.code if isinstance(error, HandsoffError) else "unreachable"
            # A lost server is reported once for the whole worker, not by each duty.
            if code not in (trouble, "unreachable"):
                log.warning("Workspace %s: %s must wait (%s)", workspace, duty, code)
            trouble = code
            await asyncio.sleep(1 if code == "unreachable" else 5)
