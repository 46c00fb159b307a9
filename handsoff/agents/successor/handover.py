"""Starts the successor of work that is offered to it, and waits for its catch."""

import shutil
import time
from contextlib import suppress
from typing import Literal

from handsoff.agents.successor import orca, tmux
from handsoff.agents.successor.launch import Launch, without_password
from handsoff.agents.successor.terminal import Terminal, TerminalFailed
from handsoff.client.context import Context
from handsoff.client.relay import Relay
from handsoff.errors import NoSuccessor, Unreachable
from handsoff.store import stream
from handsoff.store.records import Work
from handsoff.store.steps import Steps

Kind = Literal["tmux", "orca", "print"]

# The relay tells of a catch at once. A terminal has to be asked whether the successor died.
_LOOK_SECONDS = 1.0


class NotCaught(NoSuccessor):
    screen = ""
    """What the successor's terminal showed."""


def kind_around() -> Kind:
    if tmux.is_around() and shutil.which("tmux"):
        return "tmux"
    return "orca" if orca.is_around() and shutil.which(orca.program()) else "print"


def terminal_for(kind: Kind, launch: Launch) -> Terminal | None:
    return tmux.Tmux(launch.env) if kind == "tmux" else orca.Orca() if kind == "orca" else None


def _next_event(context: Context, after: str, seconds: float) -> Steps[None]:
    yield from context.store.block({context.store.key("events"): after}, int(seconds * 1000) + 1)


class Handover:
    def __init__(self, relay: Relay, offered: Work, launch: Launch, flags: str) -> None:
        self._relay, self._work, self._launch, self._flags = relay, offered, launch, flags
        self._session = launch.env["HANDSOFF_SESSION"]

    def start(self, terminal: Terminal, seconds: float) -> Work:
        command, file = self._launch.through_a_file()
        try:
            terminal.open(self._work.ref, command)
        except TerminalFailed as failure:
            file.unlink(missing_ok=True)  # so a terminal that opens after all starts no second one
            raise self._not_caught("could not be started", str(failure), None) from None
        work = self.wait(terminal, seconds)
        with suppress(TerminalFailed):
            terminal.settle()
        return work

    def wait(self, terminal: Terminal | None, seconds: float) -> Work:
        """Returns the work once the successor has caught it, whatever has become of it since."""
        relay, ref = self._relay, self._work.ref
        give_up_at = time.monotonic() + seconds
        look_at, trouble = time.monotonic() + _LOOK_SECONDS, None
        while True:
            try:
                cursor = relay.perform(lambda context: stream.last_id(context.store))
                self._work = relay.show(ref)
                if self._work.reserved_for != self._session:
                    return self._caught()
                left = give_up_at - time.monotonic()
                if trouble or left <= 0:
                    break
                relay.perform(_next_event, cursor, min(left, _LOOK_SECONDS))
            except Unreachable as error:
                if not error.is_temporary or time.monotonic() >= give_up_at:
                    why = f"whether it did is not known, as {error.detail}"
                    raise self._not_caught("was not seen to catch it", why, terminal) from None
                time.sleep(0.25)
            if terminal and time.monotonic() >= look_at:
                look_at, trouble = time.monotonic() + _LOOK_SECONDS, self._trouble(terminal)
        if trouble:
            raise self._not_caught("ended before it caught it", trouble, terminal, is_there=False)
        raise self._not_caught("has not caught it", f"waited {seconds:g}s", terminal)

    def _trouble(self, terminal: Terminal) -> str | None:
        try:
            return "its command failed" if terminal.has_failed() else None
        except TerminalFailed as failure:
            return str(failure)

    def _caught(self) -> Work:
        work = self._work
        if any(event.session == self._session for event in self._relay.log(work.ref)):
            return work
        is_ours = (work.carrier, work.session) == (self._relay.handle, self._relay.session)
        is_back = is_ours and work.state == "held"
        raise NotCaught(
            f"The successor did not take over {work.ref}, and the offer to it is gone.",
            f"{work.ref} is {'yours again' if is_back else work.standing()}",
            f"see what happened with `handsoff log {work.ref}{self._flags}`",
        )

    def _not_caught(
        self, what: str, why: str, terminal: Terminal | None, *, is_there: bool = True
    ) -> NotCaught:
        ref, screen = self._work.ref, ""
        if terminal:
            with suppress(TerminalFailed):
                screen = terminal.screen()
        if terminal and is_there:
            way_on = f"have the user answer what it asks in {terminal.place}; "
        else:
            way_on = f"have the user start it in a terminal, with\n  {self._launch.by_hand()}\n"
        error = NotCaught(
            f"{ref} is still offered to {self._work.offered_to}: the successor {what}.",
            without_password(why),
            f"do no more work on {ref}, and {way_on}"
            f"or take it back with `handsoff withdraw {ref}{self._flags}`",
        )
        lines = [line.rstrip() for line in without_password(screen).splitlines()]
        error.screen = "\n".join([line for line in lines if line][-50:])
        return error
