"""The client processes. They use the public SDK alone, and write down every call and answer."""

import asyncio
import inspect
import itertools
import os
import random
import sys
import threading
import time
import traceback
from pathlib import Path

from handsoff import AsyncRelay, Relay
from handsoff.baton import Parts
from handsoff.errors import HandsoffError, Unreachable
from tests.chaos.history import CATCHES, PULSE, Journal
from tests.support.batons import baton
from tests.support.waiting import is_waiting

LEASE = 0.5
PULSE_SECONDS = 0.1
REFS = [f"W-{number}" for number in range(24)]
HANDLES = ["build-agent", "review-agent", "test-agent"]
BUSY, QUIET = "busy", "quiet"


class Client:
    """Goes on until its standard input closes, so it cannot outlive the harness."""

    workspace = BUSY

    def __init__(self, journal, handle, seed, kind=Relay):
        self.handle, self.session = handle, journal.stem
        self.random = random.Random(f"{seed} {self.session}")
        self.journal = Journal(journal)
        self.relay = kind(
            self.workspace, handle, session=self.session, timeout=1, patience=0.3, snapshots=False
        )
        self._loop = asyncio.new_event_loop()
        self._marks = (f"Note {number} of {self.session}." for number in itertools.count(1))

    def run(self):
        threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
        while True:
            self.step()

    def mark(self):
        return next(self._marks)

    def finish(self, answer):
        return self._loop.run_until_complete(answer) if inspect.isawaitable(answer) else answer

    def call(self, op, action, **facts):
        """Returns the answer, or None after an error."""
        id = self.journal.begin(op=op, handle=self.handle, workspace=self.workspace, **facts)
        try:
            answer = self.finish(action())
        except HandsoffError as error:
            self.journal.end(id, result=error.code, late=getattr(error, "late_save", None))
            if isinstance(error, Unreachable):
                time.sleep(0.05)
            return None
        except Exception:
            self.journal.end(id, result="crashed", detail=traceback.format_exc())
            return None
        self.journal.end(id, **_heard(op, answer))
        return answer


def _heard(op, answer):
    if op not in CATCHES:
        return {"result": "ok"} | {name: getattr(answer, name, None) for name in ("rev", "leg")}
    if answer is None:
        return {"result": "none"}
    brief = answer.brief
    return {
        "result": "ok",
        "ref": answer.ref,
        "leg": brief.leg,
        "rev": brief.rev,
        "again": brief.again,
        "briefed": brief.baton.true_now,
    }


class Carrier(Client):
    """Competes for a few works with every kind of call, and goes on using legs that it has lost."""

    def __init__(self, *args, **more):
        super().__init__(*args, **more)
        self.legs = []

    def step(self):
        if not self.legs or self.random.random() < 0.15:
            self.random.choices([self.catch, self.meddle], [9, 1])[0]()
            return
        weights = {self.save: 50, self.save_part: 12, self.save_by_name: 4, self.renew: 6}
        weights |= {self.offer: 8, self.let_go: 5, self.carry_in_block: 1}
        act = self.random.choices(list(weights), list(weights.values()))[0]
        leg = self.random.choice(self.legs)
        if act(leg) is None and self.random.random() < 0.6:
            self.legs.remove(leg)

    def by(self, leg, op, action, **facts):
        return self.call(op, action, ref=leg.ref, turn=leg.brief.leg, **facts)

    def catch(self):
        relay, ref, mark = self.relay, self.random.choice(REFS), self.mark()
        wants = {"drops": self.random.random() < 0.7, "ready": self.random.random() < 0.7}
        op, action, facts = self.random.choices(
            [
                ("open", lambda: relay.open(ref, title="Export", baton=baton(mark), lease=LEASE),
                 {"ref": ref, "mark": mark}),
                ("reopen", lambda: relay.reopen(ref, lease=LEASE), {"ref": ref}),
                ("catch", lambda: relay.catch(ref, lease=LEASE), {"ref": ref}),
                ("take", lambda: relay.catch(ref, take=True, reason="urgent", lease=LEASE),
                 {"ref": ref}),
                ("catch", lambda: relay.catch(lease=LEASE), {}),
                ("claim", lambda: relay.claim(lease=LEASE), {}),
                ("catch_next", lambda: relay.catch_next(0.01, lease=LEASE, **wants), wants),
            ],
            [2, 2, 5, 2, 1, 1, 4],
        )[0]  # fmt: skip
        if not (leg := self.call(op, action, **facts)):
            return
        if op not in ("open", "reopen") and self.random.random() < 0.08:
            self.by(leg, "undo", lambda: relay.undo_catch(leg.brief))
        # The leg that falls off this list is left to lapse.
        if not leg.brief.again:
            self.legs = [*self.legs[-3:], leg]

    def meddle(self):
        relay, ref = self.relay, self.random.choice(REFS)
        op, action = self.random.choice(
            [
                ("decline", lambda: relay.decline(ref, "no time")),
                ("note", lambda: relay.note(ref, "The export is slow today.")),
                ("check_in", lambda: relay.check_in(resume=self.random.random() < 0.5)),
            ]
        )
        self.call(op, action, ref=ref)

    def save(self, leg):
        mark = self.mark()
        saved = self.by(leg, "save", lambda: leg.save(baton(mark)), mark=mark, base=leg.rev)
        if not saved and self.random.random() < 0.5:
            self.by(leg, "refresh", leg.refresh)
        return saved

    def save_part(self, leg):
        mark = self.mark()
        return self.by(leg, "save_part", lambda: leg.save(Parts(true_now=mark)), mark=mark)

    def save_by_name(self, leg):
        """As the CLI does: fenced by the session, not by the leg."""
        ref, mark = leg.ref, self.mark()
        return self.call(
            "save_by_name", lambda: self.relay.save(ref, baton(mark)), ref=ref, mark=mark
        )

    def renew(self, leg):
        return self.by(leg, "renew", leg.renew)

    def offer(self, leg):
        to, expires = self.random.choice(HANDLES), self.random.choice([None, None, 0.1])
        if self.random.random() < 0.5:
            return self.by(leg, "offer", lambda: leg.offer(to, expires=expires))
        mark = self.mark()
        text = baton(mark)
        return self.by(
            leg,
            "offer",
            lambda: leg.offer(to, baton=text, expires=expires),
            mark=mark,
            base=leg.rev,
        )

    def let_go(self, leg):
        op, action = self.random.choice(
            [
                ("end", leg.end),
                ("end", lambda: leg.end("crash", how="crash")),
                ("withdraw", leg.withdraw),
                ("flip", lambda: leg.flip(self.random.choice(HANDLES), "your turn")),
                ("release", leg.release),
                ("done", leg.done),
            ]
        )
        return self.by(leg, op, action)

    def carry_in_block(self, leg):
        """`with leg:`, spelt out, so that the blocking and the awaited client share it."""
        prefix = "__a" if isinstance(self.relay, AsyncRelay) else "__"
        self.finish(getattr(leg, f"{prefix}enter__")())
        for _ in range(self.random.randrange(1, 8)):
            self.save(leg)
        self.by(leg, "leave", lambda: getattr(leg, f"{prefix}exit__")(None, None, None))


