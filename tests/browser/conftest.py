"""A real server and a real Chromium. A test fails on a console error or an outside request."""

import os
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from threadpoolctl import threadpool_limits

from benchmarks.serving import chromium, find_chromium, serve
from stsrgl.dashboard.jobs import workers_and_threads

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        reason = "needs Chromium on the PATH or in STSRGL_CHROMIUM"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with chromium() as launched:
        yield launched


@pytest.fixture(autouse=True)
def threads_of_the_server():
    """Threads change rounding, and the tests expect the library's very numbers on the page."""
    with threadpool_limits(workers_and_threads()[1]):
        yield


@pytest.fixture(scope="session")
def server(browser):
    """The address of a dashboard that all tests share."""
    with serve() as running:
        yield running.url


@pytest.fixture
def fresh_server(browser):
    """Call it, with any environment variables, for the address of a dashboard nobody has seen."""
    with ExitStack() as stack:
        yield lambda **env: stack.enter_context(serve(env=env)).url


@pytest.fixture
def new_page(browser, fresh_server):
    """Call it, with any Playwright context options, for another visitor's tab.

    It asks for `fresh_server` only so that tabs close before their servers do.
    """
    contexts, faults = [], []

    def is_outside(url):
        parts = urlsplit(url)
        return parts.scheme not in ("data", "blob") and parts.hostname != "127.0.0.1"

    def block(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    def on_console(message):
        # From /page, Streamlit tries /page/_stcore/ as well, to find out where it is mounted.
        probing = "/_stcore/" in message.location["url"] and "404" in message.text
        if message.type == "error" and not probing:
            faults.append(f"{message.text} at {message.location['url']}")

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.route(is_outside, block)
        page = context.new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("websocket", lambda socket: is_outside(socket.url) and faults.append(socket.url))
        return page

    yield open_page
    for context in contexts:
        if any(page.get_by_test_id("stException").count() for page in context.pages):
            faults.append("the page shows an exception")
    found = list(faults)
    for context in contexts:
        context.close()
    assert not found


@pytest.fixture
def page(new_page):
    return new_page()
