"""Carries out an operation's steps: `Driver` by blocking, `AsyncDriver` by awaiting."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, cast

from handsoff.store.steps import LONGEST_BLOCK_MS, Command, Pause, Step, Steps, T

Connect = Callable[[float], Any]
"""Makes a redis-py client with the given socket timeout."""


class _Clients:
    def __init__(self, connect: Connect, timeout: float) -> None:
        self._connect = connect
        self._timeout = timeout
        self._clients = {False: connect(timeout)}

    def _client(self, command: Command) -> Any:
        # Blocking reads have a client of their own, so that the others can time out quickly.
        if command.blocks not in self._clients:
            self._clients[True] = self._connect(self._timeout + LONGEST_BLOCK_MS / 1000)
        return self._clients[command.blocks]


class Driver(_Clients):
    def run(self, steps: Steps[T]) -> T:
        try:
            step = next(steps)
            while True:
                try:
                    result = self._take(step)
                except BaseException as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(result)
        except StopIteration as finished:
            return cast(T, finished.value)

    def _take(self, step: Step) -> Any:
        if isinstance(step, Command):
            return self._client(step).execute_command(*step.args)
        return time.sleep(step.seconds) if isinstance(step, Pause) else step.action()

    def close(self) -> None:
        for client in self._clients.values():
            client.close()


class AsyncDriver(_Clients):
    def __init__(self, connect: Connect, timeout: float) -> None:
        super().__init__(connect, timeout)
        self._cleanups: set[asyncio.Task[Any]] = set()

    async def run(self, steps: Steps[T], thrown: BaseException | None = None) -> T:
        try:
            step = steps.throw(thrown) if thrown else next(steps)
            while True:
                try:
                    result = await self._take(step)
                except asyncio.CancelledError as cancelled:
                    # In a task of its own: anyio cancels every further await of this one.
                    cleanup = asyncio.create_task(self.run(steps, cancelled))
                    self._cleanups.add(cleanup)
                    cleanup.add_done_callback(self._cleanups.discard)
                    await asyncio.wait([cleanup])
                    raise
                except Exception as error:
                    step = steps.throw(error)
                else:
                    step = steps.send(result)
        except StopIteration as finished:
            return cast(T, finished.value)

    async def _take(self, step: Step) -> Any:
        if isinstance(step, Command):
            return await self._client(step).execute_command(*step.args)
        if isinstance(step, Pause):
            return await asyncio.sleep(step.seconds)
        return await asyncio.to_thread(step.action)

    async def close(self) -> None:
        await asyncio.gather(*self._cleanups, return_exceptions=True)
        for client in self._clients.values():
            await client.aclose()
