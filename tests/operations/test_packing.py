from concurrent.futures import ThreadPoolExecutor

import pytest

from handsoff.errors import NotFound
from handsoff.store import keys, packs
from handsoff.store.steps import Local
from tests.operations import prose
from tests.operations.stores import pack
from tests.support.batons import baton
from tests.support.servers import running_worker
from tests.support.waiting import until


def carry(relay, texts, ref="A-1"):
    leg = relay.open(ref, title="Long work", baton=texts[0])
    for text in texts[1:]:
        leg.save(text)
    return leg


def numbered(count):
    return [baton(f"Step {step}: 日本語, `$(x)`, \\n and\nlines.") for step in range(1, count + 1)]


def loose(server, id="a-1"):
    return sorted(map(int, server.client.hkeys(keys.key("default", "revisions", id))))


def texts_of(relay, ref="A-1"):
    return [relay.revision(ref, rev).body.text for rev in range(1, relay.show(ref).rev + 1)]


@pytest.mark.parametrize("saves", [63, 150])
def test_a_typical_history_takes_a_fifth_of_its_size(server, relay, saves):
    texts, agent = list(prose.history(saves)), relay()
    carry(agent, texts)
    pack(agent)

    names = [keys.key("default", name, "a-1") for name in ("revisions", "packs")]
    used = sum(server.client.memory_usage(name, samples=0) for name in names)
    raw = sum(len(text.encode()) for text in texts)
    assert 1900 < raw / saves < 2200
    assert used <= 0.2 * raw
    assert texts_of(agent) == texts


def test_a_worker_packs_and_every_command_reads_the_same(server, relay, cli):
    agent, texts = relay(), numbered(20)
    carry(agent, texts)
    reads = [("baton", "A-1", "--rev", "3", "--json"), ("diff", "A-1", "2", "19"), ("export",)]
    before = [cli(*read).lines[read == ("export",) :] for read in reads]
    stored = [agent.revision("A-1", rev) for rev in range(1, 21)]

    with running_worker(server.url):
        until(lambda: loose(server) == [20])

    assert [cli(*read).lines[read == ("export",) :] for read in reads] == before
    assert [agent.revision("A-1", rev) for rev in range(1, 21)] == stored
    assert cli("baton", "A-1", "--rev", "7").out == texts[6]
    with pytest.raises(NotFound):
        agent.revision("A-1", 21)


def test_open_work_goes_on_being_packed_and_closed_work_leaves_the_list(server, relay):
    agent, texts = relay(), numbered(18)
    leg = carry(agent, texts[:16])
    for text in texts[16:]:
        pack(agent)
        leg.save(text)
    pack(agent)
    assert loose(server) == [18]

    agent.done("A-1")
    pack(agent)
    assert not server.client.exists(keys.key("default", "packable"))
    assert texts_of(agent) == texts
    assert agent.search("Step 18")[0].revision.body.text == texts[-1]


def test_packers_race_each_other_and_the_carrier(server, relay):
    agent, texts = relay(), numbered(2 * packs.SPAN + 9)

    def keep_packing(packer):
        while not saving.done():
            pack(packer)

    with ThreadPoolExecutor() as pool:
        saving = pool.submit(carry, agent, texts)
        for packing in [pool.submit(keep_packing, relay()) for _ in range(3)]:
            packing.result()
    pack(agent)
    assert loose(server) == [len(texts)]
    assert texts_of(agent) == texts


def paused_before_its_write(relay):
    """A packer that has read and compressed. Returns what lets it go on."""
    # So that the script is loaded, and its first call is answered.
    relay.driver.run(relay.context.store.raw("pack", id="none"))
    steps, result = packs.pack_workspace(relay.context.store), None

    def take(step):
        return (yield step)

    def resume(result):
        with pytest.raises(StopIteration):
            while True:
                result = relay.driver.run(take(steps.send(result)))

    while True:
        step = steps.send(result)
        try:
            result = relay.driver.run(take(step))
        except Exception as error:  # The first call of a script has to load it.
            result = relay.driver.run(take(steps.throw(error)))
        if isinstance(step, Local):
            return lambda: resume(result)


def test_a_slow_packer_undoes_nothing(server, relay):
    agent, texts = relay(), numbered(20)
    leg = carry(agent, texts[:16])
    resume = paused_before_its_write(agent)

    for text in texts[16:]:
        leg.save(text)
    pack(agent)
    resume()
    assert texts_of(agent) == texts


def test_a_packer_leaves_the_namesake_of_purged_work_alone(server, relay, cli):
    agent = relay()
    carry(agent, numbered(16))
    resume = paused_before_its_write(agent)

    cli("purge", "A-1", "--yes")
    texts = [baton(f"Anew, step {step}.") for step in range(17)]
    carry(agent, texts)
    resume()
    assert texts_of(agent) == texts


def test_packs_survive_a_killed_server(server, relay):
    agent, texts = relay(), numbered(40)
    carry(agent, texts)
    pack(agent)
    server.restart()
    assert loose(server) == [40]
    assert texts_of(agent) == texts


def test_a_replayed_catch_still_has_a_baton_after_packing(relay):
    giver, taker = relay("build-agent"), relay("review-agent")
    carry(giver, numbered(1)).offer(to="review-agent")
    catch = {"ref": "A-1", "request": "the-same", "lease_ms": 60_000}
    taker.driver.run(taker.context.store.call("catch", **catch))
    for text in numbered(16):
        taker.save("A-1", text)
    pack(taker)

    assert taker.driver.run(taker.context.store.call("catch", **catch)).revision.body.text
