"""A first visit, with no model in the environment."""

import json

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.llm.models.endpoint import Connection, Price
from autoagents_studio.core.tools.tool_settings import TAVILY_KEY
from support.oauth_server import protected_server
from support.screen import at_rest, press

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
    expect(dialog.get_by_text("Any other server")).to_be_visible()
    at_rest(page)
    expect(dialog.get_by_label("Address")).to_have_value("")
    for label, text in (("Address", endpoint.url), ("API key", KEY)):
        dialog.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Tab")
    dialog.get_by_role("button", name="List its models").click()
    dialog.get_by_role("combobox", name="Listed models, for Model").click()
    page.get_by_role("option", name="scripted").click()
    expect(dialog.get_by_label("Model", exact=True)).to_have_value("scripted")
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


def test_a_key_is_saved_though_tab_left_its_field_and_another_section_was_opened(page, actions, store):
    page.goto("/settings?section=Tools")
    page.get_by_text("Tavily", exact=True).click()
    page.get_by_label("Tavily key").fill(KEY)
    page.keyboard.press("Tab")
    page.get_by_role("tab", name="MCP").click()
    expect(page.get_by_role("button", name="Connect and save")).to_be_visible()
    at_rest(page)
    page.get_by_role("tab", name="Tools").click()
    expect(page.get_by_label("Tavily key")).to_have_value(KEY)
    press(page, "Save")
    expect(page.get_by_text("The web settings are saved.")).to_be_visible()
    expect(page.get_by_placeholder("A key is set.")).to_have_value("")
    assert (actions.toolset.tools().search, store.preferences.tool_secrets()[TAVILY_KEY]) == ("tavily", KEY)


def test_a_wrong_price_is_refused_and_stays_and_a_decimal_comma_is_read(page, endpoint, actions):
    actions.configuration.connect(Connection(url=endpoint.url, model="scripted"))
    page.goto("/settings?section=Prices")
    prompt, completion = (page.get_by_label(f"{side}, $").first for side in ("Input", "Output"))
    prompt.press_sequentially("0,25")
    completion.press_sequentially("-3")
    press(page, "Save the prices")
    expect(page.get_by_role("alert")).to_contain_text("The output price of 'scripted' cannot be '-3'")
    expect(prompt).to_have_value("0,25")
    completion.fill("$3")
    press(page, "Save the prices")
    expect(page.get_by_text("$0.25 for a million input tokens, $3 for output")).to_be_visible()
    assert actions.configuration.connection().prices == {"scripted": Price(prompt=0.25, completion=3)}


def test_a_reload_keeps_what_was_typed_but_for_what_may_be_secret(page):
    page.goto("/settings?section=Defaults")
    page.get_by_label("Cap on calls").fill("250")
    page.reload()
    expect(page.get_by_label("Cap on calls")).to_have_value("250")

    page.get_by_role("tab", name="MCP").click()
    page.get_by_label("MCP servers").fill(f'{{"env": "{KEY}"}}')
    page.reload()
    expect(page.get_by_label("MCP servers")).to_be_visible()
    assert KEY not in page.evaluate("JSON.stringify(sessionStorage)")


def test_signing_in_to_an_mcp_server_returns_to_settings_with_its_tools(page, actions):
    with protected_server() as wiki:
        page.goto("/settings?section=MCP")
        page.get_by_label("MCP servers, in the usual JSON").fill(json.dumps({"wiki": {"url": wiki.url}}))
        press(page, "Connect and save")
        expect(page.get_by_text("It needs a sign-in")).to_be_visible()
        at_rest(page)
        press(page, "Sign in")
        with page.context.expect_page() as opened:
            page.get_by_role("link", name="Continue at 127.0.0.1").click()
        expect(opened.value.get_by_text("You are signed in to 'wiki'.")).to_be_visible()
        expect(opened.value.get_by_text("wiki__whoami").first).to_be_visible()
        assert "code" not in opened.value.url
    actions.toolset.set_mcp_servers("")
