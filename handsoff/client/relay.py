"""`Relay` and `AsyncRelay`: one carrier's connection to one workspace."""

import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate, Generic, Self, TypeVar, overload

from handsoff.client import settings
from handsoff.client import workspace as workspaces
from handsoff.client.arguments.durations import Duration, timeout_seconds
from handsoff.client.binding import Awaited, Blocking, P, R, operation
from handsoff.client.context import Context
from handsoff.client.kept.pending import Outbox, Sent
from handsoff.client.leg import AsyncLeg, Leg
from handsoff.client.operations import (
    carrying,
    finishing,
    github,
    passing,
    planning,
    reading,
    waiting,
)
from handsoff.client.operations.watching import StreamNews, Watch
from handsoff.client.results import Brief
from handsoff.client.upkeep import archive, purge
from handsoff.client.who import identity
from handsoff.client.who.identity import Identity
from handsoff.local import paths, server
from handsoff.store.connection.connect import connect
from handsoff.store.connection.drivers import AsyncDriver, Connect, Driver
from handsoff.store.connection.link import Link
from handsoff.store.records import Event
from handsoff.store.steps import Steps
from handsoff.store.store import Store

LegT = TypeVar("LegT", Leg, AsyncLeg)

# A write whose reply is late may have landed, so it gets this many timeouts to find out.
_PATIENCE = 4


class leg_operation(Generic[P]):
    """An operation that starts a leg, and so returns a `Leg` or an `AsyncLeg`."""

    def __init__(self, steps: Callable[Concatenate[Context, P], Steps[Brief]]) -> None:
        self.steps = steps
        wraps(steps)(self)  # type: ignore[arg-type]

    @overload
    def __get__(self, relay: None, owner: type) -> Self: ...
    @overload
    def __get__(self, relay: Blocking, owner: type) -> Callable[P, Leg]: ...
    @overload
    def __get__(
        self, relay: Awaited, owner: type
    ) -> Callable[P, Coroutine[Any, Any, AsyncLeg]]: ...
    def __get__(self, relay: Any, owner: type) -> Any:
        return self if relay is None else partial(relay._start_leg, self.steps)


def _log_sent(sent: Sent) -> None:
    if sent.refusal:
        logging.getLogger("handsoff").warning("A pending write was refused. %s", sent.refusal)


class _Relay(Generic[LegT]):
    _awaited: bool

    def __init__(
        self,
        workspace: str | None = None,
        handle: str | None = None,
        *,
        session: str | None = None,
        url: str | None = None,
        timeout: Duration | None = None,
        patience: Duration | None = None,
        folder: Path | str | None = None,
        snapshots: bool = True,
        on_sent: Callable[[Sent], None] = _log_sent,
        who: Identity | None = None,
    ) -> None:
        """Connects on the first call. What is not given comes from the environment, as in the CLI.

        `timeout` is how long a server may take to answer, and `patience` how long to keep
        trying one that had been answering. `folder` stands in for the working folder. Without
        `snapshots`, a save does not record the repository's state. `on_sent` hears what became of
        each pending write. `who` is an identity that is resolved already.
        """
        chosen = settings.load()
        self.identity = who or identity.resolve(chosen, handle, session, fresh=True)
        self.handle, self.session = self.identity.handle, self.identity.session
        folder = Path(folder) if folder else None
        self.workspace = workspaces.resolve(workspace, folder).name
        timeout = timeout_seconds(timeout) or chosen.timeout
        if (patience := timeout_seconds(patience)) is None:
            patience = _PATIENCE * timeout
        link, make_client, outbox = self._reach(url or chosen.url, patience)
        self.server = link.where
        """The server's URL, without its password."""

        caller = self.identity._asdict()
        del caller["source"]
        flags = f" --as {self.handle}" * (self.identity.source == "--as")
        flags += f" -w {self.workspace}" * (workspace is not None)
        store = Store(link, self.workspace, caller, flags)
        self.context = Context(store, self.identity, outbox, on_sent, folder, snapshots)
        self.driver: Any = (AsyncDriver if self._awaited else Driver)(make_client, timeout)

    def _reach(self, url: str | None, patience: float) -> tuple[Link, Connect, Outbox | None]:
        # Only a server that is ours is ever started: a configured one that is down is an error.
        start = None if url else partial(server.ensure, paths.home())
        url = url or server.url(paths.home())
        link = Link(url, patience=patience, start=start)
        return link, partial(connect, url, awaited=self._awaited), Outbox(link.where)

    def leg(self, brief: Brief) -> LegT:
        """The leg that a brief started, as after `wait(catch=True)`."""
        kind: Any = AsyncLeg if self._awaited else Leg
        leg: LegT = kind(self.driver, self.context, brief)
        return leg

    def _run(self, steps: Callable[..., Steps[Any]], /, *args: Any, **kwargs: Any) -> Any:
        return self.driver.run(steps(self.context, *args, **kwargs))

    def _start_leg(self, steps: Callable[..., Steps[Any]], /, *args: Any, **kwargs: Any) -> Any:
        return self.driver.run(self._as_leg(steps(self.context, *args, **kwargs)))

    def _as_leg(self, steps: Steps[Brief | None]) -> Steps[LegT | None]:
        brief = yield from steps
        return None if brief is None else self.leg(brief)

    open = leg_operation(carrying.open)
    catch = leg_operation(passing.catch)
    claim = leg_operation(passing.claim)
    reopen = leg_operation(finishing.reopen)

    save = operation(carrying.save)
    renew = operation(carrying.renew)
    end = operation(carrying.end)
    check_in = operation(carrying.check_in)

    offer = operation(passing.offer)
    withdraw = operation(passing.withdraw)
    decline = operation(passing.decline)
    flip = operation(passing.flip)
    release = operation(passing.release)
    undo_catch = operation(passing.undo_catch)

    wait = operation(waiting.wait)
    notices = operation(waiting.notices)
    acknowledge = operation(waiting.acknowledge)

    done = operation(finishing.done)
    close = operation(finishing.close)
    rename = operation(planning.rename)
    anchor = operation(planning.anchor)
    amend = operation(planning.amend)
    note = operation(planning.note)

    show = operation(reading.show)
    baton = operation(reading.baton)
    revision = operation(reading.revision)
    diff = operation(reading.diff)
    log = operation(reading.log)
    board = operation(reading.board)
    status = operation(reading.status)
    mine = operation(reading.mine)
    handles = operation(reading.handles)
    search = operation(reading.search)
    workspaces = operation(reading.workspaces)
    github = operation(github.statuses)

    export = operation(archive.export)
    restore = operation(archive.restore)
    purge = operation(purge.purge)


