"""What an act answers when it went through."""

from datetime import timedelta

from handsoff.client.kept.pending import Sent
from handsoff.client.results import Brief, Closed, Noted, Passed, Receiver, Saved
from handsoff.store.records import Work
from handsoff.views.events import FLAGS, notice, one_line
from handsoff.views.phrases import ago, count, stamp

# A handle seen this lately is likely to be in the middle of a turn, and to look again soon.
_LATELY = timedelta(minutes=5)
_MANY_PASSES = 3


def lease(work: Work) -> str:
    via = " via resume" if work.via == "resume" else ""
    return f"Leg {work.leg}{via}; lease expires {stamp(work.lease_expires_at)}"


def accepted(rev: int, caveat: str | None) -> str:
    return f"accepted as r{rev}" + (f" ({caveat})" if caveat else "")


def saved(result: Saved) -> str:
    lines = [accepted(result.rev, result.caveat)]
    if result.resumed:
        lines.append(lease(result.work))
    return "\n".join(lines)


def receiver(who: Receiver) -> str:
    if who.waiting:
        return f"{who.handle} was waiting and has been woken."
    if who.last_seen is None:
        return (
            f"Warning: {who.handle} has never been seen here, so nothing can wake it. "
            "Check the spelling with `handsoff handles`."
        )
    warning = "Warning: " if who.now - who.last_seen > _LATELY else ""
    return (
        f"{warning}{who.handle} is not waiting, so nothing can wake it now; "
        f"last seen {ago(who.last_seen, who.now)} ({stamp(who.last_seen)})."
    )


def _placed(head: str, brief: Brief) -> str:
    work = brief.work
    lines = [head + (f" ({brief.caveat})" if brief.caveat and brief.rev else "")]
    if work.carrier:
        lines.append(lease(work))
    if work.state == "ready" and work.blocked_by:
        lines.append(f"It enters the pool after {', '.join(work.blocked_by)}.")
    elif work.state != "held":
        lines.append(f"It is {work.standing()}.")
    if work.cancelled_after:
        lines.append(f"Warning: {', '.join(work.cancelled_after)} was cancelled.")
    if brief.receiver:
        lines.append(receiver(brief.receiver))
    return "\n".join(lines)


def opened(brief: Brief) -> str:
    return _placed(f"Opened {brief.work.ref} at r{brief.rev} (work {brief.work.number})", brief)


def reopened(brief: Brief) -> str:
    notes = [notice(event) for event in brief.attention if event.act == "note"]
    return "\n".join([_placed(f"Reopened {brief.work.ref} at r{brief.rev}", brief), *notes])


def _flag(work: Work) -> list[str]:
    if not work.flagged:
        return []
    return [f"Warning: {work.ref} is flagged, as {FLAGS[work.flagged]}; no waiter will catch it."]


def passed(verb: str, result: Passed) -> str:
    work, who = result.work, result.receiver
    assert who
    head = f"{verb} {work.ref} at r{result.rev} to {who.handle}"
    lines = [head + (f" ({result.caveat})" if result.caveat else "")]
    lines += _flag(work) or [receiver(who)]
    if work.passes >= _MANY_PASSES and not work.flagged:
        lines.append(
            f"That is {work.passes} passes with no new revision; save, or it will be flagged."
        )
    if work.offer_expires_at:
        lines.append(f"The offer expires {stamp(work.offer_expires_at)}.")
    return "\n".join([*lines, f"Stop work on {work.ref} now; the next move is {who.handle}'s."])


def returned(verb: str, work: Work) -> str:
    return "\n".join([f"{verb} the offer of {work.ref}; it is {work.standing()}.", *_flag(work)])


def released(work: Work) -> str:
    return "\n".join([f"Released {work.ref} to the pool", *_flag(work)])


def ended(work: Work) -> str:
    lines = [f"Ended {work.ref}: {work.end_reason}"]
    if work.offered_to:
        lines.append(f"The offer to {work.offered_to} stays open.")
    return "\n".join(lines + _flag(work))


def closed(result: Closed) -> str:
    work = result.work
    lines = [f"Closed {work.ref} as {work.status}"]
    if work.status == "done":
        lines += [
            f"Done when: {one_line(result.done_when) or '(not stated)'}",
            f"Evidence: {one_line(result.evidence)}",
            "Look for sibling cases that the scope missed, and open work for any that you find.",
        ]
    if result.freed:
        lines.append(f"Now in the pool: {', '.join(result.freed)}")
    return "\n".join(lines)


def noted(result: Noted) -> str:
    ref = result.work.ref
    if result.receiver:
        return f"Noted on {ref} for {result.receiver.handle}\n{receiver(result.receiver)}"
    if result.told:
        return f"Noted on {ref} for {count(result.told, 'other handle')}"
    return f"Noted on {ref}; its next carrier will see it"


def sent(result: Sent) -> str:
    what = f"Pending write for {result.write.ref}"
    if result.refusal:
        return f"{what} refused. " + str(result.refusal).replace("\n", " ")
    return f"{what} {accepted(result.rev or 0, result.caveat)}"


def available(work: Work, flags: str) -> str:
    """What a wait that catches nothing says."""
    verb = "claim" if work.state == "ready" else "continue"
    reason = work.offer_reason or work.drop_reason
    return (
        f"{work.ref} ({work.title}) is {work.standing()}{f': {reason}' if reason else ''}\n"
        f"Catch it with `handsoff {verb} {work.ref}{flags}`."
    )
