"""A page of another site, open in the same browser, cannot drive the app."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

CONNECT = """url => new Promise(resolve => {
    const socket = new WebSocket(url, ["streamlit"]);
    socket.onopen = () => resolve("open");
    socket.onerror = () => resolve("refused");
})"""


@pytest.fixture
def other_site(app, tmp_path):
    (tmp_path / "index.html").write_text(f'<iframe src="{app}"></iframe>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_only_the_apps_own_page_may_connect(page, app, other_site):
    stream = f"{app.replace('http', 'ws')}/_stcore/stream"
    page.goto("/")
    assert page.evaluate(CONNECT, stream) == "open"
    page.goto(other_site)
    assert page.evaluate(CONNECT, stream) == "refused"


def test_the_app_cannot_be_framed(page, other_site):
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.goto(other_site)
    expect(page.frame_locator("iframe").get_by_test_id("stApp")).to_have_count(0)
