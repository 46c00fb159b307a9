"""What the events of a running agent do. Its end is in `ending`."""

from contextlib import ExitStack, suppress

from handsoff.agents.hooks import batons, compaction, protocol, reminder
from handsoff.agents.hooks.protocol import HookEvent
from handsoff.agents.hooks.relay import HookRelay, time_limit
from handsoff.agents.session import conversations, seating, told
from handsoff.agents.session.news import News
from handsoff.agents.session.seating import SeatReport
from handsoff.agents.session.told import Memory
from handsoff.errors import HandsoffError
from handsoff.views import recap

# Beside a baton, the news gets this much. The rest comes with the next hook.
_ROOM_BESIDE_A_BATON = 2000
_SECONDS_FOR_A_TURN = 0.3


class Hook:
    def __init__(self, relay: HookRelay, event: HookEvent) -> None:
        self._relay, self._event, self._agent = relay, event, relay.agent

    def run(self) -> None:
        kind = self._event.kind
        if kind is None or self._agent.left:
            return self._renew()
        with ExitStack() as stack:
            try:
                with time_limit(_SECONDS_FOR_A_TURN):
                    turn = told.memory(self._agent.session, wait=kind != "tool")
                    memory = stack.enter_context(turn)
            except BlockingIOError:
                return self._renew()  # A parallel call's hook is telling the news.
            if kind == "stop":
                return self._stop(memory)
            memory.write(compaction.follow(memory.read(), self._event, self._agent))
            if kind != "compaction":
                self._tell(memory)
        return None

    def _check_in(self) -> list[SeatReport]:
        if not self._relay.has_relay:
            return []
        resume, offers = not self._agent.left, conversations.takes_offers(self._agent)
        return self._relay.run(seating.check_in(self._relay.context, resume=resume, offers=offers))

    def _renew(self) -> None:
        with suppress(HandsoffError):
            self._check_in()

    def _tell(self, memory: Memory) -> None:
        state, kind, relay = memory.read(), self._event.kind, self._relay
        try:
            found = self._check_in()
            if not found:
                return memory.write(state.model_copy(update={"owed_baton": False}))
            with_baton = state.owed_baton and any(report.held for report in found)
            news = News(found, state, _ROOM_BESIDE_A_BATON if with_baton else recap.ROOM)
            whole_court = kind != "tool" or state.owed_baton
            relay.run(news.gather(whole_court=whole_court, in_turn=kind != "start"))
            lines = news.lines
            if with_baton:
                room = recap.ROOM - _ROOM_BESIDE_A_BATON + news.room
                lines = [*batons.recall(relay, found, room), *lines]
            elif self._event.source == "startup":
                left = batons.left_behind(relay, found[0])
                lines += [line for line in left if recap.size(line) <= news.room]
        except HandsoffError as error:
            return self._report_outage(memory, error)
        # Said first and recorded after: a hook that is killed in between only repeats itself.
        if lines:
            protocol.add_context(self._event, lines)
        if (self._agent.client, self._event.source) == ("gemini", "clear"):
            return None  # Gemini CLI keeps this one answer from its model, so all is still owed.
        state.outage = state.owed_baton = False
        memory.write(state)
        with suppress(HandsoffError):
            relay.run(news.settle())
        return None

    def _report_outage(self, memory: Memory, error: HandsoffError) -> None:
        state = memory.read()
        if not state.outage:
            what = recap.fit(f"{error.message} ({error.detail}; fix: {error.fix})", 1000)
            after = "Go on with your work. You will hear of offers once this is mended."
            protocol.add_context(self._event, [what, after])
            memory.write(state.model_copy(update={"outage": True}))

    def _stop(self, memory: Memory) -> None:
        state = memory.read()
        with suppress(HandsoffError):
            found = self._check_in()
            if self._event.stop_hook_active:
                return
            folder = protocol.working_folder(self._event)
            if due := reminder.due(self._relay, found, folder, state.reminded):
                # Recorded first, this once: a reminder that repeats would trap the agent.
                memory.write(state.model_copy(update={"reminded": due.mark}))
                protocol.remind(self._agent.client, due.text)
