"""Events and notices, a line each."""

from handsoff.store.records import Event
from handsoff.views.phrases import stamp

FLAGS = {
    "drops": "it dropped three times running",
    "bouncing": "it bounces between two handles with no new revision",
    "stalled": "its command exited without finishing, offering or releasing it",
    "unwanted": "it was released five times running with no new revision",
}


def one_line(text: str) -> str:
    """Keeps a user's text from starting a line that looks like ours."""
    return " ".join(text.split())


def _head(event: Event) -> str:
    rev, leg, to = f"r{event.rev}", f"leg {event.leg}", event.to
    caught = f"at {rev} from {event.previous} via {event.via}, {leg}"
    return {
        "open": f"at {rev}, {leg}",
        "save": rev,
        "renew": leg,
        "resume": leg,
        "reopen": leg,
        "offer": f"{rev} to {to}",
        "flip": f"to {to}" + (f" ({event.phase})" if event.phase else ""),
        "withdraw": f"from {to}",
        "expire": f"the offer to {to}",
        "catch": caught,
        "claim": caught,
        "undo": "the brief could not be delivered",
        "close": f"as {event.status}",
        "unblock": "after",
        "late_save": f"number {event.late}",
        "refusal": f"of {event.refused}",
        "note": "to all" if event.all else f"to {to}" if to else "",
        "overdue": f"{to} has not caught it" if to else "its carrier is silent",
    }.get(event.act, "")


def summary(event: Event) -> str:
    """What follows the act's name."""
    reason = FLAGS.get(event.reason or "") if event.act == "flag" else event.reason
    said = [text for text in (event.title, reason, event.text, event.detail) if text]
    return ": ".join(filter(None, (_head(event), one_line("; ".join(said)))))


def line(event: Event, *, with_ref: bool = False) -> str:
    ref = f" {event.ref}" if with_ref else ""
    joint = " " if _head(event) else ": "
    rest = joint + said if (said := summary(event)) else ""
    return f"{stamp(event.at)}{ref} {event.act} by {event.by}{rest}"


def notice(event: Event, flags: str = "") -> str:
    """An event as told to the carrier or handle that it concerns."""
    ref, by = event.ref, event.by
    why = f": {one_line(event.reason)}" if event.reason else ""
    yours = "It is yours again; carry on, or offer it to someone else."
    if event.state == "dropped":
        yours = f"It has dropped; to take it back, run `handsoff continue {ref}{flags}`."
    match event.act:
        case "note":
            return f"Note on {ref} from {by}: {one_line(event.text or '')}"
        case "decline":
            return f"{by} declined {ref}{why}. {yours}"
        case "expire":
            return f"The offer of {ref} to {event.to} expired. {yours}"
        case "withdraw":
            return f"The offer of {ref} to {event.to} was withdrawn. {yours}"
        case "undo":
            return f"{by} did not take over {ref} after all. It is as it was; carry on."
        case "refusal":
            return f"Your pending save of {ref} was refused. {event.code}: {event.detail}"
        case "late_save":
            read = f"handsoff baton {ref} --late {event.late}{flags}"
            return f"{by} saved {ref} without carrying it. Read that late save with `{read}`."
    did = {
        "catch": f"took over {ref}",
        "flip": f"passed {ref} to {event.to}",
        "purge": f"purged {ref}, with all its text",
        "release": f"put {ref} back in the pool",
        "close": f"closed {ref} as {event.status}",
    }.get(event.act, f"did {event.act} on {ref}")
    return f"{by} {did}{why}. It is no longer yours; stop work on it."
