from contextlib import ExitStack

import pytest

from tests.web.dashboards import Dashboard, chromium


@pytest.fixture
def start_dashboard(server):
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(Dashboard(*args, **options))


@pytest.fixture
def dashboard(start_dashboard):
    return start_dashboard()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A fresh profile. A script's error, a policy violation or a request to outside fails."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    faults = []

    def on_console(message):
        if any(words in message.text for words in ("Content Security Policy", "Trusted")):
            faults.append(message.text)

    def keep_inside(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(60_000)
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), keep_inside)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", on_console)
        yield page
    assert not faults
