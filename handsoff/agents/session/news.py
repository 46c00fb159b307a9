"""What is new for a session since it was last told: offers, notes, and work that it lost."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from handsoff.agents.session import seating
from handsoff.agents.session.seating import SeatReport
from handsoff.agents.session.told import Told, receipts_for
from handsoff.client.operations import github, reading, waiting
from handsoff.errors import NotFound
from handsoff.store.records import Event, Notice, Work
from handsoff.store.steps import Steps
from handsoff.views import events, recap

_OFFERS_NAMED = 5
_UNCHOSEN = (seating.LAPSED, *seating.ENDINGS.values())
_MOVES = ("catch", "claim", "flip", "release", "close")
_AFTER_AN_OFFER = (*_MOVES, "offer", "withdraw", "expire", "decline", "done")


def _name(report: SeatReport, work: Work) -> str:
    return " ".join((*seating.seat_of(report.context), work.ref))


def offer_name(report: SeatReport, work: Work) -> str:
    """The same work offered again is a new offer."""
    return f"{_name(report, work)} {work.since.isoformat()}"


class News:
    """Gather it, show `lines`, and only then `settle` it and store `told`.

    What does not fit in `room` is left for the next time.
    """

    def __init__(self, reports: Sequence[SeatReport], told: Told, room: int = recap.ROOM) -> None:
        self.lines: list[str] = []
        self.room = room
        self._reports, self._told = reports, told
        self._notices: list[tuple[SeatReport, list[Notice]]] = []
        self._receipts: list[Path] = []

    def _add(self, line: str) -> bool:
        line = recap.fit(line, recap.ROOM * 3 // 4)
        if fits := recap.size(line) <= self.room:
            self.lines.append(line)
            self.room -= recap.size(line)
        return fits

    def gather(self, *, whole_court: bool = False, in_turn: bool = True) -> Steps[None]:
        yield from self._lost_legs()
        yield from self._offers(whole_court, in_turn)
        for file, line in receipts_for(self._reports[0].context.identity.session):
            if self._add(line):
                self._receipts.append(file)
        for report in self._reports:
            said = [
                n for n in report.found.notices if self._add(events.notice(n.event, report.flags))
            ]
            self._notices.append((report, said))

    def settle(self) -> Steps[None]:
        for file in self._receipts:
            file.unlink(missing_ok=True)
        for report, shown in self._notices:
            yield from waiting.acknowledge(report.context, shown)

    def _history(self, name: str) -> Steps[list[Event]]:
        workspace, handle, ref, *_ = name.split()
        for report in self._reports:
            if seating.seat_of(report.context) == (workspace, handle):
                try:
                    return (yield from reading.log(report.context, ref))
                except NotFound:
                    break
        return []

    def _lost_legs(self) -> Steps[None]:
        """Whoever catches dropped work takes it from nobody, so the relay leaves no notice."""
        legs = {_name(report, work): work for report in self._reports for work in report.legs}
        session = self._reports[0].context.identity.session
        kept = {name: work.leg for name, work in legs.items() if work.state != "offered"}
        for name, leg in self._told.legs.items():
            move = None if name in legs else _move_after(leg, (yield from self._history(name)))
            if move and move.session != session:
                as_catch = move.model_copy(update={"act": move.act.replace("claim", "catch")})
                if not self._add(events.notice(as_catch)):
                    kept[name] = leg
        self._told.legs = kept

    def _offers(self, whole_court: bool, in_turn: bool) -> Steps[None]:
        told = self._told.offers
        court = {offer_name(d, work): (d, work) for d in self._reports for work in d.found.court}
        for name in [name for name in told if name not in court]:
            line = self._why_gone(name, (yield from self._history(name)))
            if line is None or self._add(line):
                del told[name]

        due = [name for name in court if whole_court or not told.get(name)]
        due.sort(key=lambda name: (not court[name][1].reserved_for, name in told))
        for name in due[:_OFFERS_NAMED]:
            report, work = court[name]
            found = (yield from github.statuses(report.context, [work])) if work.github else {}
            status = found[work.github].summary if work.github in found else None
            if self._add(recap.offer(work, report.found.now, report.flags, status)):
                told[name] = in_turn or told.get(name, False)
        if rest := due[_OFFERS_NAMED:]:
            flags = court[rest[0]][0].flags
            if self._add(f"More offers wait for you; `handsoff mine{flags}` lists them all."):
                told.update({name: in_turn or told.get(name, False) for name in rest})

    def _why_gone(self, name: str, history: list[Event]) -> str | None:
        """None if the session knows: it was its own doing, or a notice says it."""
        _, handle, ref, since = name.split()
        offer, event = next(_after_offer(history, since), (None, None))
        noticed = (notice.event.id for report in self._reports for notice in report.found.notices)
        if offer is None or event is None or event.id in noticed:
            return None
        session = self._reports[0].context.identity.session
        moved = {
            "flip": event.to != handle and f"passed it to {event.to}",
            "release": "put it back in the pool",
            "close": f"closed it as {event.status}",
            "done": "closed it as done",
        }.get(event.act)
        # These name no session, so the handle's act is taken for this one's, unless it gave too.
        is_anothers = event.by != handle or offer.by == handle
        what = {
            "withdraw": f"was withdrawn by {event.by}",
            "expire": "has expired",
            "offer": event.to != handle and f"was withdrawn: it is now offered to {event.to}",
            "catch": event.session != session
            and (event.via != "take" or event.by == handle)
            and f"was caught by another session of {handle}",
        }.get(event.act, moved and is_anothers and f"is gone: {event.by} {moved}")
        return f"The offer of {ref} to you {what}. Do not start on it." if what else None


def _after_offer(history: list[Event], since: str) -> Iterator[tuple[Event, Event]]:
    """The offer that was made at `since`, with each later act that would end it."""
    offer = None
    for event in history:
        if offer and event.act in _AFTER_AN_OFFER:
            yield offer, event
        elif event.act in ("offer", "flip") and event.at.isoformat() == since:
            offer = event


def _move_after(leg: int | None, history: list[Event]) -> Event | None:
    """What became of the work after the leg ended without its carrier's choosing."""
    dropped = False
    for event in history:
        if event.ended == leg and event.act in ("drop", "end") and event.reason in _UNCHOSEN:
            dropped = True
        elif dropped and event.act == "resume":
            leg, dropped = event.leg, False
        elif dropped and event.act in _MOVES:
            return event
    return None
