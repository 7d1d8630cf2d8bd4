"""A shared server, with a real OpenID provider on loopback."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.actions.runs import RunOptions
from support.app import free_port, served
from support.screen import press, result
from support.teams import team, until

pytestmark = pytest.mark.browser

PROVIDER = Path(sys.prefix, "oidc", "bin", "oidc-provider-mock")
ADMIN, ANN, BOB, STRANGER = "admin@example.org", "ann@example.org", "bob@example.org", "eve@example.net"
SECRET = "The launch is on Tuesday."


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def issuer():
    if not PROVIDER.exists():
        pytest.skip("The sign-in tests need an OpenID provider, which `make test` installs.")
    port = free_port()
    users = [f"--user-claims={json.dumps({'sub': name, 'email': name})}" for name in (ADMIN, ANN, BOB, STRANGER)]
    with subprocess.Popen([PROVIDER, "--port", str(port), *users]) as process:
        try:
            until(lambda: listens(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def app(browser, variables, issuer):
    port = free_port()
    sign_in = {
        "AUTOAGENTS_PUBLIC_URL": f"http://127.0.0.1:{port}",
        "AUTOAGENTS_OIDC_ISSUER": issuer,
        "AUTOAGENTS_OIDC_CLIENT_ID": "studio",
        "AUTOAGENTS_OIDC_CLIENT_SECRET": "not a real one",
        "AUTOAGENTS_ADMINS": ADMIN,
        "AUTOAGENTS_MEMBERS": "@example.org",
    }
    with served(variables | sign_in, port=port) as url:
        yield url


@pytest.fixture
def anns_run(studio, model):
    model.draft = SECRET
    ann = studio.actions(ANN, is_admin=False)
    ann.headless.wait(run_id := ann.runs.start(ann.headless.checked(team({"a": ""})), RunOptions()))
    return run_id


def sign_in(page, email):
    page.context.clear_cookies()
    page.goto("/")
    press(page, "Sign in")
    page.get_by_role("button", name=email).first.click()
    expect(page.get_by_text(email).first).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_be_visible()


def test_a_visitor_sees_nothing_before_signing_in_and_a_stranger_nothing_after(page, anns_run):
    page.goto(f"/run?id={anns_run}")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    expect(page.get_by_text(SECRET)).to_have_count(0)
    sign_in(page, STRANGER)
    page.goto(f"/run?id={anns_run}")
    expect(page.get_by_role("alert")).to_contain_text(f"{STRANGER} is not on this server's list")
    expect(page.get_by_text(SECRET)).to_have_count(0)


def test_a_guessed_address_shows_nothing_until_the_owner_shares_it(page, anns_run):
    address = f"/run?id={anns_run}"
    sign_in(page, BOB)
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("There is no run")
    expect(page.get_by_text("Write a note.")).to_have_count(0)

    sign_in(page, ANN)
    page.goto(address)
    expect(result(page)).to_have_text(SECRET)
    press(page, "Share")
    page.get_by_role("dialog").get_by_role("combobox").click()
    page.get_by_role("option", name=BOB).click()
    page.get_by_text("Share to read").click()
    press(page, "Save")
    expect(page.get_by_role("button", name="Shared")).to_be_visible()

    sign_in(page, BOB)
    page.goto(address)
    expect(page.frame_locator("iframe").get_by_text(SECRET).first).to_be_visible()
    expect(page.get_by_role("button", name="Edit and rerun")).to_have_count(0)
    press(page, "Copy the design")
    expect(page.get_by_role("button", name="Approve and run")).to_be_visible()


def test_only_an_administrator_gets_the_settings_and_caps_a_persons_spend(page):
    sign_in(page, ADMIN)
    page.goto("/settings?section=People")
    page.get_by_role("textbox", name="Tokens").fill("5,000,000")
    page.keyboard.press("Tab")
    press(page, "Save")
    expect(page.get_by_text("The allowance for everyone is saved.")).to_be_visible()

    sign_in(page, BOB)
    page.goto("/settings?section=MCP")
    expect(page.get_by_text("administrator")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_count(0)
    press(page, BOB)
    expect(page.get_by_text("of 5,000,000 tokens")).to_be_visible()
    press(page, "Sign out")
    page.wait_for_url("**/oauth2/**")
    page.goto("/")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
