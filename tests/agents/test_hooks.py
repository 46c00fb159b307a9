"""What the hooks tell an agent, and when they keep quiet."""

import json
import os

import pytest

from handsoff import Baton, Reference
from tests.support.batons import baton

pytestmark = pytest.mark.usefixtures("server")


@pytest.fixture
def builder(agent):
    one = agent(HANDSOFF_AS="build-agent", HANDSOFF_SESSION="build-7")
    assert one.begin() == ""
    return one


@pytest.fixture
def own(relay):
    """The builder's carrier, for acts that need not go through its shell."""
    return relay("build-agent", session="build-7")


def offer(relay, ref="A-1", **more):
    return relay("review-agent").open(ref, title="Export", baton=baton(), to="build-agent", **more)


def test_an_offer_and_its_withdrawal_are_told_at_the_next_tool_call(agent, client, relay):
    one = agent(client, HANDSOFF_AS="build-agent")
    leg = offer(relay)
    assert "`handsoff continue A-1`" in one.hears()
    assert relay().show("A-1").state == "offered"
    leg.withdraw()
    assert "The offer of A-1 to you was withdrawn" in one.hears()
    assert one.hears() == ""


def test_a_hundred_tool_calls_give_one_notice_of_an_offer(agent, relay):
    one = agent(HANDSOFF_AS="build-agent")
    offer(relay)
    offer(relay, "A-2").withdraw()
    said = [one.hears() for _ in range(100)]
    assert "A-1" in said[0]
    assert "A-2" not in said[0]
    assert not any(said[1:])


def test_parallel_tool_calls_give_one_notice_between_them(builder, relay):
    offer(relay)
    relay().note("A-1", "mind the mail")
    for name in "abcd":
        builder.start_hook(name, "PostToolUse")
    said = "".join(builder.finish(name).out for name in "abcd")
    assert (said.count("Offered to you"), said.count("mind the mail")) == (1, 1)


def test_news_that_could_not_be_printed_is_still_pending(builder, relay, cli):
    offer(relay)
    relay().note("A-1", "mind the mail")
    event = {"session_id": builder.id, "hook_event_name": "PostToolUse"}
    unread, output = os.pipe()
    os.close(unread)
    cli("hook", "claude", stdin=json.dumps(event), stdout=output, env=builder.env)
    os.close(output)

    said = builder.hears("PostToolUseFailure")
    assert "Offered to you: A-1" in said
    assert "mind the mail" in said


def test_an_offer_that_the_agent_answered_itself_is_not_mentioned_again(builder, relay, own):
    offer(relay)
    offer(relay, "A-2")
    builder.hears()
    own.catch("A-1").done()
    own.decline("A-2", "no time")
    assert builder.hears() == ""


def test_a_prompt_shows_the_whole_court_with_its_github_status(builder, relay):
    assert builder.hears("UserPromptSubmit") == ""
    relay("review-agent").open(
        "PR-490", title="Retry", github="https://github.com/o/r/pull/490"
    ).flip("build-agent", "please rebase")
    for _ in range(2):
        said = builder.hears("UserPromptSubmit")
        assert "Your turn on PR-490" in said
        assert "Retry [not checked yet]" in said
        assert "please rebase" in said
    assert builder.hears() == ""


@pytest.mark.parametrize("how", ["taken", "lapsed"])
def test_a_lost_leg_is_told_once(builder, relay, own, advance, how):
    own.open("A-1", title="Export")
    builder.hears()
    if how == "lapsed":
        advance("31m")
    relay("review-agent").catch("A-1", take=how == "taken", reason="urgent")
    assert builder.hears().count("It is no longer yours; stop work on it.") == 1
    assert builder.hears() == ""


def test_work_given_up_on_purpose_is_not_called_lost(builder, relay, own):
    leg = own.open("A-1", title="Export")
    builder.hears()
    leg.end()
    relay("review-agent").catch("A-1")
    assert builder.hears() == ""


def test_a_subagent_only_renews(builder, relay, own, advance):
    own.open("A-1", title="Export")
    offer(relay, "A-2")
    for event in ("PostToolUse", "SubagentStop", "Stop", "SessionEnd"):
        advance("20m")
        assert builder.hook(event, agent_id="a1", reason="other") is None
    assert [event.act for event in own.log("A-1")] == ["open"]
    assert "A-2" in builder.hears()