class Relay(_Relay[Leg]):
    """Blocking. One Relay is one carrier, and may be shared between threads."""

    _awaited = False
    driver: Driver

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.disconnect()

    def disconnect(self) -> None:
        """Closes the connections. Legs go on until they are ended or lapse."""
        self.driver.close()

    def perform(
        self, steps: Callable[Concatenate[Context, P], Steps[R]], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Runs an operation that has no method here."""
        return self.driver.run(steps(self.context, *args, **kwargs))

    def catch_next(
        self,
        timeout: Duration | None = None,
        *,
        drops: bool = False,
        ready: bool = False,
        label: str | None = None,
        lease: Duration | None = None,
    ) -> Leg | None:
        """Waits for an offer (with `drops` or `ready`, for those too) and catches it."""
        steps = waiting.catch_next(self.context, timeout, drops, ready, label, lease)
        return self.driver.run(self._as_leg(steps))

    def watch(
        self,
        since: str | None = None,
        *,
        refs: Iterable[str] = (),
        handles: Iterable[str] = (),
        acts: Iterable[str] = (),
        on_news: Callable[[StreamNews], None] | None = None,
    ) -> Iterator[Event]:
        """Every event after `since` (by default, from the first `next`), with no gap or repeat."""
        watch = Watch(since=since, refs=refs, handles=handles, acts=acts, on_news=on_news)
        while True:
            yield from self.perform(watch.next_events)


class AsyncRelay(_Relay[AsyncLeg]):
    """`Relay`, awaited."""

    _awaited = True
    driver: AsyncDriver

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.disconnect()

    async def disconnect(self) -> None:
        await self.driver.close()

    async def perform(
        self, steps: Callable[Concatenate[Context, P], Steps[R]], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        return await self.driver.run(steps(self.context, *args, **kwargs))

    async def catch_next(
        self,
        timeout: Duration | None = None,
        *,
        drops: bool = False,
        ready: bool = False,
        label: str | None = None,
        lease: Duration | None = None,
    ) -> AsyncLeg | None:
        steps = waiting.catch_next(self.context, timeout, drops, ready, label, lease)
        return await self.driver.run(self._as_leg(steps))

    async def watch(
        self,
        since: str | None = None,
        *,
        refs: Iterable[str] = (),
        handles: Iterable[str] = (),
        acts: Iterable[str] = (),
        on_news: Callable[[StreamNews], None] | None = None,
    ) -> AsyncIterator[Event]:
        watch = Watch(since=since, refs=refs, handles=handles, acts=acts, on_news=on_news)
        while True:
            for event in await self.perform(watch.next_events):
                yield event
