"""What must hold of the scripts as a set."""

import json
import re
import string

import jsonschema
import pytest

from handsoff import Event, Unreachable
from handsoff.store import keys, scripts, stream
from handsoff.store.refusals import REFUSALS
from tests.support.batons import baton
from tests.support.servers import REPOSITORY

LUA = "\n".join(file.read_text() for file in scripts.LUA.rglob("*.lua"))


def test_every_refusal_that_a_script_names_has_an_error():
    named = re.findall(r"refuse\(\w+, (?:why or )?'(\w+)'|refused = '(\w+)'|why = '(\w+)'", LUA)
    for body in re.findall(r"function why_not_\w+\(.*?\nend", LUA, re.S):
        named += [(name,) for name in re.findall(r"return '(\w+)'", body)]
    names = {name for groups in named for name in groups if name} - {"unsettled"}
    assert len(names) > 20
    assert names <= set(REFUSALS)


def test_every_refusal_names_a_fix_and_has_well_formed_texts():
    for refusal in REFUSALS.values():
        assert refusal.fix
        for text in (refusal.message, refusal.detail, refusal.fix):
            assert "\n" not in text
            list(string.Formatter().parse(text))


def test_every_act_that_a_script_emits_can_be_watched_for():
    emitted = set(re.findall(r"emit\(\w+, '(\w+)'", LUA))
    assert len(emitted) > 10
    assert emitted <= set(stream.ACTS)


def test_every_script_compiles(server):
    for name in scripts.names():
        assert server.client.script_load(scripts.script(name).source) == scripts.script(name).sha


def test_a_transition_is_one_round_trip(server, relay):
    builder = relay("build")
    builder.open("A-1", title="t", baton=baton()).save(baton())
    leg = builder.open("A-2", title="t", baton=baton())
    before = server.client.info("stats")["total_reads_processed"]
    leg.save(baton())
    # One read for the save, and one for asking.
    assert server.client.info("stats")["total_reads_processed"] - before == 2


def test_a_flushed_script_cache_is_filled_again(server, relay):
    leg = relay("build").open("A-1", title="t", baton=baton())
    server.client.script_flush()
    assert leg.save(baton("later")).rev == 2


def test_all_keys_are_ours_and_in_one_slot_a_workspace(server, relay):
    server.client.set("someone-elses", "kept")
    relay("build").open("A-1", title="t", baton=baton()).offer("review")
    relay("review").catch("A-1").done()
    others = {
        k.decode() for k in server.client.scan_iter() if not k.startswith(b"handsoff:{default}:")
    }
    assert others == {"someone-elses", keys.WORKSPACES}


def test_reading_a_lapsed_lease_writes_nothing(server, relay, advance):
    builder = relay("build")
    builder.open("A-1", title="lapsing", baton=baton())
    advance("31m")
    before = server.client.info("persistence")["rdb_changes_since_last_save"]
    assert builder.show("A-1").state == builder.status()[0].state == "dropped"
    assert builder.search("lapsing")[0].work.state == "dropped"
    assert builder.log("A-1")[-1].act == "drop"
    assert server.client.info("persistence")["rdb_changes_since_last_save"] == before


def test_a_check_in_rewrites_no_work_that_is_only_on_offer(server, relay):
    planner = relay("planner")
    for number in range(20):
        planner.open(f"A-{number}", title="t", baton=baton(), to="build")
    before = server.client.info("persistence")["rdb_changes_since_last_save"]
    assert len(planner.check_in(heard=False).legs) == 20
    assert server.client.info("persistence")["rdb_changes_since_last_save"] == before


def test_a_full_server_refuses_a_save_whole_but_lets_a_carrier_keep_and_end_work(server, relay):
    builder = relay("build")
    kept, ended = (builder.open(ref, title="t", baton=baton()) for ref in ("A-1", "A-2"))
    server.client.config_set("maxmemory", 1)
    kept.renew()
    with pytest.raises(Unreachable) as raised:
        kept.save(baton("while full"))
    assert raised.value.code == "pending"
    assert ended.end().state == "dropped"
    assert builder.show("A-1").rev == 1
    server.client.config_set("maxmemory", 0)
    assert builder.baton("A-1").true_now == "while full"


def test_the_published_schema_is_the_model_and_fits_real_events(relay, cli):
    schema = json.loads((REPOSITORY / "docs" / "event.schema.json").read_text())
    assert schema == Event.model_json_schema()
    relay("build").open("A-1", title="t", baton=baton()).offer("review")
    relay("review").catch("A-1").end()
    for line in cli("log", "A-1", "--json").lines:
        jsonschema.validate(json.loads(line), schema)
