"""One leg under a command, from its brief to its end."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from handsoff.agents.runner import environment
from handsoff.agents.runner.command import Command, Running, started
from handsoff.agents.runner.lease import Lease
from handsoff.agents.runner.terminal import TerminalMode
from handsoff.agents.session.seating import How
from handsoff.client.relay import AsyncRelay
from handsoff.client.results import Brief
from handsoff.errors import HandsoffError, UsageError
from handsoff.store.records import Work
from handsoff.views import runs

LEASE = "12s"
"""Short, so that the work drops soon even if the whole machine goes."""

LONGEST_PAUSE_SECONDS = 3600
"""How long a command that has no person at its terminal waits for the relay to return."""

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
    outage: str | None
    """Why the lease could not be renewed, if the command was killed for that."""


class Supervision:
    def __init__(self, relay: AsyncRelay, brief: Brief, command: Command, tell: Tell) -> None:
        self._relay, self._brief, self._command, self._tell = relay, brief, command, tell
        self._lease = Lease(relay, brief.work)
        self._running: Running | None = None
        self._mode = TerminalMode() if command.keeps_terminal else None
        self._is_stopped = self._is_paused = False
        self._patience: asyncio.TimerHandle | None = None
        self._outage: str | None = None

    @property
    def handles_ctrl_c(self) -> bool:
        """Whether a Ctrl-C is the command's own to act on."""
        return self._command.keeps_terminal and not self._is_paused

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
        finally:
            if self._mode:
                self._mode.take_back()

    def _on_pause(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        if self._mode:
            self._mode.take_back() if is_paused else self._mode.hand_back()
        elif is_paused:
            later = asyncio.get_running_loop().call_later
            self._patience = later(LONGEST_PAUSE_SECONDS, self._give_up)
        elif self._patience:
            self._patience.cancel()
        ref = self._brief.work.ref
        self._tell(runs.paused(ref, self._lease.trouble) if is_paused else runs.resumed(ref))

    def _give_up(self) -> None:
        self._outage = self._lease.trouble or "the relay does not answer"
        self.stop()

    async def _see_through(self, running: Running, looping: bool) -> Ending:
        ref = self._brief.work.ref
        if self._is_stopped:
            running.stop(0)
        keeping = asyncio.create_task(
            self._lease.keep(running, on_lost=lambda: running.stop(_SECONDS_ONCE_TAKEN))
        )
        try:
            code = await running.ended(self._on_pause)
            reason, how = self._verdict(code, looping)
            try:
                work = await self._lease.end(reason, how)
            except HandsoffError as error:
                self._tell(f"The leg on {ref} could not be ended, so it will lapse: {error.detail}")
                work = None
            return Ending(ref, code, reason, work, self._lease.lost, self._outage)
        finally:
            await self._lease.let_go()
            keeping.cancel()
            if self._patience:
                self._patience.cancel()

    def _verdict(self, code: int, looping: bool) -> tuple[str, How]:
        if self._outage:
            return "its command was killed, as the relay stayed out of reach", "crash"
        if self._is_stopped:
            return "its command was stopped", "crash"
        if code < 0:
            name = f"signal {-code}"
            with suppress(ValueError):
                name = signal.Signals(-code).name
            return f"its command was killed by {name}", "crash"
        return f"its command exited {code}", "crash" if code else "stall" if looping else "exit"
