import gzip
import io
import json
import os
import pty
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from handsoff import Parts
from handsoff.baton.checks import screen
from handsoff.client.upkeep import archive, purge, screening
from handsoff.errors import Conflict, ContentRefused, FormatRefused, HandsoffError, NotCarrier
from handsoff.store import packs
from tests.operations import prose
from tests.operations.stores import dump, everything, fill, pack
from tests.support.batons import baton, secret
from tests.support.waiting import is_waiting, until

# What a restore need not carry over: wake-ups, replies to replay, and lists for the worker.
PASSING = ("request:", "catches:", "inbox:", "wakes:", "events", "packable", "restores", "meta")
RENUMBERED = ("notices:", "boxes")
# In another spelling of the same JSON. `everything` compares them.
JSON = ("work:", "history:", "attention:")


def exported(relay, progress=lambda *_: None):
    file = io.BytesIO()
    relay.perform(archive.export, file.write, progress)
    return file.getvalue()


def restore(relay, data, **options):
    return relay.perform(archive.restore, io.BufferedReader(io.BytesIO(data)), **options)


def edited(data, change):
    lines = [json.loads(line) for line in data.splitlines()]
    change(lines)
    return b"".join(json.dumps(line).encode() + b"\n" for line in lines)


def first(lines, type):
    return next(line for line in lines if line["type"] == type)


@pytest.fixture
def full(relay, advance):
    """The export of a workspace with something of everything."""
    fill(relay, advance)
    advance("2m", "copy")
    return exported(relay())


@pytest.fixture
def copy(relay):
    return partial(relay, workspace="copy")


def many(relay, count):
    for number in range(count):
        relay.open(f"W-{number}", title="One of many", baton=baton("Words. " * 700), ready=True)


def test_a_workspace_round_trips(full, server, relay, copy, cli, scratch):
    (scratch / "all.jsonl").write_text(cli("export").out)
    assert cli("restore", "all.jsonl", "-w", "copy").lines == [
        "Restored 12 works from workspace default into workspace copy"
    ]

    assert everything(copy) == everything(relay)
    there, here = (
        {
            key: len(value) * isinstance(value, list) if key.startswith(JSON) else value
            for key, value in dump(server, name).items()
            if not key.startswith(PASSING + RENUMBERED)
        }
        for name in ("default", "copy")
    )
    assert here == there


def test_work_goes_on_after_a_restore(full, copy, cli):
    cli("restore", "-", "-w", "copy", stdin=gzip.compress(full))
    build, review = copy("build-agent", session="build-1"), copy("review-agent")

    assert build.save("Long/1", baton()).rev == 21
    with pytest.raises(NotCarrier):
        build.save("TAKEN-1", baton())
    caught = review.catch()
    assert caught.ref == "OFFERED-1"
    assert caught.work.leg > max(w.leg for w in build.status(closed=True) if w.ref != caught.ref)
    assert review.claim(label="backend").ref == "POOL-2"
    assert review.done("POOL-2", "It works.").freed == ("POOL-1",)
    assert build.open("NEW-1", title="New").work.number == 13
    attention = build.catch("TAKEN-1", take=True, reason="back again").brief.attention
    assert "late_save" in [event.act for event in attention]


def test_a_restore_wakes_whoever_waits_for_its_work(full, copy):
    copy().open("OTHER-1", title="Other")
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(copy("review-agent").catch_next, 60)
        until(lambda: is_waiting(copy(), "review-agent"))
        restore(copy(), full, merge=True)
        assert waiter.result().ref == "OFFERED-1"


def test_a_lease_that_ran_out_meanwhile_drops_with_grace(full, copy, advance):
    advance("1h", "copy")
    restore(copy(), full)
    work = copy().show("Long/1")
    assert (work.state, work.lapsed_in_gap) == ("dropped", True)
    assert copy("build-agent", session="build-1").save("Long/1", baton()).resumed


def test_long_histories_arrive_packed(server, relay, copy):
    agent, texts = relay(), [baton(f"Step {n}.") for n in range(2 * packs.SPAN + 2)]
    for ref, count in ("A-1", packs.SPAN), ("A-2", packs.SPAN + 1), ("A-3", len(texts)):
        leg = agent.open(ref, title="Long", baton=texts[0])
        for number, text in enumerate(texts[1:count]):
            leg.save(text)
            if number == 140:
                pack(agent)
    restore(copy(), exported(agent))

    assert everything(copy)["works"] == everything(relay)["works"]
    assert [len(dump(server, "copy")[f"revisions:a-{n}"]) for n in (1, 2, 3)] == [1, 1, 1]


