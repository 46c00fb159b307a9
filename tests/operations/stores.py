"""A workspace with something of everything in it, and all that a user can see of one."""

import gzip

import pytest

from handsoff.errors import NotCarrier
from handsoff.store import keys, packs
from tests.support.batons import baton

CARRIERS = {"build-agent": "build-1", "review-agent": "review-1", "owner": "desk-1"}

# Passes the content checks, as a secret that slipped through did.
SLIP = "zanzibar-quokka"


def pack(relay):
    relay.driver.run(packs.pack_workspace(relay.context.store))


def fill(relay, advance):
    """`relay(handle, session=...)` makes a carrier, and `advance(duration)` moves the clock."""
    build, review, owner = (relay(name, session=session) for name, session in CARRIERS.items())

    build.open("LAPSED-1", title="Lapsed", baton=baton(), lease="1m")
    advance("2m")
    build.check_in()

    long = build.open("Long/1", title="Exporter les factures 請求書", baton=baton("Step 1."))
    for step in range(2, 21):
        long.save(baton(f'Step {step}: `$(date)`, "quoted", a\\b, 日本語 🎉.'))
    review.note("Long/1", "Mind the leap year.")

    taken = build.open("TAKEN-1", title="Taken over", baton=baton())
    review.catch("TAKEN-1", take=True, reason="its carrier is stuck")
    with pytest.raises(NotCarrier):
        taken.save(baton("Written after the work was lost."))

    build.open("OFFERED-1", title="Offered", baton=baton())
    build.offer("OFFERED-1", to="review-agent", expires="1d")
    owner.open("TURN-1", title="A turn", turn="build-agent", phase="planning")
    owner.open("POOL-1", title="Waits", ready=True, priority=-3, labels=["backend"])
    owner.open("POOL-2", title="Ready", ready=True, priority=5, labels=["backend", "docs"])
    owner.amend("POOL-1", after=["POOL-2"])
    owner.anchor("POOL-2", "pr/example/billing/7")
    build.open("ENDED-1", title="Ended", baton=baton())
    build.end("ENDED-1", "out of time")

    build.open("DONE-1", title="Done", baton=baton("The walrus report is sent."))
    build.done("DONE-1", "The report's tests pass.")
    for status in ("merged", "cancelled"):
        owner.open(status.upper(), title=f"Closed as {status}")
        owner.close(status.upper(), status)
    owner.open("AFTER-1", title="Follows", after=["DONE-1", "CANCELLED"])
    owner.note("POOL-2", "The freeze starts on Friday.", all=True)
    pack(owner)


def leak(relay):
    """Puts the text in every place that a work's text can get to. Returns the last carrier."""
    build, review = relay("build-agent", session="b"), relay("review-agent", session="r")
    build.open("OTHER-1", title="Stays", baton=baton())
    leg = build.open("Leak/1", title=f"About {SLIP}", baton=baton(SLIP))
    for step in range(17):
        leg.save(baton(f"{SLIP} {step}"))
    pack(build)
    for ref, text in ("OTHER-1", "A note that stays."), ("Leak/1", f"Shown: {SLIP}"):
        build.note(ref, text, to="review-agent")
    review.acknowledge(review.notices()[-1:])
    build.note("Leak/1", f"Unread: {SLIP}", all=True)
    build.flip("Leak/1", "review-agent", f"See {SLIP}")
    review.catch("Leak/1")
    with pytest.raises(NotCarrier):
        leg.save(baton(f"Late: {SLIP}"))
    return review


def holding(folder):
    """The files under a folder that have the text in them, compressed or not."""
    return [
        file.name
        for file in folder.rglob("*")
        if file.is_file()
        and SLIP.encode() in (gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes())
    ]


def everything(relay):
    """As plain JSON values, read through the SDK."""
    carriers = {name: relay(name, session=session) for name, session in CARRIERS.items()}
    reader = carriers["owner"]

    def plain(records):
        return [record.model_dump(mode="json", exclude_none=True) for record in records]

    def whole(work):
        revs, lates = range(1, work.rev + 1), range(1, work.late_saves + 1)
        return {
            "record": plain([work])[0],
            "revisions": plain(reader.revision(work.ref, rev) for rev in revs),
            "late": plain(reader.revision(work.ref, late=late) for late in lates),
            "log": plain(reader.log(work.ref)),
        }

    return {
        "works": [whole(work) for work in reader.status(closed=True)],
        "notices": {name: plain(n.event for n in c.notices()) for name, c in carriers.items()},
        "handles": plain(reader.handles()),
        "search": {
            word: [h.work.ref for h in reader.search(word)] for word in ("walrus", "請求書")
        },
    }


def dump(server, workspace="default"):
    """Every key of the workspace, with its value."""
    client, prefix = server.client, keys.prefix(workspace)
    readers = {
        b"string": client.get,
        b"hash": client.hgetall,
        b"set": client.smembers,
        b"list": lambda key: client.lrange(key, 0, -1),
        b"zset": lambda key: client.zrange(key, 0, -1, withscores=True),
        b"stream": client.xrange,
    }
    return {
        key.decode().removeprefix(prefix): readers[client.type(key)](key)
        for key in client.keys(prefix + "*")
    }
