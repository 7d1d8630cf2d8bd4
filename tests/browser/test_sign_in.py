"""A shared server, with a real OpenID provider on loopback."""

import json
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.views import Upload
from autoagents_studio.ui.server.oidc import LINK_COOKIE
from support.app import free_port, served
from support.provider import provider_with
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


def served_with_sign_in(variables, issuer):
    port = free_port()
    sign_in = {
        "AUTOAGENTS_PUBLIC_URL": f"http://127.0.0.1:{port}",
        "AUTOAGENTS_OIDC_ISSUER": issuer,
        "AUTOAGENTS_OIDC_CLIENT_ID": "studio",
        "AUTOAGENTS_OIDC_CLIENT_SECRET": "not a real one",
        "AUTOAGENTS_ADMINS": ADMIN,
        "AUTOAGENTS_MEMBERS": "@example.org",
    }
    return served(variables | sign_in, port=port)


@pytest.fixture(scope="module")
def app(browser, variables, issuer):
    with served_with_sign_in(variables, issuer) as url:
        yield url


@pytest.fixture
def anns_run(studio, model):
    model.draft = SECRET
    ann = studio.actions(ANN, is_admin=False)
    ann.headless.wait(run_id := ann.runs.start(ann.headless.checked(team({"a": ""})), RunOptions()))
    return run_id


def sign_in(page, email, address="/"):
    page.context.clear_cookies()
    page.goto(address)
    choose_account(page, email)


def choose_account(page, email, button="Sign in"):
    press(page, button)
    page.wait_for_url("**/oauth2/authorize**")
    page.get_by_role("button", name=email).first.click()
    expect(page.get_by_test_id("stApp").get_by_text(email).first).to_be_visible()


def test_a_visitor_sees_nothing_before_signing_in_and_a_stranger_nothing_after(page, anns_run):
    page.goto(f"/run?id={anns_run}")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    expect(page.get_by_text(SECRET)).to_have_count(0)
    choose_account(page, STRANGER)
    expect(page.get_by_role("alert")).to_contain_text(f"{STRANGER} is not on this server's list")
    expect(page.get_by_text(SECRET)).to_have_count(0)
    choose_account(page, ANN, "Use another account")
    expect(result(page)).to_have_text(SECRET)


def test_a_guessed_address_shows_nothing_until_the_owner_shares_it(page, anns_run):
    address = f"/run?id={anns_run}"
    sign_in(page, BOB, address)
    expect(page.get_by_role("alert")).to_contain_text("There is no run")
    expect(page.get_by_text("Ask them to share it with you")).to_be_visible()
    expect(page.get_by_text("Write a note.")).to_have_count(0)

    sign_in(page, ANN, address)
    expect(result(page)).to_have_text(SECRET)
    press(page, "Share")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Who may read it").fill(STRANGER)
    press(dialog, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text(f"{STRANGER} cannot sign in here")
    dialog.get_by_label("Who may read it").fill("Carl Roe <Carl@example.org>")
    press(dialog, "Add someone")
    page.get_by_role("menuitem", name=BOB).click()
    expect(dialog.get_by_label("Who may read it")).to_have_value(f"carl@example.org, {BOB}")
    press(dialog, "Save")
    expect(dialog).to_contain_text(f"Shared with {BOB}, carl@example.org.")
    link = dialog.get_by_role("code").inner_text()
    press(dialog, "Close")
    expect(page.get_by_role("button", name="Shared")).to_be_visible()

    sign_in(page, BOB, link)
    expect(page.frame_locator("iframe").get_by_text(SECRET).first).to_be_visible()
    expect(page.get_by_role("button", name="Edit and rerun")).to_have_count(0)
    press(page, "Copy the design")
    expect(page.get_by_role("button", name="Approve and run")).to_be_visible()


def test_a_shared_design_lists_its_attachments_to_download(page, studio):
    ann = studio.actions(ANN, is_admin=False)
    design = ann.designs.with_uploads(ann.headless.checked(team({"a": ""})), [Upload("plan.txt", SECRET.encode())])
    ann.sharing.share("design", design_id := ann.designs.create(design, "Typed"), [BOB])
    sign_in(page, BOB, f"/design?id={design_id}")
    with page.expect_download() as download:
        press(page, "plan.txt")
    assert download.value.path().read_text() == SECRET


def test_signing_out_clears_the_other_tabs_and_a_new_sign_in_works(page, anns_run):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(f"/run?id={anns_run}")
        expect(tab.get_by_role("button", name="Sign in")).to_be_visible()
    for tab in (other, page):
        choose_account(tab, ANN)
    expect(result(other)).to_have_text(SECRET)
    press(page, ANN)
    press(page, "Sign out")
    expect(other.get_by_role("button", name="Sign in")).to_be_visible()
    expect(other.get_by_text(SECRET)).to_have_count(0)
    choose_account(other, ANN)
    expect(result(other)).to_have_text(SECRET)


def test_a_failed_sign_in_names_its_cause_and_keeps_the_link(page, anns_run):
    page.goto(f"/run?id={anns_run}")
    for reply, cause in (
        ("error=access_denied", "was cancelled"),
        ("error=invalid_scope", "turned down this app's request"),
        ("code=wrong&state={state}", "could not confirm"),
        ("code=wrong&state=old", "was used already"),
    ):
        press(page, "Sign in")
        page.wait_for_url("**/oauth2/authorize**")
        (state,) = parse_qs(urlsplit(page.url).query)["state"]
        page.goto(f"/oauth2callback?{reply.format(state=state)}")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    choose_account(page, ANN)
    expect(result(page)).to_have_text(SECRET)


def test_a_provider_that_is_down_is_named(page, variables):
    with served_with_sign_in(variables, f"http://127.0.0.1:{free_port()}") as url:
        page.goto(url)
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("could not reach your sign-in provider")


@pytest.mark.parametrize("link", ["https://else.invalid/a", "//else.invalid", "/\\else.invalid", "@else.invalid"])
def test_a_remembered_link_leads_only_to_this_app(page, app, link):
    reply = page.request.get("/oauth2callback?error=x", headers={"cookie": f"{LINK_COOKIE}={link}"}, max_redirects=0)
    assert reply.headers["location"] == f"{app}/?sign_in=bad_request"


def test_only_an_administrator_gets_the_settings_and_caps_a_persons_spend(page):
    sign_in(page, ADMIN, "/settings?section=People")
    page.get_by_role("textbox", name="Tokens").fill("5,000,000")
    page.keyboard.press("Tab")
    press(page, "Save")
    expect(page.get_by_text("The allowance for everyone is saved.")).to_be_visible()

    sign_in(page, BOB, "/settings?section=MCP")
    expect(page.get_by_text("administrator")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_text(["Models", "API"])
    expect(page.get_by_role("textbox")).to_have_count(0)
    press(page, BOB)
    expect(page.get_by_text("of 5,000,000 tokens")).to_be_visible()
    press(page, "Sign out")
    page.wait_for_url("**/oauth2/**")
    page.goto("/")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_an_address_that_the_token_lacks_is_taken_from_userinfo(browser, variables, endpoint):
    userinfo = {"sub": "someone else", "email": ANN}
    with provider_with(userinfo) as issuer, served_with_sign_in(variables, issuer) as url, browser.new_page() as page:
        page.goto(url)
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("Your account has no email address")
        userinfo["sub"] = "someone"
        press(page, "Use another account")
        expect(page.get_by_test_id("stApp").get_by_text(ANN).first).to_be_visible()
