"""The dashboard in real Chromium."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from handsoff import Baton
from handsoff.errors import NotCarrier
from tests.support.batons import baton, secret

pytestmark = pytest.mark.full


def row(page, ref):
    return page.locator(f'.row[data-ref="{ref}"]')


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def test_an_offer_made_by_the_cli_appears_with_no_reload(page, dashboard, cli):
    page.goto(dashboard.url)
    expect(page.get_by_text("No open work in default")).to_be_visible()
    page.evaluate("window.isSamePage = true")

    cli("open", "A-1", "--title", "Export", "--baton", "-", "--as", "build-agent", stdin=baton())
    timer = row(page, "A-1").get_by_role("timer")
    expect(timer).to_have_text(re.compile(r"2\d:\d\d left"))
    expect(timer).not_to_have_text(timer.inner_text())
    cli("offer", "A-1", "--to", "owner", "--as", "build-agent")
    expect(region(page, "Needs you")).to_contain_text(re.compile("Your move.*A-1.*build-agent"))
    expect(page).to_have_title("(1) default · handsoff")
    assert page.evaluate("window.isSamePage")


def test_the_page_shows_an_outage_and_recovers(page, start_dashboard, server, relay):
    token = {"HANDSOFF_UI_TOKEN": "fixed-" * 4}
    dashboard, builder = start_dashboard(env=token), relay("build-agent")
    builder.open("A-1", title="Before")
    page.goto(f"{dashboard.url}?token={dashboard.token}")
    expect(row(page, "A-1")).to_be_visible()

    server.kill()
    expect(page.get_by_role("alert")).to_contain_text("The relay is out of reach.")
    expect(page.locator(".connection")).to_have_text("Disconnected")
    server.start()
    builder.open("A-2", title="After the relay's restart")
    expect(row(page, "A-2")).to_be_visible()
    expect(page.locator(".connection")).to_have_text("Live")

    dashboard.stop()
    expect(page.get_by_role("alert")).to_contain_text("The dashboard's server is out of reach.")
    builder.close("A-1", "cancelled")
    start_dashboard("--port", str(dashboard.port), env=token)
    expect(row(page, "A-1")).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_hostile_titles_and_batons_stay_text(page, dashboard, relay):
    markup = '"><img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'
    text = (
        f"{markup}\n\n[one](javascript:window.hacked=1) [two](data:text/html,x) [three](/api/act)\n"
        "![pixel](https://outside.invalid/pixel.png) [docs](https://docs.invalid/page) **bold**"
    )
    links = [{"kind": "source", "target": "javascript:window.hacked=1", "note": markup}]
    builder = relay("build-agent")
    leg = builder.open("A-1", title=markup, baton=baton())
    leg.save(Baton(true_now=text, next_action=markup, references=links))
    builder.note("A-1", markup)
    leg.end(markup)

    def stays_text():
        expect(page.locator("body")).to_contain_text(markup)
        assert page.locator("#app script, main img, iframe, [onerror]").count() == 0
        hrefs = page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
        assert all(href.startswith(("#/", "https://")) for href in hrefs), hrefs
        assert not page.evaluate("window.hacked")

    page.goto(dashboard.url)
    stays_text()
    page.get_by_role("link", name="Timeline").click()
    page.locator(".bar.dropped").focus()
    stays_text()
    page.keyboard.press("Enter")
    expect(page.locator(".prose strong")).to_have_text("bold")
    expect(page.get_by_role("link", name="docs")).to_have_attribute("rel", "noopener noreferrer")
    expect(region(page, "Baton")).to_contain_text("[image: pixel]")
    stays_text()
    page.get_by_role("button", name="Text").click()
    expect(page.locator(".source")).to_contain_text("**bold**")
    stays_text()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("ins").first).to_contain_text(markup)
    stays_text()


def test_the_token_leaves_the_address_and_stays_with_its_port(page, start_dashboard, relay):
    relay().open("A-1", title="Export")
    dashboard, neighbour = start_dashboard(), start_dashboard()
    assert page.goto(dashboard.origin).status == 401
    expect(page.get_by_text("This dashboard needs its token")).to_be_visible()
    page.get_by_label("Token").fill(dashboard.url)
    page.keyboard.press("Enter")
    expect(row(page, "A-1")).to_be_visible()

    page.goto(dashboard.url)
    expect(page).to_have_url(f"{dashboard.origin}/")
    page.reload()
    expect(row(page, "A-1")).to_be_visible()
    with page.expect_request("**/api/about*") as asked:
        page.goto(neighbour.origin)
    assert dashboard.token not in str(asked.value.all_headers())
    expect(page.get_by_text("This dashboard needs its token")).to_be_visible()


def test_a_foreign_host_gets_no_page(browser, dashboard):
    # Chromium itself sends every name under .localhost to loopback.
    with browser.new_context() as context:
        response = context.new_page().goto(dashboard.url.replace("127.0.0.1", "other.localhost"))
        assert (response.status, response.json()["error"]["code"]) == (403, "foreign_host")


def test_a_person_acts_by_keyboard_and_loses_no_text(page, dashboard, relay):
    builder = relay("build-agent")
    builder.open("A-1", title="Import")
    builder.open("A-2", title="Export")
    page.goto(dashboard.url)
    expect(row(page, "A-2")).to_be_visible()
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Export")).to_be_visible()

    def start(key, field):
        expect(page.get_by_role("dialog")).to_have_count(0)
        page.keyboard.press(key)
        expect(page.locator(f"dialog [name={field}]")).to_be_focused()
        return page.locator(f"dialog [name={field}]")

    start("n", "text").fill(f"Use {secret()}")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    page.locator("textarea").fill("Mind the dates.")
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    expect(start("n", "text")).to_have_value("Mind the dates.")
    page.keyboard.press("Control+Enter")
    expect(region(page, "Notes")).to_contain_text("Mind the dates.")

    start("a", "to").fill("review-agent")
    page.locator("[name=reason]").fill("Yours now.")
    page.keyboard.press("Enter")
    expect(page.locator(".standing")).to_contain_text("Offered to review-agent by owner")
    start("r", "reason").press("Enter")
    expect(page.locator(".standing")).to_contain_text("Ready in the pool")
    start("c", "reason").press("Enter")
    expect(page.locator(".standing")).to_contain_text("Closed as cancelled")
    assert builder.show("A-2").status == "cancelled"


def test_what_a_person_writes_on_a_question_goes_to_the_one_who_asked(page, dashboard, relay):
    builder = relay("build-agent")
    builder.open("A-1", title="Export").flip("owner", "Which currency?")
    page.goto(f"{dashboard.url}#/default/work/A-1")
    page.get_by_role("button", name="Send a note").click()
    page.locator("textarea").fill("I will ask finance.")
    page.keyboard.press("Control+Enter")
    expect(region(page, "Notes")).to_contain_text("I will ask finance.")
    assert [notice.event.text for notice in builder.notices()] == ["I will ask finance."]

    page.get_by_role("button", name="Answer").click()
    expect(page.get_by_role("dialog")).to_contain_text("Which currency?")
    expect(page.locator("[name=reason]")).to_be_focused()
    page.keyboard.type("Euros.\n")
    expect(page.locator(".standing")).to_contain_text("Offered to build-agent by owner")
    assert builder.catch("A-1").work.handover == "Euros."


@pytest.mark.parametrize("given", ["in this tab", "in another tab"])
def test_an_unsent_note_outlasts_a_restart_with_a_new_token(page, start_dashboard, relay, given):
    relay("build-agent").open("A-1", title="Export")
    first = start_dashboard()
    page.goto(f"{first.url}#/default/work/A-1")
    page.get_by_role("button", name="Send a note").click()
    page.locator("textarea").fill("Took a while to write.")
    first.stop()
    second = start_dashboard("--port", str(first.port))
    expect(page.get_by_text("This dashboard needs its token")).to_be_visible()
    if given == "in this tab":
        page.get_by_label("Token").fill(second.url)
        page.keyboard.press("Enter")
    else:
        page.context.new_page().goto(second.url)
    expect(page.locator("textarea")).to_have_value("Took a while to write.")
    page.get_by_role("button", name="Send note").click()
    expect(region(page, "Notes")).to_contain_text("Took a while to write.")


def test_a_page_that_missed_one_answer_asks_again(page, dashboard, relay):
    relay().open("A-1", title="Export", baton=baton("The ledger is frozen."))
    page.route("**/api/revision?*", lambda route: route.abort(), times=1)
    page.goto(f"{dashboard.url}#/default/work/A-1")
    expect(region(page, "Baton")).to_contain_text("The ledger is frozen.")


def test_revisions_and_late_saves_can_be_read_and_compared(page, dashboard, relay):
    builder = relay("build-agent")
    builder.open("team/A-1", title="Export", baton=baton("First."))
    for text in ("Second.", "Third."):
        builder.save("team/A-1", baton(text))
    page.goto(f"{dashboard.url}#/default/work/team/A-1")
    expect(region(page, "Baton")).to_contain_text("Third.")
    page.get_by_role("button", name="Compare").click()
    page.get_by_label("Compare from").select_option("1")
    expect(page.locator("del, ins")).to_have_text(["-First.", "+Third."])
    builder.save("team/A-1", baton("Fourth."))
    expect(page.locator("del, ins")).to_have_text(["-First.", "+Fourth."])

    relay("review-agent").catch("team/A-1", take=True, reason="Mine.")
    with pytest.raises(NotCarrier):
        builder.save("team/A-1", baton("Too late."))
    page.get_by_role("link", name="Late save 1").click()
    expect(region(page, "Baton")).to_contain_text("Too late.")
    expect(region(page, "Legs")).to_contain_text("taken by review-agent")


def test_a_baton_shows_the_repository_it_was_saved_in(page, dashboard, cli, scratch):
    subprocess.run(["git", "init", "--quiet", "--initial-branch", "export"], check=True)
    (scratch / "notes.txt").write_text("Not committed.")
    cli("open", "A-1", "--title", "Export", "--baton", "-", "-w", "default", stdin=baton())
    page.goto(f"{dashboard.url}#/default/work/A-1")
    saved_in = page.locator(".part", has_text="Saved in")
    expect(saved_in).to_contain_text(re.compile("export, 1 uncommitted file.*notes.txt"))


def test_filters_search_and_the_workspace_switcher(page, dashboard, relay):
    builder = relay("build-agent")
    builder.open("A-1", title="Export", labels=["backend"], baton=baton("The ledger is frozen."))
    builder.open("A-2", title="Import", ready=True)
    builder.open("A-3", title="Old ledger", baton=baton()).done()
    relay(workspace="billing").open("B-1", title="Elsewhere")
    page.goto(dashboard.url)
    refs = page.locator(".row .ref")
    page.get_by_label("Filter by label").select_option("backend")
    expect(refs).to_have_text(["A-1"])
    page.get_by_label("Filter by label").select_option("")
    page.get_by_role("button", name="Pool").click()
    page.reload()
    expect(refs).to_have_text(["A-2"])
    page.get_by_role("button", name="Closed").click()
    expect(refs).to_have_text(["A-3"])
    page.get_by_role("button", name="Open").click()
    page.keyboard.type("/ledger")
    expect(refs).to_have_text(["A-1", "A-3"])
    page.get_by_label("Workspace").select_option("billing")
    expect(refs).to_have_text(["B-1"])


def test_the_timeline_draws_legs_passes_waits_and_drops(page, dashboard, relay, advance):
    leg = relay("build-agent").open("A-1", title="Export", baton=baton())
    advance("10m")
    leg.offer("review-agent")
    advance("12m")
    relay("review-agent").catch("A-1", lease="5m")
    advance("15m")
    page.goto(f"{dashboard.url}#/default/timeline")
    expect(page.locator(".lane title")).to_have_text(["build-agent", "review-agent"])
    expect(page.locator(".pass.head")).to_have_count(1)
    waited = page.get_by_label("A-1: Waited 12m for review-agent").bounding_box()
    held = page.get_by_label("A-1: review-agent held it for 5m").bounding_box()
    assert waited["width"] / held["width"] == pytest.approx(12 / 5, rel=0.1)
    expect(page.get_by_label("Dropped by review-agent").locator(".mark")).to_be_visible()


def test_lapses_over_a_sleep_are_one_line(page, dashboard, relay, server, advance):
    for number in range(30):
        relay(f"agent-{number}").open(f"A-{number}", title="Carried overnight")
    advance("9h")
    # What a worker does on waking.
    waker = relay()
    waker.driver.run(waker.context.store.ask("sweep", block_ms=1, expected_by=1))
    page.goto(dashboard.url)
    expect(region(page, "Needs you").get_by_role("listitem")).to_have_text(
        [re.compile("30 leases lapsed over a sleep")]
    )
    page.get_by_role("link", name="List them").click()
    expect(page.locator(".row")).to_have_count(30)


def test_every_page_fits_a_phone_in_both_themes(page, dashboard, relay):
    ref, handle = "R" * 100, "h" * 64
    leg = relay(handle).open(ref, title="W" * 300, baton=baton("long" * 400), labels=["l" * 64])
    leg.flip("owner", "why" * 300)
    page.set_viewport_size({"width": 360, "height": 740})
    for place, drawn in {"": ".row", "/timeline": ".lanes", f"/work/{ref}": ".part"}.items():
        page.goto(f"{dashboard.url}#/default{place}")
        expect(page.locator(drawn).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, place

    def background():
        return page.evaluate("getComputedStyle(document.documentElement).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert background() != light
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    assert background() == light
