"""A hook's way to the relay. Each call is cut short rather than keep the agent waiting."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Self

from handsoff.agents.session import conversations, seating
from handsoff.client import settings
from handsoff.client.context import Context
from handsoff.client.relay import Relay
from handsoff.client.who import identity
from handsoff.client.who.agent_records import Conversation
from handsoff.errors import Unreachable
from handsoff.local import paths
from handsoff.local.layout import layout
from handsoff.store.steps import Steps, T

# A hook is over within a second, of which a cold start has used some.
_SECONDS, _LEAST_SECONDS, _SECONDS_IN_ALL = 0.5, 0.25, 0.8


class TimeUp(BaseException):
    """Not an Exception, so that nothing on the way out takes it for a failure to retry."""


def _ring(number: int, frame: object) -> None:
    raise TimeUp


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    signal.signal(signal.SIGALRM, _ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class HookRelay:
    def __init__(self, agent: Conversation, handle: str | None, workspace: str | None) -> None:
        self.agent = agent
        self.handle, self.workspace = handle, workspace
        conversations.enter(agent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if "_relay" in self.__dict__:
            self._relay.disconnect()

    @cached_property
    def _settings(self) -> settings.Settings:
        return settings.load()

    @cached_property
    def seconds(self) -> float:
        """Whoever sets a timeout knows that their server needs it."""
        if "timeout" in self._settings.model_fields_set:
            return self._settings.timeout
        return max(_LEAST_SECONDS, min(_SECONDS, round(_SECONDS_IN_ALL - time.process_time(), 2)))

    @property
    def has_relay(self) -> bool:
        """An embedded relay that was never started has no news, and no hook should install one."""
        return bool(self._settings.url) or layout(paths.home()).data.exists()

    @cached_property
    def _relay(self) -> Relay:
        who = identity.resolve(self._settings, self.handle, self.agent.session, agent=self.agent)
        return seating.connect(Relay, self.workspace, who, timeout=self.seconds, patience=0)

    @property
    def context(self) -> Context:
        return self._relay.context

    def run(self, steps: Steps[T]) -> T:
        relay = self._relay
        try:
            with time_limit(self.seconds):
                return relay.driver.run(steps)
        except TimeUp:
            raise Unreachable(
                "The relay is out of reach.",
                f"{relay.server} did not answer within {self.seconds:g} s",
                "run `handsoff doctor`",
            ) from None
