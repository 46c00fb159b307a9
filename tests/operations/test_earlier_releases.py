"""Every recorded release's store, export and pending write must open whole."""

import json
import time
from pathlib import Path

import pytest

from handsoff.client.kept import pending
from handsoff.store import keys
from tests.operations.stores import everything
from tests.support.batons import baton

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())


def within(old, new):
    """`new`, less the fields that have been added since."""
    if isinstance(old, dict):
        return {name: within(value, new[name]) for name, value in old.items()}
    if isinstance(old, list):
        return [within(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(params=["store", "export"])
def expected(request, release, server, cli):
    """Loads the release's data, with the clock as it was then."""
    expected = json.loads((release / "expected.json").read_text())
    for line in (release / "store.jsonl").read_text().splitlines() * (request.param == "store"):
        server.client.execute_command(
            *json.loads(line, object_hook=lambda data: bytes.fromhex(data["hex"]))
        )
    offset = expected.pop("now") - int(time.time() * 1000)
    server.client.hset(keys.key("default", "meta"), "clock_offset", offset)
    if request.param == "export":
        cli("restore", str(release / "export.jsonl"))
    return expected


def test_all_of_it_reads_as_it_did(expected, relay):
    states = {work["record"]["state"] for work in expected["works"]}
    assert states == {"held", "offered", "ready", "dropped", "closed"}
    assert within(expected, everything(relay)) == expected


def test_its_work_goes_on(expected, release, relay):
    build, review = relay("build-agent", session="build-1"), relay("review-agent")
    pending.Outbox(build.server).keep(pending.read(release / "pending.json"))

    assert build.baton("Long/1").true_now == "Saved while the relay was away."
    assert build.save("Long/1", baton()).rev == 23
    assert review.catch().ref == "OFFERED-1"
    assert review.claim().ref == "POOL-2"
    assert review.done("POOL-2", "It works.").freed == ("POOL-1",)
