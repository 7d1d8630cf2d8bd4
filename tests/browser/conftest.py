"""One app, endpoint and browser serve all tests of a file. `studio` and `actions` share the app's home folder."""

import pytest
from playwright.sync_api import expect

from support.app import CHROMIUM, NO_CHROMIUM, chromium, served
from support.endpoint import ScriptedEndpoint

PATIENCE_MS = 45_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip(NO_CHROMIUM)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def shared_endpoint():
    with ScriptedEndpoint() as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def variables(shared_endpoint, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    return {"AUTOAGENTS_HOME": str(home), "OPENAI_BASE_URL": shared_endpoint.url, "AUTOAGENTS_MODEL": "scripted"}


@pytest.fixture(scope="module")
def app(browser, variables):
    with served(variables) as url:
        yield url


@pytest.fixture
def endpoint(shared_endpoint, model, variables, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    shared_endpoint.answer = model
    shared_endpoint.requests.clear()
    return shared_endpoint


@pytest.fixture(scope="module")
def context(browser, app):
    """Shared, because a cold cache costs seconds for each page."""
    with browser.new_context(base_url=app, viewport={"width": 1440, "height": 1000}) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context


@pytest.fixture
def page(context, endpoint):
    """`page.goto("/run?id=…")` is relative to the app. A test fails if its last page shows a crash."""
    context.clear_cookies()
    page = context.new_page()
    yield page
    crashes = 0 if page.is_closed() else page.get_by_test_id("stException").count()
    for tab in context.pages:
        tab.close()
    assert crashes == 0