def test_each_work_is_consistent_while_agents_and_packers_go_on(relay, copy):
    agent = relay()
    leg = agent.open("A-1", title="Busy", baton=baton())
    for step in range(200):
        leg.save(baton(f"Step {step}. " + "Words. " * 700))
    pages = []

    def meanwhile(*_):
        pages.append(leg.save(baton(f"Meanwhile {len(pages)}.")))
        pack(agent)

    restore(copy(), exported(relay(), meanwhile))
    assert len(pages) > 1
    (was,), (now,) = everything(copy)["works"], everything(relay)["works"]
    assert was["revisions"] == now["revisions"][:201]
    assert was["log"] == now["log"][:201]


def test_a_prerequisite_that_finished_during_the_export_blocks_nothing(relay, copy):
    agent = relay()
    agent.open("WAITS", title="Waits", ready=True)
    many(agent, 90)
    agent.open("FIRST", title="First", baton=baton())
    agent.amend("WAITS", after=["FIRST"])

    def meanwhile(*_):
        if agent.show("FIRST").state == "held":
            agent.done("FIRST")

    data = exported(relay(), meanwhile)
    assert b'"blocked_by"' in data
    restore(copy(), data)
    assert copy().claim().ref == "WAITS"


def test_an_export_that_a_purge_cuts_into_fails(relay):
    agent = relay()
    leg = agent.open("A-1", title="Long", baton=baton())
    for _ in range(100):
        leg.save(baton("Words. " * 700))
    with pytest.raises(Conflict, match="purged while"):
        exported(relay(), lambda *_: agent.perform(purge.purge, "A-1"))


def test_it_never_overwrites(full, server, copy, cli):
    before = dump(server)
    assert "never overwrites" in cli("restore", "-", "--merge", stdin=full, code=3).err
    assert dump(server) == before

    copy().open("OTHER-1", title="Other")
    assert "--merge" in cli("restore", "-", "-w", "copy", stdin=full, code=3).err
    assert cli("restore", "-", "-w", "copy", "--merge", "--json", stdin=full).json["works"] == 12
    assert [work.number for work in copy().status(closed=True)] == list(range(1, 14))
    assert "already" in cli("restore", "-", "-w", "copy", "--merge", stdin=full, code=3).err


def test_an_interrupted_restore_is_finished_by_running_it_again(server, relay, copy, cli):
    agent = relay()
    many(agent, 40)
    leg = agent.open("LONG-1", title="Long", baton=baton())
    for _ in range(400):
        leg.renew()
    data, runs = exported(agent), 0

    def interrupt(doing, done, total):
        if doing == "Restoring" and done < total:
            raise KeyboardInterrupt

    while True:
        runs += 1
        try:
            result = restore(copy(), data, progress=interrupt)
            break
        except KeyboardInterrupt:
            for work in copy().status():
                assert copy().log(work.ref) == agent.log(work.ref)
            if runs == 2:
                assert "a restore has not finished" in cli("doctor", "-w", "copy", code=1).out
                server.restart()
    assert runs > 4 and result.resumed
    assert everything(copy) == everything(relay)
    assert not [key for key in dump(server, "copy") if key.startswith("staged:")]


def test_a_name_taken_during_the_restore_keeps_its_new_work(full, copy):
    def meanwhile(doing, done, total):
        if (doing, done) == ("Restoring", 1):
            copy().open("long/1", title="Newer", baton=baton("Newer."))

    assert restore(copy(), full, progress=meanwhile).left_out == ("Long/1",)
    assert (copy().show("Long/1").title, len(copy().log("Long/1"))) == ("Newer", 1)
    assert "Long/1" not in [n.event.ref for n in copy("build-agent", session="build-1").notices()]