def largest_baton(filler):
    def text(label, size):
        return (f"{label} " + filler * size).encode()[:size].decode(errors="ignore").strip()

    return Baton(
        true_now=text("Facts", 6000),
        next_action=text("Export month 7.", 2000),
        traps=text("Mind", 3000),
        evidence=text("Seen", 3000),
        references=[Reference(kind="other", target=text(f"r{n}", 1900)) for n in range(40)],
    )


@pytest.mark.parametrize("filler", ["word ", "請求書 ", '"\\" '], ids=["plain", "cjk", "escapes"])
def test_the_largest_baton_and_two_hundred_works_fit_a_clients_limit(builder, relay, own, filler):
    giver, title = relay("review-agent"), filler * 25
    for number in range(100):
        own.open(f"B-{number}", title=title, baton=baton())
        giver.open(f"C-{number}", title=title, baton=baton(), to="build-agent")
    for _ in range(3):
        giver.note("B-1", (filler * 3000).encode()[:2990].decode(errors="ignore"))
    own.open("A-1", title=title, baton=largest_baton(filler))

    said = builder.begin("compact")

    assert len(builder.last_output.encode()) < 9000
    start = said.encode()[:2000].decode(errors="ignore")
    assert all(part in start for part in ("hold A-1", "Export month 7.", "`handsoff baton A-1`"))
    assert all(part in said for part in ("## True now", "## Traps", "Offered to you: C-0"))
    notes = 0
    while later := builder.hears():
        assert len(builder.last_output.encode()) < 9000
        notes += later.count("Note on B-1")
    assert notes == 3


def test_a_session_that_holds_nothing_hears_nothing_of_others_work(agent, relay):
    offer(relay)
    assert agent().begin() == ""


def test_each_compaction_brings_the_current_baton_once(builder, own):
    leg = own.open("A-1", title="Export", baton=baton("Month 0."), lease="45m")
    for month in (1, 2, 3):
        leg.save(baton(f"Month {month}."))
        assert builder.hook("PreCompact", trigger="auto") is None
        said = builder.begin("compact")
        assert said.index("## Next action") < said.index(f"Month {month}.")
        assert builder.hook("PostCompact") is None
        assert builder.hears() == ""
    work = own.show("A-1")
    assert (work.leg, work.lease_ms) == (leg.number, 45 * 60_000)


def test_codex_gets_the_baton_at_the_next_hook_and_not_again_at_its_late_start(agent, own):
    codex = agent("codex", HANDSOFF_AS="build-agent", HANDSOFF_SESSION="build-7")
    codex.begin()
    leg = own.open("A-1", title="Export")
    for month in (1, 2, 3):
        assert codex.hook("PostCompact", trigger="auto") is None
        leg.save(baton(f"Month {month}."))
        assert f"Month {month}." in codex.hears()
    assert codex.begin("compact") == ""
    assert codex.hears("UserPromptSubmit") == ""


def test_gemini_gets_the_baton_only_after_a_compaction_that_took_place(agent, own, scratch):
    gemini = agent("gemini", HANDSOFF_AS="build-agent", HANDSOFF_SESSION="build-7")
    gemini.begin()
    own.open("A-1", title="Export", baton=baton())
    transcript = scratch / "chat.jsonl"
    transcript.touch()
    for added, compacted in (("a reply", False), ("<state_snapshot>…", True), ("more", False)):
        gemini.hook("PreCompress", trigger="auto", transcript_path=str(transcript))
        transcript.write_text(transcript.read_text() + added)
        assert ("hold A-1" in gemini.hears(transcript_path=str(transcript))) == compacted


def test_an_agent_started_for_a_work_gets_its_brief(agent, relay, own):
    offer(relay)
    relay().note("A-1", "mind the mail")
    own.catch("A-1", lease="5m")
    own.open("A-2", title="Import", baton=baton())
    given = {"HANDSOFF_AS": "build-agent", "HANDSOFF_SESSION": "build-7", "HANDSOFF_REF": "A-1"}
    one = agent(**given, HANDSOFF_SUPERVISED="1")

    said = one.begin()

    assert said.startswith("[handsoff] You (build-agent) hold A-1")
    assert all(part in said for part in ("from review-agent", "mind the mail", "also hold A-2"))
    one.hook("SessionEnd", reason="other")
    assert (own.show("A-1").state, own.show("A-1").lease_ms) == ("held", 300_000)
    assert own.show("A-2").state == "dropped"