class Giver(Client):
    """Passes on one work at a time where nothing else happens, so no other wake-up hides a miss."""

    workspace = QUIET

    def __init__(self, *args):
        super().__init__(*args)
        self._ways = itertools.cycle(["offer", "end", "release", "lapse"])
        self._refs = (f"{self.session}-{number}" for number in itertools.count(1))

    def step(self):
        way, ref, mark = next(self._ways), next(self._refs), self.mark()
        lease = LEASE if way == "lapse" else "10m"
        leg = self.call(
            "open",
            lambda: self.relay.open(ref, title="Export", baton=baton(mark), lease=lease),
            ref=ref,
            mark=mark,
        )
        if not leg:
            return
        self._until(lambda: is_waiting(self.relay, Waiter.name))
        acts = {"offer": lambda: leg.offer(Waiter.name), "end": leg.end, "release": leg.release}
        if way in acts and not self.call(way, acts[way], ref=ref, turn=leg.brief.leg):
            return
        self._until(lambda: self._is_settled(self.relay.show(ref)))

    def _is_settled(self, work):
        return work.last_carrier != self.handle or work.grace_until

    def _until(self, condition):
        """Gives up before the waiter's own next look, and well after it would count as late."""
        for _ in range(60):
            time.sleep(PULSE_SECONDS)
            if self.call(PULSE, condition):
                return


class Waiter(Client):
    """Waits for all that the giver passes on, with a pulse beside it."""

    workspace = QUIET
    name = "waiting-agent"

    def run(self):
        threading.Thread(target=self._pulse, daemon=True).start()
        super().run()

    def _pulse(self):
        while True:
            self.call(PULSE, self.relay.notices)
            time.sleep(PULSE_SECONDS)

    def step(self):
        wants = {"drops": True, "ready": True}
        leg = self.call("catch_next", lambda: self.relay.catch_next(lease=LEASE, **wants), **wants)
        if leg and leg.work.via == "offer":
            # Its own lapse must come back to it, though it asks for no drops.
            time.sleep(1.5 * LEASE)
            leg = self.call("catch_next", lambda: self.relay.catch_next(0.01, lease=LEASE))
            if not leg:
                time.sleep(0.01)  # The checker cannot order two calls in one millisecond.
        if leg:
            self.call("done", leg.done, ref=leg.ref, turn=leg.brief.leg)


ROLES = {
    "carrier": Carrier,
    "async-carrier": lambda *args: Carrier(*args, kind=AsyncRelay),
    "giver": Giver,
    "waiter": Waiter,
}

if __name__ == "__main__":
    role, journal, handle, seed = sys.argv[1:]
    ROLES[role](Path(journal), handle, seed).run()