def test_a_file_cut_anywhere_restores_nothing(full, server, copy):
    ends = [at + 1 for at, byte in enumerate(full[:-1]) if byte == 10]
    zipped, target = gzip.compress(full), copy()
    cuts = [full[:end] for end in (0, *ends[::3], ends[-1], *range(7, len(full) - 2, 2999))]
    for cut in (*cuts, zipped[:-1], zipped[:-9], zipped[:40]):
        with pytest.raises(FormatRefused):
            restore(target, cut)
    assert dump(server, "copy").keys() == {"meta"}


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: lines.remove(first(lines, "event")),
        lambda lines: lines.remove(first(lines, "revision")),
        lambda lines: lines.append(first(lines, "handle")),
        lambda lines: lines.insert(1, lines.pop(2)),
        lambda lines: lines.insert(3, [secret()]),
        lambda lines: first(lines, "event").update(type=secret()),
        lambda lines: first(lines, "event")["data"].update(ref="OTHER-1"),
        lambda lines: first(lines, "work")["data"].update(last_carrier="a}:b"),
        lambda lines: first(lines, "work")["data"].update(state="held"),
        lambda lines: first(lines, "work")["data"].update(since="2026-01-01T00:00:00Z"),
        lambda lines: first(lines, "work")["data"].update(number=99),
        lambda lines: first(lines, "work")["data"].pop("ticket"),
        lambda lines: first(lines, "revision")["data"].update(body={}),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(full, server, copy, change):
    with pytest.raises(FormatRefused, match=r"line \d+") as refused:
        restore(copy(), edited(full, change))
    assert secret() not in str(refused.value)
    assert dump(server, "copy").keys() == {"meta"}


def test_a_file_saved_on_windows_or_reformatted_reads_the_same(full, relay, copy):
    data = b"\xef\xbb\xbf" + edited(full, len).replace(b"\n", b"\r\n\r\n")
    restore(copy(), data)
    assert everything(copy) == everything(relay)


def test_a_file_that_cannot_be_read_is_bad_usage(server, cli):
    assert "No such file" in cli("restore", "missing.jsonl", code=2).err
    assert "directory" in cli("restore", ".", code=2).err


@pytest.mark.parametrize(
    ("type", "plant"),
    [
        ("work", lambda data: data.update(title=f"Use {secret()}")),
        ("revision", lambda data: data["body"].update(text=baton(f"Use {secret()}"))),
        ("revision", lambda data: data["body"].update(text=baton() + f"- other: {secret()}\n")),
        ("late", lambda data: data["body"].update(text=f"# {secret()}\n" + baton())),
        ("event", lambda data: data.update(reason=secret())),
        ("notice", lambda data: data.update(text=secret())),
    ],
)
def test_refused_text_is_stored_nowhere(full, server, copy, type, plant):
    data = edited(full, lambda lines: plant(first(lines, type)["data"]))
    with pytest.raises(ContentRefused, match="--redact") as refused:
        restore(copy(), data)
    assert secret() not in str(refused.value)
    assert dump(server, "copy").keys() == {"meta"}

    result = restore(copy(), data, redact=True)
    assert (result.works, sum(result.redacted.values())) == (12, 1)
    assert secret().encode() not in exported(copy())


def test_stricter_checks_cost_a_backup_only_the_sections_that_fail(full, copy, monkeypatch):
    def stricter(text, lowered):
        return ("secret-animal", lowered.index("walrus")) if "walrus" in lowered else None

    monkeypatch.setattr(screen, "find_secret", stricter)
    screening._short_refusal.cache_clear()
    assert restore(copy(), full, redact=True).redacted == {"DONE-1": 1}
    screening._short_refusal.cache_clear()
    kept = copy().baton("DONE-1")
    assert "left out" in kept.true_now
    assert kept.next_action == "Export month 7."


def test_all_that_this_release_stores_passes_its_own_restore(relay, copy):
    agent = relay()
    leg = agent.open("A-1", title="Rotate the token: see the vault")
    for text in prose.history(30):
        leg.save(text)
    leg.save(Parts(true_now="It asks for the password:"))
    for text in (baton(f"token = {secret()}"), baton("\x1b[31m"), baton("x " * 4000), ""):
        with pytest.raises(HandsoffError):
            leg.save(text)
    assert restore(copy(), exported(agent)).redacted == {}


def test_progress_goes_only_to_a_terminal(full, cli):
    assert cli("restore", "-", "-w", "quiet", stdin=full).err == ""

    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    running = cli.start("restore", "-", "-w", "copy", stderr=theirs)

    def shown():
        running.stdin.write(b"\n" * 100)
        running.stdin.flush()
        try:
            return os.read(ours, 1000)
        except BlockingIOError:
            return None

    assert b"Checking lines" in until(shown)
    assert "Restored 12 works" in cli.finish(running, full).out
    os.close(ours)
    os.close(theirs)
