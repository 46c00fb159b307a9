"""Hypothesis drives the store, on a real server, against a small model of the rules."""

import json

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from handsoff import HandsoffError, Relay
from handsoff.store import keys
from tests.store.model import EXPIRY, LEASE, Model, tickets
from tests.support import clock
from tests.support.batons import baton

CARRIERS = [("a", "a1"), ("a", "a2"), ("b", "b1"), ("c", "c1")]
REFS = ["W-1", "W-2", "W-3"]

carriers, refs, handles = map(st.sampled_from, (CARRIERS, REFS, "abc"))
# Mostly the work's own carrier, or few runs would get far.
actors = st.one_of(st.none(), st.none(), carriers)


class Relaying(RuleBasedStateMachine):
    server = None

    def __init__(self):
        super().__init__()
        self.workspace = f"run-{next(tickets)}"
        self.relays = {who: Relay(self.workspace, who[0], session=who[1]) for who in CARRIERS}
        self.reader = self.relays[CARRIERS[0]]
        self.works, self.now, self.latest, self.superseded = {}, 2, {}, []

    def teardown(self):
        try:
            self.histories_are_whole()
            self.indexes_match_the_records()
        finally:
            for relay in self.relays.values():
                relay.disconnect()

    def act(self, who, refusal, method, *args, **more):
        """Calls the SDK, and holds it to what the model expects. True if it went through."""
        call = getattr(self.relays[who], method)
        if refusal is None:
            return call(*args, **more) or True
        with pytest.raises(HandsoffError) as raised:
            call(*args, **more)
        assert raised.value.code == refusal
        return False

    def pick(self, ref, who):
        ref = ref if ref in self.works else REFS[0]
        return ref, self.works[ref], who or self.works[ref].owner

    def blocked(self, work):
        return work.after and self.works[work.after].status not in ("done", "merged")

    def caught(self, leg, work, who):
        work.start(who, self.now)
        assert leg.baton.true_now == work.revisions[-1]
        if leg.ref in self.latest:
            self.superseded.append(self.latest[leg.ref])
        self.latest[leg.ref] = leg

    @initialize(who=carriers)
    def first_work(self, who):
        self.open(REFS[0], who, False, None, 0)

    @rule(
        ref=refs,
        who=carriers,
        ready=st.booleans(),
        after=st.none() | refs,
        priority=st.integers(0, 1),
    )
    def open(self, ref, who, ready, after, priority):
        after = after if after in self.works else None
        text = f"opened {next(tickets)}"
        more = {"ready": ready, "after": [after] * bool(after), "priority": priority}
        refusal = "already_exists" if ref in self.works else None
        if self.act(
            who, refusal, "open", ref, title="t", baton=baton(text), lease=f"{LEASE}m", **more
        ):
            work = self.works[ref] = Model(
                who, self.now + LEASE, [text], after=after, priority=priority
            )
            if ready or after:
                work.rest("ready")

    @rule(minutes=st.sampled_from([2, 6, 10]))
    def time_passes(self, minutes):
        clock.advance(self.server, self.workspace, f"{minutes}m")
        self.now += minutes
        for work in self.works.values():
            work.settle(self.now)

    @rule(ref=refs, who=actors, stale=st.sampled_from([False, False, True]))
    def save(self, ref, who, stale):
        ref, work, who = self.pick(ref, who)
        text, refusal = (
            f"saved {next(tickets)}",
            work.why_not(who) or ("conflict" if stale else None),
        )
        if self.act(who, refusal, "save", ref, baton(text), if_rev=len(work.revisions) - stale):
            work.carry_on(self.now)
            work.revisions.append(text)
            work.passes, work.releases = [], 0
            work.unflag("bouncing")
        else:
            work.late.append(text)

    @rule(ref=refs, who=actors)
    def renew(self, ref, who):
        ref, work, who = self.pick(ref, who)
        if self.act(who, work.why_not(who), "renew", ref):
            work.carry_on(self.now)

    @rule(ref=refs, who=actors, crash=st.booleans())
    def end(self, ref, who, crash):
        ref, work, who = self.pick(ref, who)
        if self.act(who, work.why_not(who), "end", ref, how="crash" if crash else None):
            work.carry_on(self.now)
            work.deadline, work.resumable = None, crash
            if work.state == "held":
                work.drop(lost=crash)

    @rule(ref=refs, who=actors, to=handles, expires=st.booleans())
    def offer(self, ref, who, to, expires):
        ref, work, who = self.pick(ref, who)
        if self.act(
            who, work.why_not(who), "offer", ref, to=to, expires=f"{EXPIRY}m" if expires else None
        ):
            work.carry_on(self.now)
            work.pass_to(who, to, flipped=False)
            work.expires = self.now + EXPIRY if expires else None

    @rule(ref=refs, who=actors)
    def withdraw(self, ref, who):
        ref, work, who = self.pick(ref, who)
        may = work.giver and work.giver[0] == who[0] and (who == work.owner or not work.deadline)
        refusal = "no_offer" if not work.to else None if may else "not_carrier"
        if self.act(who, refusal, "withdraw", ref):
            work.deadline = work.deadline and self.now + LEASE
            work.give_back()

    @rule(ref=refs, who=carriers)
    def decline(self, ref, who):
        ref, work, who = self.pick(ref, who)
        refusal = "no_offer" if not work.to else None if work.to == who[0] else "already_held"
        if self.act(who, refusal, "decline", ref, "no"):
            work.passes[-1] = (work.to, work.giver[0])
            work.give_back()

    @rule(ref=refs, who=carriers, take=st.sampled_from([False, False, True]))
    def catch(self, ref, who, take):
        ref, work, who = self.pick(ref, who)
        again = work.state == "held" and work.owner == who and not take
        refusal = None
        if (work.state == "held" and not again) or work.to not in (None, who[0]):
            refusal = "already_held"
        elif work.state == "ready" and self.blocked(work):
            refusal = "blocked"
        forced = refusal and take
        refusal = "closed" if work.state == "closed" else None if take else refusal
        leg = self.act(who, refusal, "catch", ref, take=take, reason="why", lease=f"{LEASE}m")
        if leg and again:
            work.deadline = self.now + LEASE
        elif leg:
            from_pool = work.from_pool
            self.caught(leg, work, who)
            work.from_pool = from_pool and work.from_pool if forced else work.from_pool

    def pool(self):
        return [
            work
            for work in self.works.values()
            if (work.state == "ready" or (work.lost and work.from_pool))
            and not (work.flagged or self.blocked(work))
        ]

    @rule(who=carriers)
    def claim(self, who):
        pool = self.pool()
        if leg := self.act(who, None if pool else "nothing_to_catch", "claim", lease=f"{LEASE}m"):
            work = self.works[leg.ref]
            assert any(work is one for one in pool)
            assert work.priority == max(one.priority for one in pool)
            if not any(one.lost for one in pool):
                assert work is min(pool, key=lambda one: (-one.priority, one.ticket))
            self.caught(leg, work, who)

    @rule(who=carriers, drops=st.booleans(), ready=st.booleans())
    def wait_and_catch(self, who, drops, ready):
        there = [
            work
            for work in self.works.values()
            if not work.flagged
            and (
                (work.to == who[0] and work.giver != who)
                or (work.lost and work.owner[0] == who[0])
                or (drops and work.state == "dropped")
            )
        ] + (self.pool() if ready else [])
        leg = self.relays[who].catch_next(0, drops=drops, ready=ready, lease=f"{LEASE}m")
        assert bool(leg) == bool(there)
        if leg:
            assert any(self.works[leg.ref] is one for one in there)
            self.caught(leg, self.works[leg.ref], who)

    @rule(ref=refs, who=actors, to=handles)
    def flip(self, ref, who, to):
        ref, work, who = self.pick(ref, who)
        if self.act(
            who, None if work.to == who[0] else work.why_not(who), "flip", ref, to, "yours"
        ):
            work.stop()
            work.pass_to(who, to, flipped=True)

    @rule(ref=refs, who=actors)
    def release(self, ref, who):
        ref, work, who = self.pick(ref, who)
        if self.act(who, work.why_not(who), "release", ref):
            releases = work.releases + 1
            work.rest("ready")
            work.releases, work.flagged = releases, "unwanted" if releases >= 5 else None

    @rule(
        ref=refs,
        who=actors,
        status=st.sampled_from(["done", "merged", "cancelled"]),
        take=st.booleans(),
    )
    def close(self, ref, who, status, take):
        ref, work, who = self.pick(ref, who)
        refusal = None if work.to == who[0] else work.why_not(who)
        if status == "done":
            closed = self.act(who, refusal, "done", ref)
        else:
            if refusal == "not_carrier":
                someones = work.deadline or (work.to and work.giver[0] != who[0])
                refusal = "already_held" if someones and not take else None
            closed = self.act(who, refusal, "close", ref, status, take=take)
        if closed:
            work.rest("closed")
            work.status = status

    @rule(ref=refs, who=carriers)
    def reopen(self, ref, who):
        ref, work, who = self.pick(ref, who)
        refusal = None if work.state == "closed" else "not_closed"
        if leg := self.act(who, refusal, "reopen", ref, lease=f"{LEASE}m"):
            work.status = None
            self.caught(leg, work, who)

    @precondition(lambda self: self.superseded)
    @rule(data=st.data())
    def a_superseded_leg_never_writes(self, data):
        leg = self.superseded[data.draw(st.integers(0, len(self.superseded) - 1))]
        work = self.works[leg.ref]
        text = f"zombie {next(tickets)}"
        with pytest.raises(HandsoffError) as raised:
            leg.save(baton(text))
        assert raised.value.code == ("closed" if work.state == "closed" else "not_carrier")
        work.late.append(text)

    @invariant()
    def the_board_is_the_model(self):
        assert {
            w.ref: (
                w.state,
                w.carrier,
                w.offered_to,
                w.rev,
                w.flagged,
                w.late_saves,
                bool(w.blocked_by),
            )
            for w in self.reader.status(closed=True)
        } == {
            ref: (
                *(m.state, m.owner[0] if m.deadline else None, m.to, len(m.revisions)),
                *(m.flagged, len(m.late), bool(self.blocked(m))),
            )
            for ref, m in self.works.items()
        }

    def histories_are_whole(self):
        for ref, work in self.works.items():
            for rev, text in enumerate(work.revisions, 1):
                assert self.reader.baton(ref, rev).true_now == text
            for late, text in enumerate(work.late, 1):
                assert self.reader.baton(ref, late=late).true_now == text
            live, started = None, []
            for event in self.reader.log(ref):
                if event.ended:
                    assert event.ended == live
                    live = None
                if event.via:
                    assert live is None
                    live = event.leg
                    started.append(live)
            assert started == sorted(set(started))
            assert len(started) == work.legs

    def indexes_match_the_records(self):
        client, key = self.server.client, lambda *name: keys.key(self.workspace, *name)
        records = [json.loads(client.get(key("work", ref.lower()))) for ref in self.works]

        def members(*name):
            return {id.decode() for id in client.zrange(key(*name), 0, -1)}

        def where(wanted):
            return {record["id"] for record in records if wanted(record)}

        assert members("open") == where(lambda r: r["state"] != "closed")
        assert members("dropped") == where(lambda r: r["state"] == "dropped")
        assert where(lambda r: "carrier" in r) <= members("deadlines") <= members("open")
        for handle in "abc":
            assert members("court", handle) == where(lambda r, h=handle: r.get("offered_to") == h)
        for record in records:
            assert (client.pttl(key("lease", record["id"])) > 0) == ("carrier" in record)


def test_the_store_follows_the_model(start_server, monkeypatch):
    Relaying.server = start_server(appendonly="no")
    monkeypatch.setenv("HANDSOFF_URL", Relaying.server.url)
    run_state_machine_as_test(Relaying, settings=settings(max_examples=200, stateful_step_count=60))
