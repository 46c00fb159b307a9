"""The data behind a work's page, the timeline and search."""

from contextlib import suppress
from itertools import pairwise

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from handsoff.client.operations import passing
from handsoff.errors import StateRefused
from handsoff.store import keys
from handsoff.testing import InMemory
from handsoff.web.pages import history, markdown
from tests.support.batons import baton


def test_a_work_has_its_legs_notes_late_saves_and_revisions(dashboard, relay, advance):
    builder, reviewer = relay("build-agent"), relay("review-agent")
    builder.open("team/A-1", title="Export", baton=baton("One."))
    builder.save("team/A-1", baton("Two."))
    builder.offer("team/A-1", to="review-agent", baton=baton("Three."))
    advance("5m")
    reviewer.catch("team/A-1")
    relay().note("team/A-1", "Mind the dates.")
    try:
        builder.save("team/A-1", baton("Too late."))
    except StateRefused as refusal:
        late = refusal.late_save

    page = dashboard.get("work", ref="team/a-1")
    legs = [(leg["handle"], leg["via"], leg["saves"], leg["outcome"]) for leg in page["legs"]]
    assert legs == [
        ("build-agent", "open", 2, "caught by review-agent"),
        ("review-agent", "offer", 0, None),
    ]
    assert page["legs"][1]["waited_ms"] >= 300_000
    assert [note["text"] for note in page["notes"]] == ["Mind the dates."]
    assert [save["late"] for save in page["late_saves"]] == [late]
    assert [one["rev"] for one in page["revisions"]] == [1, 2, 3]
    assert dashboard.get("revision", ref="team/A-1", late=1)["true_now"] == [["p", {}, "Too late."]]
    changes = dashboard.get("changes", ref="team/A-1", old=3, new=1)["sections"]
    assert changes == [{"section": "True now", "lines": ["-Three.", "+One."]}]

    assert dashboard.get("work", 404, ref="A-2")["error"]["code"] == "not_found"
    assert dashboard.get("revision", 404, ref="team/A-1", rev=9)
    assert dashboard.get("revision", 400, ref="team/A-1", rev="x")
    assert dashboard.get("timeline", 400, minutes=10**9)


def test_the_timeline_shows_where_work_waited_and_was_dropped(dashboard, relay, advance):
    def timeline(minutes=120):
        works = dashboard.get("timeline", minutes=minutes)["works"]
        return {w["ref"]: [(s["state"], s["handle"]) for s in w["stretches"]] for w in works}

    builder, reviewer = relay("build-agent"), relay("review-agent")
    builder.open("POOL", title="Never moves", ready=True)
    leg = builder.open("A-1", title="Export", baton=baton())
    advance("1m")
    leg.offer("review-agent")
    advance("10m")
    reviewer.catch("A-1", lease="5m")
    so_far = [("held", "build-agent"), ("offered", "review-agent"), ("held", "review-agent")]
    assert timeline() == {"A-1": so_far}
    advance("20m")
    assert timeline() == {"A-1": [*so_far, ("dropped", "review-agent")]}

    leg = builder.catch("A-1")
    advance("1m")
    leg.done()
    rest = [("dropped", "review-agent"), ("held", "build-agent"), ("closed", None)]
    assert timeline() == {"A-1": so_far + rest}
    assert timeline(5) == {"A-1": rest}
    held, dropped = history.stretches(builder.log("A-1"))[2:4]
    assert (dropped.start - held.start).total_seconds() == 300
    advance("10m")
    assert timeline(5) == {}


