"""`run`: catch one named work for a command."""

import asyncio
import os
import signal

from pydantic import BaseModel

from handsoff.agents.runner import environment, terminal
from handsoff.agents.runner.command import Command
from handsoff.agents.runner.supervision import Ending, Supervision, Tell
from handsoff.client.arguments import names
from handsoff.client.relay import AsyncRelay, Relay
from handsoff.client.who.identity import Identity


class _Standing(BaseModel):
    """The part of a work's record that says whose it is. `Work` leaves the terminal out."""

    state: str = ""
    carrier: str | None = None
    session: str = ""
    terminal: str | None = None
    reserved_for: str | None = None

    def is_held_by(self, who: Identity) -> bool:
        holder = self.carrier, self.session, self.terminal
        return self.state == "held" and holder == (who.handle, who.session, who.terminal)


class _Answer(BaseModel):
    work: _Standing = _Standing()


def session_for(caller: Relay, ref: str) -> tuple[str, bool]:
    """The command's session, and whether the caller is handing it work of its own."""
    answer = caller.perform(lambda context: context.store.raw("read/work", ref=names.ref(ref)))
    work = _Answer.model_validate_json(answer).work
    if work.reserved_for == caller.session:
        return caller.session, False  # `pass` started us, and waits for this session's catch
    # A command that took the work from its own `run` would be stopped for it.
    is_own = work.is_held_by(caller.identity) and not os.environ.get("HANDSOFF_SUPERVISED")
    return environment.fresh_session("run"), is_own


async def run(
    relay: AsyncRelay,
    ref: str,
    command: Command,
    tell: Tell,
    *,
    take: bool,
    reason: str | None,
    lease: str,
) -> tuple[Ending | None, signal.Signals | None]:
    """How the leg ended, if it began; and the signal that stopped it, if one did."""
    catching = asyncio.create_task(relay.catch(ref, take=take, reason=reason, lease=lease))
    supervision = stopped_by = None

    def stop(number: signal.Signals) -> None:
        nonlocal stopped_by
        if supervision and number == signal.SIGINT and supervision.handles_ctrl_c:
            return
        stopped_by = number
        catching.cancel()
        if supervision:
            supervision.stop()

    async with relay:
        terminal.on_stop(stop)
        await asyncio.wait([catching])
        if catching.cancelled():
            return None, stopped_by
        brief = catching.result().brief
        if stopped_by:
            await relay.undo_catch(brief)
            return None, stopped_by
        supervision = Supervision(relay, brief, command, tell)
        return await supervision.carry(looping=False), stopped_by
