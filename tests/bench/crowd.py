"""Fills a store to the benchmark's scale, and blocks a crowd of waiters on it."""

import asyncio
import resource

from handsoff import AsyncRelay, Relay
from handsoff.client import revisions
from tests.bench import texts

WORKS, OPEN, REVISIONS_EACH, WAITERS = 100_000, 2_000, 10, 1_000


def _command(store, script, body=b"", **args):
    """What the SDK would send, so that thousands can go down one pipeline."""
    return store.link.script_args(script, store.workspace, store.encode(script, args), body)


def fill(server):
    """Through the real scripts. Returns the bytes of baton text that it saved."""
    histories = [
        [revisions.prepare(text) for text in texts.history(seed, REVISIONS_EACH)]
        for seed in range(200)
    ]
    payloads = [[(one.payload, one.args) for one in history] for history in histories]
    with Relay(handle="filler") as relay:
        relay.open("FIRST", title="Loads the scripts", baton=texts.baton()).save(texts.baton(1))
        relay.done("FIRST")
        store, pipeline = relay.context.store, server.client.pipeline(transaction=False)
        for number in range(WORKS):
            (body, args), *later = payloads[number % len(payloads)]
            ref, title = f"W-{number}", f"Export batch n{number}x"
            commands = [_command(store, "open", body, ref=ref, title=title, lease_ms=10**7, **args)]
            commands += [_command(store, "save", body, ref=ref, **args) for body, args in later]
            if number % (WORKS // OPEN):
                commands.append(_command(store, "close", ref=ref, status="done", act="done"))
            for command in commands:
                pipeline.execute_command(*command)
            if number % 100 == 99:
                assert not any(b'"refused"' in reply for reply in pipeline.execute())
        assert len(relay.status()) == OPEN
        assert relay.show(f"W-{WORKS - 1}").rev == REVISIONS_EACH
    size = sum(len(one.body.text.encode()) for history in histories for one in history)
    return size * WORKS // len(histories)


async def _wait_for_ever():
    relays = [AsyncRelay(handle=f"idle-{number}", timeout=60) for number in range(WAITERS)]
    waits = []
    for relay in relays:
        waits.append(asyncio.create_task(relay.wait()))
        await asyncio.sleep(0.01)  # Real waiters do not all start, and so look again, together.
    done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    raise AssertionError(f"a waiter was woken by an offer to another: {done.pop().result()}")


if __name__ == "__main__":
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    asyncio.run(_wait_for_ever())