ACTS = {
    "offer": lambda relay, to: relay.offer("A", to=to, expires="20m"),
    "flip": lambda relay, to: relay.flip("A", to, "Yours.", take=True),
    "catch": lambda relay, to: relay.catch("A"),
    "take": lambda relay, to: relay.catch("A", take=True, reason="Mine."),
    "undo": lambda relay, to: relay.undo_catch(
        relay.perform(passing.catch, "A", take=True, reason="Mine.")
    ),
    "decline": lambda relay, to: relay.decline("A", "No."),
    "withdraw": lambda relay, to: relay.withdraw("A"),
    "renew": lambda relay, to: relay.renew("A"),
    "end": lambda relay, to: relay.end("A", how="crash"),
    "release": lambda relay, to: relay.release("A", take=True),
    "close": lambda relay, to: relay.close("A", "cancelled", take=True),
    "reopen": lambda relay, to: relay.reopen("A"),
}
HANDLES = st.sampled_from(["a", "b"])
PAUSES = st.sampled_from(["1s", "1s", "25m", "40m"])


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(ACTS)), HANDLES, HANDLES, PAUSES), min_size=6, max_size=12
    )
)
def test_a_history_reads_as_the_work_stands(steps):
    world = InMemory()
    relays = {handle: world.relay(handle) for handle in "ab"}
    relays["a"].open("A", title="Any", baton=baton())
    for act, by, to, pause in steps:
        with suppress(StateRefused):
            ACTS[act](relays[by], to)
        world.advance(pause)
        work, events = relays[by].show("A"), relays[by].log("A")
        stretches = history.stretches(events)
        holder = {"held": work.carrier, "offered": work.offered_to, "dropped": work.last_carrier}
        assert (stretches[-1].state, stretches[-1].handle) == (work.state, holder.get(work.state))
        assert all(one.start <= one.end == then.start for one, then in pairwise(stretches))
        live = [leg.handle for leg in history.legs(events) if leg.end is None]
        assert live == ([work.carrier] if work.carrier else [])


def test_search_finds_batons_and_closed_work(dashboard, relay):
    builder = relay("build-agent")
    builder.open("A-1", title="Export", baton=baton("The ledger is frozen.")).done()
    builder.open("A-2", title="Import", baton=baton())
    found = dashboard.get("search", words="LEDGER")["rows"]
    assert [(row["ref"], row["excerpt"]) for row in found] == [("A-1", "The ledger is frozen.")]
    assert [row["status"] for row in dashboard.get("closed")["rows"]] == ["done"]


def test_a_bidi_override_written_past_the_checks_is_shown_as_an_escape(dashboard, relay, server):
    relay().open("A-1", title="Export")
    key = keys.key("default", "work", "a-1")
    server.client.set(
        key, orjson.dumps(orjson.loads(server.client.get(key)) | {"title": "\u202eé"})
    )
    assert dashboard.get("work", ref="A-1")["work"]["title"] == "\\u202eé"


PIECES = [
    *("<script>", "<img src=x onerror=y>", "[a](javascript:x)", "[a](https://a.example)", "<", ">"),
    *("![a](https://a.example/i.png)", "[a](//a.example)", "<data:text/html,x>", "[a](/api/act)"),
    *("*", "**", "`", "```", "\n", "\n\n", "- ", "1. ", "# ", "|a|\n|-|\n", "~~", "&#106;", "a"),
]
HARMLESS = {"p", "span", "h4", "ul", "ol", "li", "blockquote", "pre", "code", "em", "strong", "s"}
HARMLESS |= {"br", "hr", "table", "thead", "tbody", "tr", "th", "td"}


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_markdown_becomes_only_harmless_elements_and_web_links(text):
    nodes = markdown.tree(text)
    while nodes:
        if isinstance(node := nodes.pop(), list):
            tag, attributes, *children = node
            assert tag in HARMLESS or (tag == "a" and attributes["href"].startswith("https://"))
            nodes += children


def test_markdown_loses_no_text_at_any_depth():
    assert markdown.tree("[todo]: later") == [["p", {}, "[todo]: later"]]
    for text in ("*" * 2900 + "deep" + "*" * 2900, "> " * 2900 + "deep", "- " * 30 + "deep"):
        assert b"deep" in orjson.dumps(markdown.tree(text))
