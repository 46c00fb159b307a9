"""A process that outlives an agent, to give its work up as soon as it has gone.

An agent that is killed runs no hook, and often takes its MCP server with it. So the watch is a
child of neither, and is in neither's process group.
"""

import os
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from handsoff.agents.session import conversations, seating
from handsoff.client import settings
from handsoff.client.relay import Relay
from handsoff.client.who import agent_records, identity, processes
from handsoff.client.who.agent_records import Conversation
from handsoff.client.who.processes import Process
from handsoff.errors import HandsoffError
from handsoff.local import daemon, paths

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_FOR_THE_STARTER = 2
_SECONDS_AFTER_SIGTERM = 10


def start(
    process: Process,
    name: str,
    find_conversations: Callable[[], list[Conversation]],
    handle: str | None,
    workspace: str | None,
) -> None:
    """Returns at once. An earlier watch of this process under the same `name` leaves."""
    import psutil  # here, since every hook imports this module and few need it

    post = agent_records.root() / "watches" / agent_records.digest(f"{process} {name}")[:32]
    with suppress(OSError):
        paths.write_private(post, os.urandom(16))
    token, starter = _read(post), processes.of(psutil.Process())
    if not _detach():
        return
    try:
        while process.is_alive() and _read(post) == token:
            with suppress(psutil.Error):
                psutil.Process(process.pid).wait(_SECONDS_BETWEEN_LOOKS)
        # An MCP server with a `wait` still open would catch the work as it drops.
        daemon.within(_SECONDS_FOR_THE_STARTER, lambda: not starter.is_alive())
        if _read(post) == token:
            for conversation in find_conversations():
                if conversations.leave(conversation, process):
                    with suppress(HandsoffError):
                        _give_up(conversation, handle, workspace)
            post.unlink()
    finally:
        os._exit(0)


def _read(post: Path) -> bytes | None:
    with suppress(OSError):
        return post.read_bytes()
    return None


def _detach() -> bool:
    """True in the new process, which holds none of the caller's pipes open."""
    if child := os.fork():
        os.waitpid(child, 0)
        return False
    os.setsid()
    if os.fork():
        os._exit(0)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    # Whoever stops the agent by its name signals this process too, and the agent needs a moment.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, lambda *_: signal.alarm(_SECONDS_AFTER_SIGTERM))
    return True


def _give_up(conversation: Conversation, handle: str | None, workspace: str | None) -> None:
    conversations.enter(conversation)
    chosen = settings.load()
    who = identity.resolve(chosen, handle, conversation.session, agent=conversation)
    with seating.connect(Relay, workspace, who) as relay:
        if not seating.relay_is_off(chosen, relay.context):
            how: seating.How = "exit" if conversation.left else "crash"
            spare = conversations.supervised(conversation)
            relay.perform(seating.end_legs, how, spare=spare)
