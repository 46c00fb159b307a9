"""An in-memory relay for your tests: the same rules, on fakeredis, with a clock you can move."""

from typing import Any

import fakeredis

from handsoff.client.arguments import names
from handsoff.client.arguments.durations import Duration, to_ms
from handsoff.client.kept.pending import Outbox
from handsoff.client.relay import AsyncRelay, Relay
from handsoff.client.who.identity import Identity
from handsoff.store import keys
from handsoff.store.connection.connect import as_raw
from handsoff.store.connection.drivers import Connect
from handsoff.store.connection.link import Link
from handsoff.store.store import request_id


class InMemory:
    """One workspace that touches no socket and writes no file. Each relay is its own carrier."""

    def __init__(self, workspace: str = "test") -> None:
        self.workspace = names.workspace(workspace)
        self._server = fakeredis.FakeServer()

    def relay(self, handle: str, session: str | None = None) -> Relay:
        relay: Relay = self._make(Relay, fakeredis.FakeRedis, handle, session)
        return relay

    def async_relay(self, handle: str, session: str | None = None) -> AsyncRelay:
        relay: AsyncRelay = self._make(AsyncRelay, fakeredis.FakeAsyncRedis, handle, session)
        return relay

    def advance(self, duration: Duration) -> None:
        """Moves the relay's clock on. A call that is blocked already notices within ten seconds."""
        client = fakeredis.FakeRedis(server=self._server)
        meta = keys.key(self.workspace, "meta")
        client.hincrby(meta, "clock_offset", to_ms("duration", duration, least=0))

    def _make(self, kind: Any, client: Any, handle: str, session: str | None) -> Any:
        server = self._server

        class OnFakeredis(kind):  # type: ignore[misc]
            def _reach(self, url: object, patience: float) -> tuple[Link, Connect, Outbox | None]:
                link = Link("memory://", patience=0, shebang=False)
                return link, lambda timeout: as_raw(client(server=server)), None

        # Nothing comes from the environment, so tests behave alike inside and outside an agent.
        session = names.session(session or f"test:{request_id()}")
        who = Identity(names.handle(handle), session, None, "person", "given")
        return OnFakeredis(self.workspace, who=who, snapshots=False)
