"""A first visit, with no model in the environment."""

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.llm.endpoint import Connection, Price
from support.screen import at_rest
from support.teams import until

pytestmark = pytest.mark.browser

KEY, SHELL_KEY = "sktyped0123456789", "skshell9876543210"


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    return {"AUTOAGENTS_HOME": str(tmp_path_factory.mktemp("home")), "OPENAI_API_KEY": SHELL_KEY}


def test_a_provider_is_connected_from_home_and_no_key_comes_back(page, endpoint, actions):
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    page.goto("/")
    page.get_by_label("What should the team deliver?").fill("Write a guide.")
    page.get_by_role("button", name="Connect a provider").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("button", name="Test the connection")).to_be_visible()
    at_rest(page)
    dialog.get_by_text("Other", exact=True).click()
    expect(dialog.locator("[class*=st-key-key-Other]")).to_be_visible()
    at_rest(page)
    for label, text in (("Address", endpoint.url), ("API key", KEY)):
        dialog.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Enter")
        at_rest(page)
    dialog.get_by_role("button", name="List its models").click()
    dialog.get_by_role("combobox", name="Model", exact=True).click()
    page.get_by_role("option", name="scripted").click()
    dialog.get_by_role("button", name="Test the connection").click()
    expect(dialog).to_contain_text("The connection works. scripted answered")
    dialog.get_by_role("button", name="Save").click()

    expect(page.get_by_text("Model: scripted at 127.0.0.1")).to_be_visible()
    expect(page.get_by_label("What should the team deliver?")).to_have_value("Write a guide.")
    assert [headers["authorization"] for headers in endpoint.headers] == [f"Bearer {KEY}"]
    assert actions.configuration.endpoint().key == KEY

    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_placeholder("A key is saved for this address")).to_have_value("")
    sent = b"".join(received)
    assert (b"A key is saved" in sent, KEY.encode() in sent, SHELL_KEY.encode() in sent) == (True, False, False)


def test_a_price_is_typed_into_the_table(page, endpoint, actions):
    actions.configuration.connect(Connection(url=endpoint.url, model="scripted"))
    page.goto("/settings?section=Prices")
    expect(page.get_by_text("no price is known")).to_be_visible()
    expect(page.get_by_role("gridcell", name="scripted", include_hidden=True)).to_be_attached()
    for x, price in ((400, "0.15"), (800, "2")):
        page.locator(".dvn-scroller").click(position={"x": x, "y": 50})
        expect(page.locator("td[id^=glide-cell]:focus")).to_be_attached()
        page.keyboard.press("Enter")
        page.locator(".gdg-input").fill(price)
        page.keyboard.press("Enter")
        expect(page.get_by_role("gridcell", name=price, include_hidden=True)).to_be_attached()
    page.get_by_role("button", name="Save the prices").click()
    assert until(lambda: actions.configuration.connection().prices) == {"scripted": Price(prompt=0.15, completion=2)}
    expect(page.get_by_text("$0.15 for a million input tokens, $2 for output")).to_be_visible()
