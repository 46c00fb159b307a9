"""Carries out an operation's steps: `Driver` by blocking, `AsyncDriver` by awaiting.

Both use redis-py's connections directly. A WAIT must follow its write on one connection, and a
pool's checks cost more than the rest of a call.
"""

import asyncio
import os
import time
from collections.abc import Callable
from typing import Any, cast

import hiredis
from redis.exceptions import ReadOnlyError, RedisError, ResponseError

from handsoff.store.steps import LONGEST_BLOCK_MS, Args, Command, Node, Pause, Step, Steps, T

Connect = Callable[..., Any]
"""Makes a redis-py client with the given socket timeout, and for a `node=` if there are several."""

_SHARE = 0.4
"""Of the timeout, for a hurried command or a wait."""

_LONGEST_WAIT_MS = 500


def _packed(command: Command) -> tuple[bytes]:
    return (_pack(command.args) + (_pack(command.then) if command.then else b""),)


def _pack(args: Args) -> bytes:
    name = args[0]
    if isinstance(name, str) and " " in name:
        args = (*name.split(), *args[1:])
    return bytes(hiredis.pack_command(args))  # type: ignore[arg-type]


class _Pool:
    """Connections to one server with one timeout. `pop` and `append` are safe between threads."""

    def __init__(self, client: Any, timeout: float) -> None:
        self.timeout = timeout
        self.idle: list[Any] = []
        self._kind = client.connection_pool.connection_class
        self._arguments = client.connection_pool.connection_kwargs

    def take(self) -> Any:
        try:
            return self.idle.pop()
        except IndexError:
            return self._kind(**self._arguments)


class _Pools:
    def __init__(self, connect: Connect, timeout: float) -> None:
        self._connect = connect
        self._timeout = timeout
        self._wait_ms = max(1, min(_LONGEST_WAIT_MS, int(timeout * _SHARE * 1000)))
        self._pools: dict[tuple[Node | None, bool, bool], _Pool] = {}
        self._pool(Command(()))  # So that a URL that cannot be used is refused at once.

    def _pool(self, command: Command) -> _Pool:
        node = command.node
        key = (node, command.blocks, command.hurried)
        if pool := self._pools.get(key):
            return pool
        # Blocking reads have connections of their own, so that the others can time out quickly.
        timeout = self._timeout * (_SHARE if command.hurried else 1)
        timeout += LONGEST_BLOCK_MS / 1000 if command.blocks else 0
        client = self._connect(timeout, node=node) if node else self._connect(timeout)
        return self._pools.setdefault(key, _Pool(client, timeout))

    def _retire(self, wanted: Callable[[Node | None], bool]) -> list[Any]:
        retired = []
        for (node, *_), pool in list(self._pools.items()):
            if wanted(node):
                retired += [pool.take() for _ in range(len(pool.idle))]
        return retired

    def _settle(self, command: Command, connection: Any, error: BaseException) -> list[Any]:
        """After an error, the connections to close."""
        # A name that has moved to a new primary is followed only by connecting again.
        is_refusal = isinstance(error, ResponseError) and not isinstance(error, ReadOnlyError)
        if is_refusal and not command.then:  # which would have its reply still to come
            self._pool(command).idle.append(connection)
            return []
        # What broke one connection to a server has most likely broken them all.
        is_lost = isinstance(error, RedisError | OSError)
        return [connection, *self._retire(lambda node: is_lost and node == command.node)]


class Driver(_Pools):
    def __init__(self, connect: Connect, timeout: float) -> None:
        super().__init__(connect, timeout)
        self._pid = os.getpid()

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
            return self._exchange(step)
        return time.sleep(step.seconds) if isinstance(step, Pause) else step.action()

    def _exchange(self, command: Command) -> Any:
        if self._pid != os.getpid():
            # After a fork the sockets are the parent's. redis-py closes only this side's copy.
            self.close()
            self._pid = os.getpid()
        pool = self._pool(command)
        connection = pool.take()
        try:
            connection.send_packed_command(_packed(command), check_health=False)
            reply = connection.read_response()
            if command.then:
                reply = self._reply_or_error(connection)
            if command.waits:
                reply = [reply, *(self._wait(connection, wait) for wait in command.waits)]
        except BaseException as error:
            for broken in self._settle(command, connection, error):
                broken.disconnect()
            raise
        pool.idle.append(connection)
        return reply

    def _wait(self, connection: Any, wait: Args) -> Any:
        connection.send_command(*wait, self._wait_ms)
        return self._reply_or_error(connection)

    def _reply_or_error(self, connection: Any) -> Any:
        try:
            return connection.read_response()
        except ResponseError as error:
            return error

    def close(self) -> None:
        for connection in self._retire(lambda node: True):
            connection.disconnect()


class AsyncDriver(_Pools):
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
            return await self._exchange(step)
        if isinstance(step, Pause):
            return await asyncio.sleep(step.seconds)
        return await asyncio.to_thread(step.action)

    async def _exchange(self, command: Command) -> Any:
        pool = self._pool(command)
        connection = pool.take()
        # One timer for the whole exchange: redis-py's own would start a task for each write.
        connection.socket_timeout = None
        try:
            async with asyncio.timeout(pool.timeout):
                await connection.send_packed_command(_packed(command), check_health=False)
                reply = await connection.read_response()
                if command.then:
                    reply = await self._reply_or_error(connection)
            if command.waits:
                async with asyncio.timeout(pool.timeout):
                    reply = [reply, *[await self._wait(connection, one) for one in command.waits]]
        except BaseException as error:
            for broken in self._settle(command, connection, error):
                await broken.disconnect(nowait=True)
            raise
        pool.idle.append(connection)
        return reply

    async def _wait(self, connection: Any, wait: Args) -> Any:
        await connection.send_command(*wait, self._wait_ms)
        return await self._reply_or_error(connection)

    async def _reply_or_error(self, connection: Any) -> Any:
        try:
            return await connection.read_response()
        except ResponseError as error:
            return error

    async def close(self) -> None:
        await asyncio.gather(*self._cleanups, return_exceptions=True)
        for connection in self._retire(lambda node: True):
            # TLS says goodbye first, which a server that is frozen would never answer.
            await connection.disconnect(nowait=True)
