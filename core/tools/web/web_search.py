"""`web_search`, through ddgs, SearXNG or Tavily."""

import asyncio
from collections.abc import Mapping

import httpx2

from ...errors import BadInput, StudioError
from ...llm.messages import Json
from ...text.strings import one_line
from ..tool import Outcome, Tool, ToolContext, define
from ..tool_settings import TAVILY_KEY, ToolSettings

TAVILY_URL = "https://api.tavily.com/search"
RESULTS = 5
SECONDS = 20
PAUSES = (1.0, 4.0)
"""Seconds to wait before each retry when Tavily rate-limits a call."""

ENGINES = "duckduckgo,brave,mojeek,startpage,yahoo"
"""Left to itself, ddgs asks the English Wikipedia and Grokipedia first."""
TAVILY_REFUSALS = {
    401: "Tavily refused the key. The user can correct it in Settings.",
    429: "Tavily is getting too many calls. Try again in a minute.",
    432: "The Tavily plan is used up, so do not search again.",
    433: "The Tavily spending limit is reached, so do not search again.",
}
SEARXNG_REFUSALS = {
    403: "SearXNG refused to answer in JSON. The user must add json to search.formats in its settings.",
    429: "SearXNG's limiter refused the search. The user must switch the limiter off.",
}


def web_search(settings: ToolSettings, secrets: Mapping[str, str]) -> Tool:
    async def run(_: ToolContext, query: str) -> Outcome:
        if not query.strip():
            raise BadInput("The query is empty.")
        try:
            if settings.search == "searxng":
                hits = await _searxng(query, settings.searxng_url)
            elif settings.search == "tavily":
                hits = await _tavily(query, secrets.get(TAVILY_KEY, ""))
            else:
                hits = await asyncio.to_thread(_ddgs, query)
        except httpx2.HTTPError as error:
            kind = type(error).__name__
            raise StudioError(f"The search service could not be reached ({kind}). The network may be down.") from None
        hits = [hit for hit in hits if hit.get("url")][:RESULTS]
        entries = (
            f"{one_line(hit.get('title') or '', 120)}\n{hit['url']}\n{one_line(hit.get('content') or '', 300)}"
            for hit in hits
        )
        text = "\n\n".join(entries) or "Nothing was found. Try other words."
        return Outcome(text=text, sources=tuple(hit["url"] for hit in hits))

    return define("web_search", "Search the web.", run)


def _ddgs(query: str) -> list[Json]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        hits = DDGS().text(query, max_results=RESULTS, backend=ENGINES)
    except DDGSException as error:
        # ddgs raises the same error for no hits, for a rate limit and for a network failure.
        raise StudioError(
            f"The search gave nothing ({one_line(str(error), 120)}). "
            "There may be no hits, or too many searches, or the network may be down."
        ) from None
    return [{"title": hit.get("title"), "url": hit.get("href"), "content": hit.get("body")} for hit in hits]


async def _searxng(query: str, address: str) -> list[Json]:
    if not (address := address.strip()):
        raise StudioError("SearXNG is chosen, but has no address. The user can enter one in Settings.")
    base = (address if "://" in address else f"http://{address}").rstrip("/").removesuffix("/search")
    async with httpx2.AsyncClient(timeout=SECONDS) as client:
        response = await client.get(f"{base}/search", params={"q": query, "format": "json"})
    found = _parse_response("SearXNG", response, SEARXNG_REFUSALS)
    if not found["results"] and found.get("unresponsive_engines"):
        raise StudioError("SearXNG found nothing, and some of its engines did not answer. Its network may be down.")
    return list(found["results"])


async def _tavily(query: str, key: str) -> list[Json]:
    if not key.strip():
        raise StudioError("Tavily is chosen, but has no key. The user can enter one in Settings.")
    async with httpx2.AsyncClient(timeout=SECONDS, headers={"Authorization": f"Bearer {key.strip()}"}) as client:
        for pause in (0, *PAUSES):
            await asyncio.sleep(pause)
            response = await client.post(TAVILY_URL, json={"query": query, "max_results": RESULTS})
            if response.status_code != 429:
                break
    return list(_parse_response("Tavily", response, TAVILY_REFUSALS)["results"])


def _parse_response(service: str, response: httpx2.Response, refusals: Mapping[int, str]) -> Json:
    if not response.is_success:
        status = f"{service} answered {response.status_code} {response.reason_phrase}."
        raise StudioError(refusals.get(response.status_code, status))
    try:
        found = response.json()
        return {**found, "results": list(found["results"])}
    except (ValueError, KeyError, TypeError):
        raise StudioError(f"{service}'s answer holds no search results. Its address may be wrong.") from None
