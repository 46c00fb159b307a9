"""The user's command, and `run`'s end of the line to its watchdog."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from typing import NamedTuple

from handsoff.agents.runner import process_tree
from handsoff.agents.runner.command_lines import CommandLine
from handsoff.baton import is_clean
from handsoff.errors import UsageError
from handsoff.local.daemon import spare_descriptor


def cannot_start(program: str, why: str) -> UsageError:
    return UsageError(
        "The command cannot be started.",
        f"{program if is_clean(program) and len(program) < 300 else 'its program'}: {why}",
        "after --, give a program and its arguments; for a shell line, use sh -c 'LINE'",
        code="cannot_start",
    )


class Command(NamedTuple):
    words: list[str]
    keeps_terminal: bool
    """Its standard input is the terminal, and so not the brief."""

    @classmethod
    def of(cls, words: list[str], *, interactive: bool) -> "Command":
        """Refuses what cannot start, before any work is caught for it."""
        if not shutil.which(words[0]):
            raise cannot_start(words[0], "no such program, or it is not executable")
        agent = CommandLine.read(words)
        is_a_chat = agent is not None and agent.is_interactive and os.isatty(0)
        return cls(agent.alone() if agent else words, interactive or is_a_chat)

    @property
    def reads_the_brief(self) -> bool:
        """Known only of a client itself: a wrapper may not pass its input on."""
        agent = CommandLine.read(self.words)
        return agent is not None and agent.reads_its_input and not self.keeps_terminal


class Running:
    """See `watchdog` for the orders and the answers."""

    def __init__(
        self, program: str, session: str, news: asyncio.StreamReader, orders: asyncio.StreamWriter
    ) -> None:
        self._program, self._session, self._news, self._orders = program, session, news, orders

    def allow_until(self, moment: float) -> None:
        self._order(f"until {moment}")

    def stop(self, grace: float) -> None:
        self._order(f"stop {grace}")

    async def ended(self, on_pause: Callable[[bool], None]) -> int:
        """Its exit code, or minus its signal. Nothing that it started is running by then."""
        with suppress(ConnectionError):
            async for line in self._news:
                news, _, number = line.decode().strip().partition(" ")
                if news == "exit":
                    return int(number)
                if news == "error":
                    raise cannot_start(self._program, os.strerror(int(number)))
                on_pause(news == "paused")
        process_tree.sweep(
            partial(process_tree.strays, self._session), signal.SIGKILL
        )  # the watchdog died
        return -signal.SIGKILL

    def _order(self, order: str) -> None:
        if not self._orders.is_closing():
            self._orders.write(f"{order}\n".encode())


@asynccontextmanager
async def started(
    command: Command, env: dict[str, str], brief: str, *, apart: bool
) -> AsyncIterator[Running]:
    """It starts at the first `allow_until`. `apart` keeps the terminal's Ctrl-C from it."""
    ours, theirs = socket.socketpair()
    with ours:
        with theirs, ExitStack() as once_started:
            stdin = None
            if not command.keeps_terminal:
                # A file, not a pipe: a command may read as little of it as it likes.
                stdin = once_started.enter_context(tempfile.TemporaryFile())
                stdin.write(brief.encode())
                stdin.seek(0)
                # The command's own `handsoff` calls inherit it, and must not take it for a baton.
                found = os.fstat(stdin.fileno())
                env = env | {"HANDSOFF_BRIEF_FILE": f"{found.st_dev}:{found.st_ino}"}
            line = spare_descriptor(theirs.fileno())
            once_started.callback(os.close, line)
            watchdog = subprocess.Popen(
                [sys.executable, "-Pm", f"{__package__}.watchdog", str(line), *command.words],
                stdin=stdin,
                env=env,
                pass_fds=[line],
                start_new_session=apart,
            )
        news, orders = await asyncio.open_connection(sock=ours)
        try:
            yield Running(command.words[0], env["HANDSOFF_SESSION"], news, orders)
        finally:
            orders.transport.abort()
            await asyncio.to_thread(watchdog.wait)
