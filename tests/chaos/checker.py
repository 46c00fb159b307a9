"""Holds a history against the promises. Each check yields one line for each breach."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate, pairwise

from tests.chaos.history import CATCHES, IN_DOUBT, NO_ANSWER, PULSE
from tests.chaos.legs import STARTS, ms, openings, standings, turns

ONE_CARRIER = "one carrier at a time"
NO_STALE_WRITE = "no stale write accepted"
SAVED_ONCE = "no accepted save lost or doubled"
NO_TEXT_LOST = "no clean text lost"
NO_GAP = "no gap in revisions"
NO_WAKE_MISSED = "no wake-up missed"
NO_CRASH = "nothing crashed"

FENCED = {"save", "save_part", "renew", "offer", "withdraw", "flip", "release", "end", "done"}

LATE_PULSES = 30
"""A waiter is late once its own process has made this many round trips, 0.1 s apart, in a row."""

OWN_LOOK_MS = 10_000
"""A waiter looks again by itself this often. If its worker dies, a lapse may wait that long."""

_RECENT = 50
"""A paused server may run a catch after its sender has given up and made this many more."""

EXPECTED = IN_DOUBT | {
    *("ok", "none", "not_found", "not_carrier", "already_held", "already_exists", "conflict"),
    *("closed", "not_closed", "no_offer", "nothing_to_catch", "choose"),
}


def _grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


class Checker:
    def __init__(self, history):
        self.history = history
        self.calls = sorted(history.calls, key=lambda call: call.began)
        self.accepted = [call for call in self.calls if call.result == "ok"]
        self.grants = [call for call in self.accepted if call.op in CATCHES and not call.again]
        self.senders = {call.mark: call for call in self.calls if call.mark}
        self.works = {stored.work.ref: stored for stored in history.works}
        self.turns = {
            (ref, turn.start.leg): turn
            for ref, stored in self.works.items()
            for turn in turns(stored.events)
        }
        self._resumed = {(e.ref, e.leg): was.turn for _, e, was in self._log() if e.act == "resume"}
        self.places = defaultdict(list)
        for ref, stored in self.works.items():
            for kind, marks in (("revision", stored.revisions), ("late save", stored.late)):
                for number, mark in marks.items():
                    self.places[mark].append((ref, kind, number))

    def breaches(self):
        checks = {
            ONE_CARRIER: [self.overlaps, self.grants_unlike_the_log, self.short_leases],
            NO_STALE_WRITE: [self.stale_revisions, self.stale_answers, self.overwrites],
            SAVED_ONCE: [self.lost_saves, self.doubles, self.old_briefs],
            NO_TEXT_LOST: [self.lost_texts, self.pending_out_of_order],
            NO_GAP: [self.gaps],
            NO_WAKE_MISSED: [self.late_waiters, self.empty_handed_waiters],
            NO_CRASH: [self.crashes],
        }
        return {name: [line for part in parts for line in part()] for name, parts in checks.items()}

    def _log(self):
        for stored in self.works.values():
            for event, before in standings(stored.events):
                yield stored, event, before

    def _turn(self, ref, leg):
        return ref, self._resumed.get((ref, leg), leg)

    def overlaps(self):
        takers = {(c.session, c.ref) for c in self.calls if c.op == "take"}
        for _, event, before in self._log():
            where = f"{event.ref} leg {event.leg} ({event.session or event.by})"
            if event.act == "resume" and (before.live or not before.may_write):
                yield f"{where} resumed a turn that had not lapsed"
            if event.act not in STARTS:
                continue
            if before.live != event.ended:
                yield f"{where} began while leg {before.live} was live"
            is_free = before.offered_to == event.by or not (before.live or before.offered_to)
            if not is_free and not (event.via == "take" and (event.session, event.ref) in takers):
                yield f"{where} was given work that was another's"

    def grants_unlike_the_log(self):
        untold = dict(self.turns)
        for call in self.grants:
            turn = untold.pop(self._turn(call.ref, call.leg), None)
            if not turn or turn.start.session != call.session:
                yield f"{call} was given leg {call.leg}, which is not its own in the log"
            elif turn.start.via == "take" and call.op != "take":
                yield f"{call} took work without asking to"

        # A turn that nobody heard of belongs to a call that failed, or whose retry found it gone.
        catches = _grouped([c for c in self.calls if c.op in CATCHES], lambda call: call.session)
        for start, superseded_at in untold.values():
            asked = [c for c in catches[start.session] if c.began <= ms(start.at) + 1]
            retried = asked and superseded_at <= asked[-1].ended
            if not retried and not any(call.result in IN_DOUBT for call in asked[-_RECENT:]):
                yield f"{start.session} was never told of leg {start.leg} of {start.ref}"

    def short_leases(self):
        lapses = {(e.ref, e.ended): e for _, e, _ in self._log() if e.reason == "lease lapsed"}
        for call in self.accepted:
            lapse = lapses.get((call.ref, call.leg))
            renews = call.op in CATCHES or call.op.startswith("save")
            if renews and lapse and ms(lapse.at) < int(call.began) + self.history.lease_ms:
                yield f"leg {call.leg} lapsed within the lease that {call} was given"

    def stale_revisions(self):
        for stored, event, before in self._log():
            call = event.act == "save" and self.senders.get(stored.revisions.get(event.rev))
            if not call:
                continue
            in_turn = not call.turn or self._turn(call.ref, call.turn) == (event.ref, before.turn)
            if not (in_turn and call.session == before.session and before.may_write):
                yield f"{call} became r{event.rev} when the work stood as {before}"

    def stale_answers(self):
        """From the clients' answers alone: a leg wrote after a later one had been given out."""
        undone = {(call.ref, call.turn) for call in self.calls if call.op == "undo"}
        kept = [call for call in self.grants if (call.ref, call.leg) not in undone]
        writes = _grouped([c for c in self.accepted if c.op in FENCED], lambda call: call.ref)
        for ref, grants in _grouped(kept, lambda call: call.ref).items():
            grants.sort(key=lambda call: call.ended)
            newest = [0, *accumulate((call.leg for call in grants), max)]
            for call in writes[ref]:
                leg = newest[bisect_left(grants, call.began, key=lambda call: call.ended)]
                if call.turn < leg:
                    yield f"{call} of leg {call.turn} began after leg {leg} was given out"

    def overwrites(self):
        """A whole baton may replace only revisions that its leg has seen or written."""
        for call in self.senders.values():
            for ref, kind, number in self.places[call.mark] if call.base is not None else ():
                for rev in range(call.base + 1, number) if kind == "revision" else ():
                    other = self.senders.get(self.works[ref].revisions[rev])
                    if other and (other.session, other.turn) != (call.session, call.turn):
                        yield f"{call} started from r{call.base} and replaced r{rev} unseen"
                        break

    def lost_saves(self):
        for call in self.accepted:
            if call.mark and (call.ref, "revision", call.rev) not in self.places[call.mark]:
                yield f"{call} was accepted as r{call.rev}, and is at {self.places[call.mark]}"

    def doubles(self):
        for mark, places in self.places.items():
            if mark and len(places) > 1:
                yield f"{self.senders.get(mark, mark)} is stored more than once: {places}"
            elif mark and places and mark not in self.senders:
                yield f"nobody sent {places}"

    def old_briefs(self):
        current = {}
        for stored in self.works.values():
            mark = None
            for event in stored.events:
                if event.act in ("open", "save"):
                    mark = stored.revisions.get(event.rev)
                if event.act in STARTS or event.act == "resume":
                    current[event.ref, event.leg] = mark
        for call in self.grants:
            if call.briefed != current.get((call.ref, call.leg), call.briefed):
                yield f"{call} was briefed with {call.briefed!r}, which was not the current baton"

    def lost_texts(self):
        for call in self.senders.values():
            places = self.places[call.mark]
            # An offer or an open that cannot reach the relay leaves the text with its caller.
            left = call.op == "open" or (call.op == "offer" and call.result in IN_DOUBT)
            if left or call.result in ("ok", "crashed", NO_ANSWER):
                continue
            if call.result == "pending" and len(places) != 1:
                yield f"{call} ended as {places}, not as one revision or one late save"
            elif call.result != "pending" and places != [(call.ref, "late save", call.late)]:
                yield f"{call} was refused, and its text is at {places}, not late save {call.late}"

    def pending_out_of_order(self):
        """A pending write is stored before its carrier's next save, offer or end of that work."""
        stored_at = {}
        for stored in self.works.values():
            for event in stored.events:
                if event.act == "save":
                    stored_at[stored.revisions.get(event.rev)] = ms(event.at)
                elif event.act == "late_save":
                    stored_at[stored.late.get(event.late)] = ms(event.at)
        waiting = defaultdict(list)
        for call in self.calls:
            if call.result == "pending":
                waiting[call.session, call.ref].append(call)
            elif call.result == "ok" and call.op in FENCED - {"renew"}:
                for pending in waiting.pop((call.session, call.ref), ()):
                    if stored_at.get(pending.mark, 0) > call.ended:
                        yield f"{call} overtook {pending}"

    def gaps(self):
        for ref, stored in self.works.items():
            logged = [event.rev for event in stored.events if event.act in ("open", "save")]
            for before, rev in pairwise([0, *logged, stored.work.rev + 1]):
                if rev != before + 1:
                    yield f"{ref} goes from r{before} to r{rev}"
        for ref, kind, number in self.places[None]:
            yield f"{kind} {number} of {ref} cannot be read"

    def _openings(self, workspace):
        for stored in self.works.values():
            if stored.workspace == workspace:
                yield from openings(stored.events)

    def late_waiters(self):
        """Counted in pulses, so that neither a fault nor a busy machine makes a waiter late."""
        pulses = _grouped([c for c in self.calls if c.op == PULSE], lambda call: call.session)
        waits = [c for c in self.calls if c.op == "catch_next" and c.session in pulses]
        for workspace, theirs in _grouped(waits, lambda call: call.workspace).items():
            for opening in self._openings(workspace):
                since = min(
                    opening.since, opening.due + OWN_LOOK_MS if opening.due else float("inf")
                )
                for wait in theirs:
                    start, end = max(since, wait.began), min(opening.until, wait.ended)
                    if start >= end or not opening.suits(wait):
                        continue
                    if (late := _in_a_row(pulses[wait.session], start, end)) >= LATE_PULSES:
                        yield f"{wait} slept on the {opening.kind} of {opening.ref}: {late} pulses"

    def empty_handed_waiters(self):
        timeouts = [call for call in self.calls if call.result == "none"]
        for workspace, waits in _grouped(timeouts, lambda call: call.workspace).items():
            for opening in self._openings(workspace):
                for wait in _within(waits, opening.since + 1, opening.until):
                    if opening.suits(wait):
                        yield f"{wait} timed out beside the {opening.kind} of {opening.ref}"

    def crashes(self):
        yield from self.history.mishaps
        for call in self.calls:
            if call.result not in EXPECTED:
                yield f"{call} {(call.detail or '')[-400:]}"


def _within(calls, start, end):
    first, last = (bisect_right(calls, at, key=lambda call: call.began) for at in (start, end))
    return [call for call in calls[first:last] if call.ended < end]


def _in_a_row(pulses, start, end):
    longest = run = 0
    for pulse in _within(pulses, start, end):
        run = run + 1 if pulse.result == "ok" else 0
        longest = max(longest, run)
    return longest
