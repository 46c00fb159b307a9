"""Block on the streams until there is work or a notice."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from handsoff.client.arguments import names
from handsoff.client.arguments.durations import Duration, lease_ms, timeout_seconds
from handsoff.client.context import Context
from handsoff.client.operations.passing import call_off, call_off_later
from handsoff.client.results import Brief, Wake
from handsoff.errors import HandsoffError, Unreachable
from handsoff.store.records import Notice, Reply
from handsoff.store.steps import INTERRUPTS, LATE_MS, LONGEST_BLOCK_MS, Pause, Steps
from handsoff.store.store import request_id


def wait(
    context: Context,
    *,
    timeout: Duration | None = None,
    drops: bool = False,
    ready: bool = False,
    label: str | None = None,
    catch: bool = False,
    lease: Duration | None = None,
    notices: bool = True,
    consume: bool = True,
    until: Callable[[], bool] = lambda: False,
) -> Steps[Wake | None]:
    """Waits for an offer to this handle or a notice; None on timeout. Outlasts a lost link.

    `drops` adds dropped work, and `ready` the pool. Only `catch` consumes an offer. With
    `consume=False` the notices come again until they are acknowledged. Once `until()` is true,
    the wait ends as at a timeout, and takes nothing.
    """
    request = request_id()
    args = {
        "request": request,
        "drops": drops,
        "ready": ready or bool(label),
        "label": label and names.label(label),
        "catch": catch,
        "lease_ms": lease_ms(lease),
        "notices": notices,
    }
    seconds = timeout_seconds(timeout)
    try:
        limit = math.inf if seconds is None else seconds
        reply = yield from _until_found(context, args, limit, until)
        if until():
            yield from _leave(context, request, catch)
            return None
        if reply and consume:
            yield from acknowledge(context, reply.notices)
    except Unreachable:
        if catch:
            call_off_later(context, request)
        raise
    except INTERRUPTS:
        yield from _leave(context, request, catch)
        raise
    if reply is None:
        return None
    brief = Brief.of(reply) if reply.outcome.brief else None
    return Wake(work=reply.work, brief=brief, notices=reply.notices)


def _leave(context: Context, request: str, catch: bool) -> Steps[None]:
    if catch:
        yield from call_off(context, request)
    with suppress(HandsoffError):
        yield from context.store.ask("leave", waiter=request)


def _until_found(
    context: Context, args: dict[str, Any], seconds: float, until: Callable[[], bool]
) -> Steps[Reply | None]:
    stop_at = time.monotonic() + seconds
    expected_by, reply = None, None
    while not until():
        block_ms = math.ceil(max(0, min(LONGEST_BLOCK_MS, (stop_at - time.monotonic()) * 1000)))
        try:
            if reply is None or not block_ms:
                reply = yield from context.call(
                    "look", block_ms=block_ms, expected_by=expected_by, **args
                )
            outcome = reply.outcome
            if outcome.cursors is None:
                return reply
            if not (outcome.block_ms or outcome.unsettled):
                return None
            sleep_ms = min(block_ms, outcome.block_ms)
            expected_by, reply = reply.now + sleep_ms + LATE_MS, None
            # A look sent ahead runs even if this process has stopped, so it must not catch.
            if sleep_ms and (args["catch"] or context.has_pending):
                yield from context.store.block(outcome.cursors, sleep_ms)
            elif sleep_ms:
                late_at = time.time() + (sleep_ms + LATE_MS) / 1000
                reply = yield from context.store.block_then(
                    outcome.cursors,
                    sleep_ms,
                    "look",
                    block_ms=block_ms,
                    expected_by=expected_by,
                    **args,
                )
                if time.time() > late_at:
                    reply = None  # This process was suspended, and the answer is old.
                elif reply and reply.outcome.cursors is None:
                    return reply
        except Unreachable as error:
            reply = None
            # A relay that was never reached is a mistake to report; one that went away may return.
            if expected_by is None or not block_ms or not error.is_temporary:
                raise
            yield Pause(min(0.25, block_ms / 1000))
    return None


def catch_next(
    context: Context,
    timeout: Duration | None,
    drops: bool,
    ready: bool,
    label: str | None,
    lease: Duration | None,
) -> Steps[Brief | None]:
    """Waits for work and catches it; None on timeout. Notices are left for `wait` or `notices`."""
    wake = yield from wait(
        context,
        timeout=timeout,
        drops=drops,
        ready=ready,
        label=label,
        lease=lease,
        catch=True,
        notices=False,
    )
    return wake.brief if wake else None


def notices(context: Context) -> Steps[tuple[Notice, ...]]:
    """What this carrier has not been shown yet. Reading them consumes nothing."""
    return (yield from context.call("read/notices")).notices


def acknowledge(context: Context, shown: Iterable[Notice]) -> Steps[None]:
    """Marks notices as shown, so that they do not come again."""
    if entries := [{"box": notice.box, "id": notice.id} for notice in shown]:
        # At worst they come again. Raising here would lose what they came with, such as a brief.
        with suppress(Unreachable):
            yield from context.store.call("acknowledge", shown=entries)
