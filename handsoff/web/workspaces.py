"""The dashboard's way into each workspace, made when it is first asked for."""

from typing import NamedTuple

from handsoff.client.arguments import names
from handsoff.client.relay import AsyncRelay
from handsoff.client.who.identity import Identity
from handsoff.web.feed import Feed
from handsoff.web.pages.timeline import Timeline

# Short, so that a lost relay shows on the page within moments.
_PATIENCE = 1.0


class Workspace(NamedTuple):
    relay: AsyncRelay
    feed: Feed
    timeline: Timeline


class Workspaces:
    def __init__(self, first: str, who: Identity) -> None:
        self.first = first
        self.who = who
        self._made: dict[str, Workspace] = {}

    def __getitem__(self, name: str) -> Workspace:
        name = names.workspace(name)
        if name not in self._made:
            relay = AsyncRelay(name, who=self.who, patience=_PATIENCE)
            self._made[name] = Workspace(relay, Feed(relay), Timeline(relay))
        return self._made[name]

    async def names(self) -> list[str]:
        return await self[self.first].relay.workspaces()

    def end_feeds(self) -> None:
        for workspace in self._made.values():
            workspace.feed.close()

    async def disconnect(self) -> None:
        for workspace in self._made.values():
            await workspace.relay.disconnect()
