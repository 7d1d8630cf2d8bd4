"""HTML as Markdown, for attached pages and fetched ones."""

import re
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from ..text import decode

INVISIBLE = "title, script, style, template, svg, iframe, noscript"
BOILERPLATE = "nav, aside, footer, body > header, button, dialog, [hidden], [role=navigation], [role=banner]"


def markdown(html: str) -> str:
    soup = BeautifulSoup(html, "lxml")
    _drop(soup, INVISIBLE)
    return _convert(soup)


def main_text(data: bytes, charset: str | None, url: str) -> str:
    """A page without its menus and footers, and with links that can be fetched."""
    soup = BeautifulSoup(data, "lxml", from_encoding=charset) if charset else BeautifulSoup(decode(data), "lxml")
    title = soup.title.get_text(" ", strip=True) if soup.title else ""
    _drop(soup, f"{INVISIBLE}, {BOILERPLATE}")
    for link in soup.select("a[href]"):
        try:
            link["href"] = urljoin(url, str(link["href"]))
        except ValueError:
            del link["href"]
    articles = soup.select("article")
    main = soup.select_one("main, [role=main]") or (articles[0] if len(articles) == 1 else None)
    if main and main.get_text(strip=True):
        soup = BeautifulSoup("", "lxml")
        soup.append(main)
    text = _convert(soup)
    return f"{title}\n\n{text}" if text and title not in text[:300] else text


def _drop(soup: BeautifulSoup, selector: str) -> None:
    for element in soup.select(selector):
        element.extract()


def _convert(soup: BeautifulSoup) -> str:
    converter = MarkdownConverter(
        heading_style="atx", strip=["img"], escape_underscores=False, escape_asterisks=False, table_infer_header=True
    )
    try:
        text = converter.convert_soup(soup)
    except RecursionError:
        text = soup.get_text("\n", strip=True)
    return re.sub(r"\n{3,}", "\n\n", text).strip()
