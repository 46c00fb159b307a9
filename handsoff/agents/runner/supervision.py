"""One leg under a command, from its brief to its end."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from handsoff.agents.runner import environment
from handsoff.agents.runner.command import Command, Running, started
from handsoff.agents.runner.lease import How, Lease
from handsoff.client.relay import AsyncRelay
from handsoff.client.results import Brief
from handsoff.errors import HandsoffError, UsageError
from handsoff.store.records import Work
from handsoff.views import runs

LEASE = "12s"
"""Short, so that the work drops soon even if the whole machine goes."""

_SECONDS_TO_SAVE = 10
# Its successor is at work already.
_SECONDS_ONCE_TAKEN = 2

Tell = Callable[[str], None]


class Ending(NamedTuple):
    ref: str
    code: int
    """The command's exit code, or minus its signal."""
    reason: str
    work: Work | None
    """As it was left. None if it is gone, or the relay could not be told."""
    lost: str | None
    """What happened, if the work was taken from the command."""


class Supervision:
    def __init__(self, relay: AsyncRelay, brief: Brief, command: Command, tell: Tell) -> None:
        self._relay, self._brief, self._command, self._tell = relay, brief, command, tell
        self._lease = Lease(relay, brief.work)
        self._running: Running | None = None
        self._is_stopped = False

    def stop(self) -> None:
        """Asks the command to end; asked again, kills it."""
        if self._running:
            self._running.stop(0 if self._is_stopped else _SECONDS_TO_SAVE)
        self._is_stopped = True

    async def carry(self, *, looping: bool) -> Ending:
        """If the command cannot be started, the catch is undone."""
        relay, work, command = self._relay, self._brief.work, self._command
        self._tell(runs.caught(self._brief, keeps_terminal=command.keeps_terminal))
        env = environment.inheritable(os.environ) | {"HANDSOFF_SUPERVISED": "1"}
        env |= environment.carrier(work.ref, relay.handle, relay.workspace, relay.session)
        marks = {"HANDSOFF_BRIEFED": command.reads_the_brief, "HANDSOFF_LOOP": looping}
        env |= {name: "1" for name, is_so in marks.items() if is_so}
        try:
            text = (
                "" if command.keeps_terminal else await asyncio.to_thread(runs.brief, self._brief)
            )
            apart = looping and not command.keeps_terminal
            async with started(command, env, text, apart=apart) as self._running:
                return await self._see_through(self._running, looping)
        except (UsageError, OSError):
            await self._lease.let_go()
            if await relay.undo_catch(self._brief):
                self._tell(f"{work.ref} was put back.")
            raise

    async def _see_through(self, running: Running, looping: bool) -> Ending:
        ref = self._brief.work.ref
        if self._is_stopped:
            running.stop(0)
        keeping = asyncio.create_task(
            self._lease.keep(running, on_lost=lambda: running.stop(_SECONDS_ONCE_TAKEN))
        )
        try:
            code = await running.ended(lambda paused: self._tell(runs.paused(ref, paused)))
            reason, how = self._verdict(code, looping)
            try:
                work = await self._lease.end(reason, how)
            except HandsoffError as error:
                self._tell(f"The leg on {ref} could not be ended, so it will lapse: {error.detail}")
                work = None
            return Ending(ref, code, reason, work, self._lease.lost)
        finally:
            await self._lease.let_go()
            keeping.cancel()

    def _verdict(self, code: int, looping: bool) -> tuple[str, How]:
        if self._is_stopped:
            return "its command was stopped", "crash"
        if code < 0:
            name = f"signal {-code}"
            with suppress(ValueError):
                name = signal.Signals(-code).name
            return f"its command was killed by {name}", "crash"
        return f"its command exited {code}", "crash" if code else "stall" if looping else "exit"
