"""From the name that a script gives a refusal to the error that the caller gets."""

from collections.abc import Mapping
from typing import NamedTuple

from handsoff import errors
from handsoff.store.records import Reply, Work
from handsoff.store.scripts import FORMAT


class Refusal(NamedTuple):
    kind: type[errors.HandsoffError]
    message: str
    detail: str
    fix: str
    code: str = ""


# In a fix, `{as}` repeats the caller's own --as and -w, so that the command works as printed.
_TAKE = "`handsoff continue {ref} --take --reason 'taking over'{as}`"
_SHOW = "see how it stands with `handsoff show {ref}{as}`"

REFUSALS = {
    "not_found": Refusal(
        errors.NotFound,
        "There is no work named {ref} here.",
        "{ref} is not in workspace {workspace}",
        "list the work with `handsoff status{as}`",
    ),
    "no_revision": Refusal(
        errors.NotFound,
        "{ref} has no such revision.",
        "{ref} is at r{rev}",
        "print the current one with `handsoff baton {ref}{as}`",
    ),
    "no_late_save": Refusal(
        errors.NotFound, "{ref} has no such late save.", "{ref} has {late_saves}", _SHOW
    ),
    "no_prerequisite": Refusal(
        errors.NotFound,
        "There is no work named {detail} to wait for.",
        "{detail} is not in workspace {workspace}",
        "open it first, or find its name with `handsoff status{as}`",
    ),
    "nothing_to_catch": Refusal(
        errors.NotFound,
        "There is nothing for {handle} to catch.",
        "no offer to {handle} and no dropped work in workspace {workspace}",
        "wait for an offer with `handsoff wait --catch{as}`",
        "nothing_to_catch",
    ),
    "pool_empty": Refusal(
        errors.NotFound,
        "The pool has nothing to claim.",
        "no such work is ready in workspace {workspace}",
        "wait for some with `handsoff wait --ready --catch{labelled}{as}`",
        "nothing_to_catch",
    ),
    "choose": Refusal(
        errors.Conflict,
        "{count} pieces of work are dropped; name the one to catch.",
        "{choices}",
        "for the oldest, run `handsoff continue {first_choice}{as}`",
        "choose",
    ),
    "exists": Refusal(
        errors.Conflict,
        "There is work named {ref} already.",
        "{ref} exists and is {standing}",
        "choose another name, or " + _SHOW,
        "already_exists",
    ),
    "not_carrier": Refusal(
        errors.NotCarrier,
        "You do not carry {ref}; it is {standing}.",
        "{ref} is {standing}",
        "{way_in}",
    ),
    "leg_ended": Refusal(
        errors.NotCarrier,
        "Your leg on {ref} has ended.",
        "{ref} is {standing}",
        "{way_in}",
    ),
    "held": Refusal(
        errors.AlreadyHeld,
        "{ref} is {standing}.",
        "{ref} is {standing}",
        "read it with `handsoff baton {ref}{as}`, or take it over with " + _TAKE,
    ),
    "offered_elsewhere": Refusal(
        errors.AlreadyHeld,
        "{ref} is in {offered_to}'s court.",
        "{ref} is {standing}",
        "leave it to {offered_to}, or take it over with " + _TAKE,
    ),
    "reserved": Refusal(
        errors.AlreadyHeld,
        "{ref} is kept for the successor that its giver started.",
        "{ref} is {standing}, for session {reserved_for}",
        "leave it to that session, or take it over with " + _TAKE,
    ),
    "take_needed": Refusal(
        errors.AlreadyHeld,
        "{ref} is {standing}.",
        "{ref} is {standing}",
        "add --take to close it anyway; they will be told",
    ),
    "reason_needed": Refusal(
        errors.UsageError,
        "Taking {ref} from another handle needs a reason.",
        "{ref} is {standing}",
        "say why, as in " + _TAKE,
    ),
    "not_in_pool": Refusal(
        errors.Conflict,
        "{ref} is not in the pool.",
        "{ref} is {standing}",
        "catch it with `handsoff continue {ref}{as}`",
        "not_in_pool",
    ),
    "blocked": Refusal(
        errors.Conflict,
        "{ref} must wait for other work.",
        "{ref} comes after {blocked_by}",
        "finish that first, or stop waiting with `handsoff amend {ref} --not-after {blocker}{as}`",
        "blocked",
    ),
    "cycle": Refusal(
        errors.Conflict,
        "{ref} would wait for itself.",
        "{detail}",
        "leave out one of those --after",
        "cycle",
    ),
    "stale": Refusal(
        errors.Conflict,
        "{ref} has a newer baton than the one you started from.",
        "{ref} is at r{rev}, saved by {saved_by}",
        "read it with `handsoff baton {ref}{as}`, add your changes to that, and save again",
    ),
    "changed_hands": Refusal(
        errors.Conflict,
        "{ref} changed hands meanwhile: it is {standing}.",
        "nothing was changed",
        "send it again if you still mean it",
    ),
    "overtaken": Refusal(
        errors.Conflict,
        "{ref} was saved again while this write was pending.",
        "{ref} is at r{rev}, saved by {saved_by}",
        "read it with `handsoff baton {ref}{as}` and add what is missing",
    ),
    "closed": Refusal(
        errors.Conflict,
        "{ref} is closed.",
        "{ref} is {standing}",
        "stop work on it; `handsoff log {ref}{as}` says who closed it and why, "
        "and `handsoff reopen {ref}{as}` opens it again",
        "closed",
    ),
    "not_closed": Refusal(
        errors.Conflict, "{ref} is not closed.", "{ref} is {standing}", _SHOW, "not_closed"
    ),
    "no_offer": Refusal(
        errors.Conflict, "{ref} has no open offer.", "{ref} is {standing}", _SHOW, "no_offer"
    ),
    "not_giver": Refusal(
        errors.NotCarrier, "The offer of {ref} is not yours.", "{ref} is {standing}", _SHOW
    ),
    "not_participant": Refusal(
        errors.Conflict,
        "{detail} takes no part in {ref}.",
        "the participants are {participants}",
        "{join}",
        "not_participant",
    ),
    "not_offerable": Refusal(
        errors.QualityRefused,
        "This baton is not ready to offer; fill the named section.",
        "{detail}",
        "fill {section} with what the next carrier must know, then offer again",
    ),
    "no_evidence": Refusal(
        errors.QualityRefused,
        "Nothing shows that {ref} is done. {done_when}",
        "Evidence: empty",
        "check that, look for sibling cases that the scope missed, "
        "then say how you know with --evidence",
    ),
    "undone": Refusal(
        errors.Conflict,
        "The catch was called off.",
        "its brief could not be delivered",
        "catch it again with `handsoff continue{as}`",
    ),
    "purged": Refusal(
        errors.NotFound,
        "That work has been purged.",
        "it was purged before the answer to this call arrived",
        "stop work on it; `handsoff status{as}` lists what there is",
    ),
    "newer_format": Refusal(
        errors.Unreachable,
        "A newer handsoff wrote this workspace; nothing was read or written.",
        f"workspace {{workspace}} is in format {{detail}}; this release knows format {FORMAT}",
        "upgrade handsoff-relay",
        "newer_format",
    ),
}


