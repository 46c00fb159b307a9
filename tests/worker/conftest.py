from contextlib import ExitStack, closing

import pytest

from tests.worker.stand_ins.receiver import Receiver


@pytest.fixture
def listen():
    """Starts a receiver of webhooks."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Receiver()))


@pytest.fixture
def receiver(listen):
    return listen()
