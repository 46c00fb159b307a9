"""Bugs for the checker to find. Each is an edit to a run's own copy of the product."""

from typing import NamedTuple

from tests.chaos import checker


class Bug(NamedTuple):
    breaks: str
    file: str
    right: str
    wrong: str
    needs: tuple[str, ...] = ()
    """The faults that bring it out."""

    def plant(self, code):
        file = code / "handsoff" / self.file
        source = file.read_text()
        assert source.count(self.right) == 1, f"{self.file} has changed; reword this bug: {self}"
        file.write_text(source.replace(self.right, self.wrong))


BUGS = {
    "held work can be caught": Bug(
        checker.ONE_CARRIER,
        "store/lua/catch.lua",
        "if why and not call.take then return refuse(work, why) end",
        "call.reason = 'it looked free'",
    ),
    "a lease lapses early": Bug(
        checker.ONE_CARRIER,
        "store/lua/shared/legs.lua",
        "NOW + work.lease_ms",
        "NOW + math.floor(work.lease_ms / 5)",
    ),
    "any token will do": Bug(
        checker.NO_STALE_WRITE,
        "store/lua/shared/legs.lua",
        "return work.token == call.token",
        "return true",
    ),
    "a leg is fenced only by its session": Bug(
        checker.NO_STALE_WRITE, "client/context.py", '"token": token, ', ""
    ),
    "a save replaces a revision that it has not seen": Bug(
        checker.NO_STALE_WRITE, "store/lua/save.lua", "if is_stale(work) then", "if false then"
    ),
    "a save is not written to disk": Bug(
        checker.SAVED_ONCE,
        "store/lua/shared/base.lua",
        "do redis.call(unpack(command)) end",
        "do redis.set_repl(command[2]:find(':revisions:') and redis.REPL_NONE or redis.REPL_ALL)"
        " redis.call(unpack(command)) redis.set_repl(redis.REPL_ALL) end",
        ("server killed",),
    ),
    "a retry is applied again": Bug(
        checker.SAVED_ONCE,
        "store/lua/shared/run.lua",
        "redis.call('GET', key.request(call.request))",
        "nil",
        ("replies lost",),
    ),
    "a pending write forgets its request": Bug(
        checker.SAVED_ONCE,
        "client/operations/carrying.py",
        "request=request,\n        ref=ref,",
        "request=request_id(),\n        ref=ref,",
        ("link cut after a save",),
    ),
    "a pending write is not kept": Bug(
        checker.NO_TEXT_LOST,
        "client/operations/carrying.py",
        "context.outbox.keep(write)",
        "pass",
        ("memory full",),
    ),
    "a refused save is not kept": Bug(
        checker.NO_TEXT_LOST, "store/lua/shared/run.lua", "keep_late(work, why)", "nil"
    ),
    "a revision number is skipped": Bug(
        checker.NO_GAP,
        "store/lua/shared/revisions.lua",
        "work.rev + 1,",
        "work.rev + (work.rev == 7 and 2 or 1),",
    ),
    "an offer wakes nobody": Bug(
        checker.NO_WAKE_MISSED,
        "store/lua/shared/index.lua",
        "key.inbox(work.offered_to)",
        "nil",
    ),
    "a drop wakes nobody": Bug(
        checker.NO_WAKE_MISSED, "store/lua/shared/index.lua", "key.drop_wakes", "nil"
    ),
    "a waiter overlooks a handle's own lapse": Bug(
        checker.NO_WAKE_MISSED, "store/lua/look.lua", "first_in(key.lost(call.handle))", "nil"
    ),
    "a script fails": Bug(
        checker.NO_CRASH, "store/lua/renew.lua", "carry_on(work, not call.auto)", "carry_on()"
    ),
}