def test_a_successor_is_told_of_the_offer_that_is_reserved_for_it(agent, relay):
    giver = relay("build-agent")
    giver.open("A-1", title="Export", baton=baton())
    giver.offer("A-1", to="build-agent", reserve="build-8")
    assert agent(HANDSOFF_AS="build-agent").begin() == ""
    successor = agent(HANDSOFF_AS="build-agent", HANDSOFF_SESSION="build-8", HANDSOFF_REF="A-1")
    assert "reserved for you. Catch it first, with `handsoff continue A-1`" in successor.begin()
    assert "Caught A-1" in successor.call("catch", ref="A-1")


@pytest.mark.parametrize(
    ("client", "key", "value"),
    [("claude", "decision", "block"), ("gemini", "decision", "deny"), ("codex", "decision", None)],
)
def test_a_stop_reminds_once_for_each_change(agent, git, scratch, client, key, value):
    one = agent(client)
    one.begin()
    one.shell("open", "A-1", "--title", "Export", "--baton", "-", stdin=baton())
    assert one.hook("Stop") is None

    (scratch / "export.py").write_text("1")
    assert one.hook("Stop", stop_hook_active=True) is None
    reminder = one.hook("Stop")
    assert reminder.get(key) == value
    assert "handsoff save A-1" in (reminder.get("reason") or reminder["systemMessage"])
    assert one.hook("Stop") is None

    git("add", ".")
    git("commit", "--quiet", "--message=Export")
    assert one.hook("Stop")
    (scratch / "export.py").write_text("22")
    one.shell("save", "A-1", "--next", "Go on")
    assert one.hook("Stop") is None


def test_a_new_session_hears_of_the_work_that_its_handle_dropped(agent, relay, own):
    own.open("A-1", title="Export").end()
    own.open("A-2", title="Import").end()
    own.open("A-3", title="Still carried")
    relay("review-agent").open("A-4", title="Review").end()
    one = agent(HANDSOFF_AS="build-agent")

    said = one.begin()

    assert "`handsoff continue A-2`. `handsoff mine` lists 1 more." in said
    assert own.show("A-2").state == "dropped"
    assert one.hears("UserPromptSubmit") == agent().begin() == ""


def test_gemini_is_told_again_what_it_drops_at_a_clear(agent, relay):
    one = agent("gemini")
    one.begin()
    one.shell("open", "A-1", "--title", "Export")
    relay().note("A-1", "mind the mail")
    one.clear()

    said = one.hears("UserPromptSubmit")

    assert "hold A-1" in said
    assert "mind the mail" in said
    assert one.hears("UserPromptSubmit") == ""


@pytest.mark.parametrize("giver", ["review-agent", "build-agent"])
@pytest.mark.parametrize(
    ("act", "said"),
    [
        (lambda giver: giver.flip("A-1", "docs-agent", "yours"), "passed it to docs-agent"),
        (lambda giver: giver.release("A-1"), "put it back in the pool"),
        (lambda giver: giver.close("A-1", "cancelled"), "closed it as cancelled"),
        (lambda giver: giver.done("A-1", "Twelve files."), "closed it as done"),
    ],
)
def test_an_offer_that_its_giver_moved_on_is_told_as_gone(builder, relay, giver, act, said):
    giving = relay(giver)
    giving.open("A-1", title="Export", baton=baton())
    giving.offer("A-1", to="build-agent")
    assert "A-1" in builder.hears()
    act(giving)
    (line,) = builder.hears().splitlines()
    assert said in line
    assert builder.hears() == ""


def test_an_offer_that_the_agent_or_an_override_moved_on_needs_no_more_words(builder, relay, own):
    offer(relay)
    offer(relay, "A-2")
    builder.hears()
    own.flip("A-1", "docs-agent", "yours")
    relay("owner").release("A-2", take=True)
    (line,) = builder.hears().splitlines()
    assert "A-2" in line
