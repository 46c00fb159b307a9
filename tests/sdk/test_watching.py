"""The event stream, through the SDK and the CLI."""

import asyncio
import json
from itertools import islice

from handsoff import AsyncRelay
from handsoff.store import keys
from tests.support.batons import baton


def test_since_resumes_with_no_gap_and_no_repeat(relay):
    leg = relay("build").open("A-1", title="t")
    for number in range(1200):
        leg.save(baton(str(number)))
    first = list(islice(relay().watch("0"), 5))
    news = []
    rest = list(islice(relay().watch(first[-1].id, on_news=news.append), 1196))
    assert [event.rev for event in first + rest] == list(range(1201))
    assert [one.kind for one in news] == ["watching"]


def test_a_trim_past_the_cursor_is_told(server, relay):
    leg = relay("build").open("A-1", title="t")
    for _ in range(1300):
        leg.renew()
    events, opened = keys.key("default", "events"), relay().log("A-1")
    server.client.xtrim(events, 1100, approximate=False)
    news = []
    assert next(relay().watch(opened[0].id, on_news=news.append)).id == opened[201].id
    assert [one.kind for one in news] == ["watching", "trimmed"]
    assert len(opened) == len(relay().log("A-1")) == 1301


def test_filters_and_the_async_iterator(relay):
    builder = relay("build")
    for ref in ("A-1", "A-2"):
        builder.open(ref, title="t", baton=baton(), to="review")

    async def first(**filters):
        async with AsyncRelay(handle="watcher") as watcher:
            event = await anext(watcher.watch("0", **filters))
            return event.ref, event.act

    assert asyncio.run(first(refs=["a-2"])) == ("A-2", "open")
    assert asyncio.run(first(handles=["review"])) == ("A-1", "offer")
    assert asyncio.run(first(refs=["A-2"], acts=["offer", "drop"])) == ("A-2", "offer")


def test_the_command_prints_as_it_happens_and_tells_of_an_outage_once(server, relay, cli):
    builder = relay("build")
    builder.open("BEFORE", title="t")
    watch = cli.start("watch", "--json", "--act", "open", env={"HANDSOFF_TIMEOUT": "0.5"})
    assert watch.stderr.readline().startswith(b"Watching from ")
    builder.open("A-1", title="t")
    assert json.loads(watch.stdout.readline())["ref"] == "A-1"
    server.kill()
    assert watch.stderr.readline().startswith(b"Lost the connection")
    server.start()
    builder.open("A-2", title="t")
    assert {"id", "at", "ref", "act", "by"} <= set(event := json.loads(watch.stdout.readline()))
    assert event["ref"] == "A-2"
    assert watch.stderr.readline().startswith(b"Connected again")
    watch.terminate()
    assert cli.finish(watch, code=None)[1:] == ("", "")
