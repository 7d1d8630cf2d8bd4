import gzip
import json

import ddgs
import pytest
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException

from autoagents_studio.core.tools.tool_settings import TAVILY_KEY, ToolSettings
from autoagents_studio.core.tools.web import fetch, web_search
from autoagents_studio.core.tools.web.fetch import is_public, why_refused
from support.documents import pdf

ON = ToolSettings(permissions={"web_search": "allow", "fetch_page": "allow"})
HTML = {"Content-Type": "text/html; charset=windows-1252"}
PAGE = "<title>Tea</title><nav>Menu</nav><main><h1>Tea</h1><p>Thé <a href='/more'>more</a></p></main><p>Advert</p>"
HITS = (200, {}, json.dumps({"results": [{"title": "Tea", "url": "https://tea.test/", "content": "Hot."}]}).encode())


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1"),
        *("64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_private_addresses_are_not_public_however_they_are_wrapped(address):
    assert not is_public(address)


def test_every_address_of_a_host_must_be_public_unless_the_host_is_allowed():
    assert not why_refused("a.test", 443, ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34"], [])
    assert why_refused("a.test", 443, ["93.184.216.34", "10.0.0.1"], [])
    for entry in ("wiki.test", " Wiki.test:80 ", "http://wiki.test/start"):
        assert not why_refused("wiki.test", 80, ["10.0.0.1"], [entry])
    for entry in ("wiki.test:81", "test", "my.wiki.test", "", "["):
        assert why_refused("wiki.test", 80, ["10.0.0.1"], [entry])
    assert not why_refused("::1", 80, ["::1"], ["[::1]:80"])


def test_an_allowed_page_gives_its_main_text_after_a_redirect(folder, site):
    body = gzip.compress(PAGE.encode("cp1252"))
    server = site({"/": (302, {"Location": "/tea"}, b""), "/tea": (200, HTML | {"Content-Encoding": "gzip"}, body)})
    folder.settings = ON.but(allowed_hosts=[server.host])
    outcome = folder.call("fetch_page", url=server.url)
    assert outcome.text == f"{server.url}/tea\n# Tea\n\nThé [more]({server.url}/more)"
    assert outcome.sources == (f"{server.url}/tea", server.url)


def test_loopback_is_refused_directly_and_after_a_redirect(folder, site):
    inner = site({})
    outer = site({"/": (302, {"Location": inner.url}, b"")})
    folder.settings = ON.but(allowed_hosts=[outer.host])
    for url in (inner.url, f"http://localhost:{inner.server_port}", outer.url):
        assert "Only the user can allow it" in folder.call("fetch_page", url=url).text
    assert (len(outer.requests), inner.requests) == (1, [])


def test_the_connection_goes_to_the_address_that_was_checked(folder, site, monkeypatch):
    server, asked = site({"/": (200, {"Content-Type": "text/plain"}, b"here")}), []

    async def resolve(host, port):
        asked.append(host)
        return ["127.0.0.1"]

    monkeypatch.setattr(fetch, "resolve", resolve)
    folder.settings = ON.but(allowed_hosts=["wiki.invalid"])
    assert folder.call("fetch_page", url=f"http://wiki.invalid:{server.server_port}/").text.endswith("here")
    assert (asked, server.requests[0][1]["Host"]) == (["wiki.invalid"], f"wiki.invalid:{server.server_port}")


@pytest.mark.parametrize(
    ("page", "ok", "told"),
    [
        ((200, {}, pdf("In print.")), True, "[page 1]\nIn print."),
        ((404, {}, b""), False, "answered 404"),
        ((302, {"Location": "/"}, b""), False, "redirects more than"),
        ((302, {"Location": "ftp://127.0.0.1/"}, b""), False, "Only http and https"),
        ((200, HTML, b"<script>app()</script>"), False, "has no text"),
        ((200, {"Content-Type": "image/png"}, bytes(range(256))), False, "image/png"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(11 * 2**20))), False, "limit of 10 MB"),
    ],
)
def test_other_kinds_of_answer(folder, site, page, ok, told):
    server = site({"/": page})
    folder.settings = ON.but(allowed_hosts=[server.host])
    outcome = folder.call("fetch_page", url=server.url)
    assert told in outcome.text
    assert outcome.ok == bool(outcome.sources) == ok


def test_both_tools_say_when_the_network_is_down(folder, site):
    server = site({})
    server.shutdown()
    server.server_close()
    folder.settings = ON.but(allowed_hosts=[server.host], search="searxng", searxng_url=server.url)
    assert "network may be down" in folder.call("fetch_page", url=server.url).text
    assert "network may be down" in folder.call("web_search", query="tea").text


def test_ddgs_needs_no_key(folder, monkeypatch):
    class Double:
        def text(self, query, max_results, backend):
            assert set(backend.split(",")) <= ENGINES["text"].keys() - {"wikipedia", "grokipedia"}
            if query != "tea":
                raise DDGSException("No results found.")
            return [{"title": "Tea", "href": "https://tea.test/", "body": "Hot."}]

    monkeypatch.setattr(ddgs, "DDGS", Double)
    folder.settings = ON
    outcome = folder.call("web_search", query="tea")
    assert (outcome.text, outcome.sources) == ("Tea\nhttps://tea.test/\nHot.", ("https://tea.test/",))
    assert "network may be down" in folder.call("web_search", query="other").text


def test_searxng_is_asked_for_json_and_its_refusal_explained(folder, site):
    server = site({"/search": [HITS, (403, {}, b""), (200, {}, b"<html>")]})
    folder.settings = ON.but(search="searxng", searxng_url=f"{server.host}/search/")
    assert folder.call("web_search", query="tea & milk").sources == ("https://tea.test/",)
    assert server.requests[0][0] == "/search?q=tea+%26+milk&format=json"
    assert "search.formats" in folder.call("web_search", query="tea").text
    assert "address may be wrong" in folder.call("web_search", query="tea").text


def test_tavily_backs_off_when_throttled_and_stops_when_spent(folder, site, monkeypatch):
    server = site({"/": [(429, {}, b""), HITS, (432, {}, b"")]})
    monkeypatch.setattr(web_search, "TAVILY_URL", server.url)
    monkeypatch.setattr(web_search, "PAUSES", (0, 0))
    folder.settings = ON.but(search="tavily")
    assert "has no key" in folder.call("web_search", query="tea").text
    folder.secrets = {TAVILY_KEY: "made-up"}
    assert folder.call("web_search", query="tea").sources == ("https://tea.test/",)
    assert "used up" in folder.call("web_search", query="tea").text
    assert [headers["Authorization"] for _, headers, _ in server.requests] == ["Bearer made-up"] * 3
