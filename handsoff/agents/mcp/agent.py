"""The agent that started this server. Which conversation that is changes at a clear or a resume."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from handsoff.agents.session import conversations, exit_watch, seating
from handsoff.client import settings
from handsoff.client.context import Context
from handsoff.client.relay import AsyncRelay
from handsoff.client.who import agent_records, identity, processes
from handsoff.client.who.agent_records import ID_VARIABLES, Conversation
from handsoff.client.who.identity import Identity
from handsoff.store.steps import Steps, T


class Carrier(NamedTuple):
    conversation: Conversation
    relay: AsyncRelay
    context: Context

    async def run(self, steps: Steps[T]) -> T:
        return await self.relay.driver.run(steps)


class Agent:
    def __init__(self, client: str | None, handle: str | None, workspace: str | None) -> None:
        self.process = processes.starter()
        self.settings = settings.load()
        self.workspace = workspace
        self._client, self._handle = client, handle
        self._relays: dict[tuple[Identity, str | None], AsyncRelay] = {}
        self._at_start = self._key_at_start()

    def _key_at_start(self) -> str:
        claude = os.environ.get(ID_VARIABLES["claude"])
        if claude and self._client in (None, "claude"):
            return f"claude:{claude}"
        # Named for the process, so that a restart of this server is the same carrier.
        client = self._client or ("gemini" if "GEMINI_CLI" in os.environ else "agent")
        return f"{client}:{self.process}"

    def watch_for_exit(self) -> None:
        if self.process:
            name = f"{self._at_start} {self._handle} {self.workspace}"
            exit_watch.start(self.process, name, self.conversations, self._handle, self.workspace)

    def conversations(self) -> list[Conversation]:
        """Those that it serves now, the latest last. Only Codex has several in one process."""
        key = agent_records.host(self.process).now.get(self._at_start, self._at_start)
        if known := agent_records.conversation(key):
            return [known]
        found = conversations.of_process(self.process)
        if found or self._client == "codex":
            return found
        return [identity.unrecorded(self._at_start, self.process)]

    def calling(self, thread: object) -> Carrier:
        """The carrier of a tool call. Codex names its `thread` in each."""
        if not isinstance(thread, str):
            found = self.conversations() or [identity.unrecorded(self._at_start, self.process)]
            return self.carrier(found[-1])
        key = f"codex:{thread}"
        known = agent_records.conversation(key)
        if known is None or not (known.hooked or known.process == self.process):
            known = conversations.start(key, None, self.process, os.getcwd(), hooked=False)
        return self.carrier(known)

    def carrier(self, conversation: Conversation) -> Carrier:
        session = conversation.session
        who = identity.resolve(self.settings, self._handle, session, agent=conversation)
        relay = self._relays.get((who, conversation.folder))
        if relay is None:
            conversations.enter(conversation)
            relay = seating.connect(AsyncRelay, self.workspace, who)
            self._relays[who, conversation.folder] = relay
        folder = Path(conversation.cwd) if conversation.cwd else None
        return Carrier(conversation, relay, replace(relay.context, folder=folder))
