"""Wakes an idle Claude Code: a background hook that exits 2 starts a turn with what it printed."""

import os
import threading
import time
from contextlib import suppress

from handsoff.agents.hooks import protocol
from handsoff.agents.hooks.protocol import HookEvent
from handsoff.agents.session import conversations, seating, told
from handsoff.agents.session.news import News, offer_name
from handsoff.agents.session.seating import SeatReport
from handsoff.client import settings
from handsoff.client.context import Context
from handsoff.client.relay import Relay
from handsoff.client.who import agent_records, identity, processes
from handsoff.client.who.agent_records import Conversation
from handsoff.client.who.processes import Process
from handsoff.client.who.seats import Seat
from handsoff.errors import HandsoffError
from handsoff.local import paths, server
from handsoff.store.steps import LONGEST_BLOCK_MS
from handsoff.store.store import request_id

_WAKE = 2
_TICK = 0.5
# The start hook, which runs beside this one, has this long to record the conversation.
_SECONDS_TO_BE_RECORDED = 15


def _is_one_shot(process: Process) -> bool:
    """`claude -p` would wait for this hook instead of exiting."""
    is_sdk = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")
    return is_sdk or not {"-p", "--print"}.isdisjoint(processes.arguments(process))


def watch(
    key: str, event: HookEvent, process: Process | None, handle: str | None, workspace: str | None
) -> int:
    """Returns when there is news, the agent has gone, or a later waker has taken over."""
    if event.kind is None or process is None or _is_one_shot(process):
        return 0
    post, token = agent_records.file("wakers", key), request_id().encode()
    paths.write_private(post, token)
    unknown_until = time.monotonic() + _SECONDS_TO_BE_RECORDED
    waker: _Waker | None = None
    try:
        while process.is_alive() and post.read_bytes() == token:
            agent = agent_records.conversation(key)
            if agent and not agent.left and agent_records.host(process).now.get(key) == key:
                waker = waker or _Waker(agent, handle, workspace)
                if waker.wakes():
                    return _WAKE
            elif waker or time.monotonic() > unknown_until:
                break
            else:
                time.sleep(0.05)
    finally:
        if waker:
            waker.leave()
    return 0


class _Waker:
    def __init__(self, agent: Conversation, handle: str | None, workspace: str | None) -> None:
        conversations.enter(agent)
        self._agent, self._handle, self._workspace = agent, handle, workspace
        self._settings = settings.load()
        self._name = request_id()
        self._stirred = threading.Event()
        self._listening: dict[Seat, Context] = {}
        self._relay = self._connect(self._who())

    def _who(self) -> identity.Identity:
        agent = self._agent
        return identity.resolve(self._settings, self._handle, agent.session, agent=agent)

    def _connect(self, who: identity.Identity) -> Relay:
        # By its URL, so that an embedded relay that was stopped is not started again from here.
        url = self._settings.url or server.url(paths.home())
        return seating.connect(Relay, self._workspace, who, url=url, patience=0)

    def wakes(self) -> bool:
        """Takes one tick at most."""
        if (who := self._who()) != self._relay.identity:
            self._relay = self._connect(who)
        listening = self._listening
        self._listening = {
            seating.seat_of(one): one for one in seating.everywhere(self._relay.context)
        }
        for seat in self._listening.keys() - listening.keys():
            threading.Thread(target=self._listen, args=(seat,), daemon=True).start()
        if not self._stirred.wait(_TICK):
            return False
        self._stirred.clear()
        try:
            return self._tell()
        except HandsoffError:
            time.sleep(_TICK)
            self._stirred.set()
            return False

    def _listen(self, seat: Seat) -> None:
        seen = None
        while context := self._listening.get(seat):
            run = self._relay.driver.run
            try:
                call = context.store.call("listen", waiter=self._name, block_ms=LONGEST_BLOCK_MS)
                cursors = run(call).outcome.cursors or {}
                # The state is read after the cursor, so nothing falls between the two.
                if cursors != seen:
                    self._stirred.set()
                seen = cursors
                run(context.store.block(cursors, LONGEST_BLOCK_MS))
            except HandsoffError:
                time.sleep(2 * _TICK)

    def _tell(self) -> bool:
        relay = self._relay
        with told.memory(self._agent.session) as memory:
            state = memory.read()
            offers = conversations.takes_offers(self._agent)
            found = relay.perform(seating.check_in, heard=False, offers=offers)
            if not any(_needs_a_turn(report, state) for report in found):
                return False
            news = News(found, state)
            relay.driver.run(news.gather())
            protocol.write(2, protocol.as_text(news.lines).encode())
            memory.write(state)
            with suppress(HandsoffError):
                relay.driver.run(news.settle())
        return True

    def leave(self) -> None:
        listening, self._listening = self._listening, {}
        with suppress(HandsoffError):
            for context in listening.values():
                self._relay.driver.run(context.store.ask("leave", waiter=self._name))


def _needs_a_turn(report: SeatReport, state: told.Told) -> bool:
    """A turn costs tokens. What asks nothing of the agent can wait for its next one."""
    offers = (w for w in report.found.court if not w.flagged)
    events = (notice.event for notice in report.found.notices)
    return any(not state.offers.get(offer_name(report, work)) for work in offers) or any(
        event.act in ("note", "decline", "expire") and not event.all for event in events
    )
