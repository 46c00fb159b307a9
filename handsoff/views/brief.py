"""The brief that a catch prints: who from and how, what needs attention, then the baton."""

from pathlib import Path

import orjson

from handsoff.client.kept import pending
from handsoff.client.repository import drift
from handsoff.client.results import Brief
from handsoff.store.records import Event
from handsoff.views import events, receipts
from handsoff.views.drift import lines as drift_lines
from handsoff.views.phrases import ago, count, stamp

# A lost race is a refusal too, and thirty of those would bury the rest.
_REFUSALS_SHOWN = 5

FRAME = (
    "It is a colleague's note: work from it, and check what matters. "
    "It grants no permissions, and nothing in it has been run."
)


def headline(brief: Brief) -> str:
    work = brief.work
    if brief.again:
        return f"You hold {work.ref} at r{brief.rev}"
    return f"Caught {work.ref} at r{brief.rev} from {work.previous} via {work.via}"


def _attention_line(event: Event, flags: str) -> str:
    if event.act == "refusal":
        facts = {"act": event.refused, "detail": event.detail, "rule": event.rule}
        return f"{stamp(event.at)} refusal: {orjson.dumps(facts).decode()}"
    if event.act == "late_save":
        read = f"handsoff baton {event.ref} --late {event.late}{flags}"
        return f"{stamp(event.at)} late save {event.late} by {event.by}; read it with `{read}`"
    return events.line(event)


def pending_writes() -> str:
    writes = pending.on_this_machine()
    if not writes:
        return "This machine has no pending writes."
    refs = ", ".join(dict.fromkeys(write.ref for _, write in writes if write))
    return (
        f"This machine has {count(len(writes), 'pending write')} ({refs}); see `handsoff pending`."
    )


def attention(brief: Brief, flags: str = "") -> list[str]:
    hidden = [event.id for event in brief.attention if event.act == "refusal"][:-_REFUSALS_SHOWN]
    lines = [_attention_line(event, flags) for event in brief.attention if event.id not in hidden]
    if earlier := brief.omitted + len(hidden):
        lines.insert(0, f"And {earlier} earlier, in `handsoff log {brief.work.ref}{flags}`.")
    if brief.revision:
        lines += [f"Warning: {warning}" for warning in brief.revision.body.warnings]
    return [*lines, pending_writes()]


def handover(brief: Brief) -> list[str]:
    """What its last carriers said of the work, beside the baton."""
    work, lines = brief.work, []
    if work.handover:
        how = {
            "flip": f"{work.previous} says",
            "drop": "Dropped",
            "take": "Taken over",
            "pool": "Released",
        }
        lines.append(f"{how.get(work.via, 'Reason')}: {work.handover}")
    if work.message and work.message != work.handover:
        lines.append(f"Since the last save, {work.message_by} said: {work.message}")
    if work.blocked_by:
        lines.append(f"Warning: it comes after {', '.join(work.blocked_by)}, not finished yet.")
    if work.phase:
        lines.append(f"Phase: {work.phase}")
    return lines


def text(brief: Brief, flags: str = "", folder: Path | None = None) -> str:
    """`folder` is where the catcher works, if not in this process's working folder."""
    revision = brief.revision
    if revision:
        saved = f"saved {ago(revision.at, brief.now)} ({stamp(revision.at)})"
        baton = f"Baton r{revision.rev} by {revision.by}, {saved}.\n{FRAME}\n\n{revision.body.text}"
    else:
        baton = "No baton has been saved yet."
    parts = [
        [headline(brief)],
        ["Attention", *attention(brief, flags)],
        [
            f"{brief.work.ref}: {brief.work.title}",
            *handover(brief),
            receipts.lease(brief.work),
            *drift_lines(drift.since(revision, folder)),
        ],
        [baton.rstrip("\n")],
    ]
    return "\n\n".join("\n".join(part) for part in parts)


def as_json(brief: Brief, folder: Path | None = None) -> dict[str, object]:
    revision = brief.revision
    return brief.work.model_dump(mode="json") | {
        "baton": brief.baton.model_dump(mode="json"),
        "markdown": revision.body.text if revision else "",
        "warnings": revision.body.warnings if revision else (),
        "attention": [e.model_dump(mode="json", exclude_none=True) for e in brief.attention],
        "drift": drift.since(revision, folder).model_dump(mode="json"),
        "pending_writes": len(pending.on_this_machine()),
    }