def _about(work: Work, call: Mapping[str, object], flags: str) -> dict[str, object]:
    handle = str(call.get("handle"))
    free = work.state in ("dropped", "ready") or work.offered_to == handle
    way_in = (
        "catch it with `handsoff continue {ref}{as}`"
        if free
        else "stop work on it, or take it over with " + _TAKE
    )
    if work.state == "ready" and work.blocked_by:
        way_in = "it must wait for other work; " + _SHOW
    is_named_session = work.session == call.get("session") and not call.get("terminal")
    if is_named_session and work.carrier not in (None, handle):
        way_in = f"this session holds it under another handle; add --as {work.carrier}"
    return dict(work) | {
        "standing": work.standing(handle),
        "way_in": way_in.format_map({"ref": work.ref, "as": flags}),
        "blocker": next(iter(work.blocked_by), ""),
        "blocked_by": ", ".join(
            ref + " (cancelled)" * (ref in work.cancelled_after) for ref in work.blocked_by
        ),
    }


def error_for(
    reply: Reply, call: Mapping[str, object], workspace: str, flags: str
) -> errors.HandsoffError:
    outcome, work = reply.outcome, reply.work
    refusal = REFUSALS.get(outcome.refused or "")
    if refusal is None:
        return errors.StateRefused("The relay refused.", str(outcome.refused), "upgrade handsoff")
    participants = work.participants if work else call.get("participants", ())
    done_when = reply.revision.baton.done_when if reply.revision else ""
    add = f"--add-participant {outcome.detail}{flags}"
    words = {
        **call,
        **(_about(work, call, flags) if work else {}),
        "workspace": workspace,
        "as": flags,
        "labelled": f" --label {call['label']}" if call.get("label") else "",
        "detail": outcome.detail,
        "count": outcome.count,
        "section": outcome.detail.partition(":")[0],
        "participants": ", ".join(participants) if isinstance(participants, tuple | list) else "",
        "join": f"add them with `handsoff amend {work.ref} {add}`" if work else "list them too",
        "choices": ", ".join(f"{w.ref} ({w.title}; from {w.last_carrier})" for w in reply.works),
        "first_choice": reply.works[0].ref if reply.works else "",
        "done_when": f"Done when: {' '.join(done_when.split()) or '(not stated)'}",
    }
    detail = refusal.detail.format_map(words)
    if outcome.late:
        show = f"handsoff baton {words['ref']} --late {outcome.late}{flags}"
        detail += f"; your baton is kept as late save {outcome.late} (`{show}`)"
    error = refusal.kind(
        refusal.message.format_map(words), detail, refusal.fix.format_map(words), code=refusal.code
    )
    if isinstance(error, errors.StateRefused):
        error.late_save = outcome.late
    return error
