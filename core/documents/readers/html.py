"""HTML as Markdown, for attached pages and fetched ones."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from ...text.strings import decode
from ..gaps import Gap, encoding_mark, not_read
from .html_styles import styled_strings
from .limits import Source
from .text_marks import Part, Run, check_box, join_runs, merged_text, table_cell

INVISIBLE = "title, script, style, template, svg, iframe, noscript"
BOILERPLATE = "nav, aside, footer, body > header, button, dialog, [hidden], [role=navigation], [role=banner]"
ROWS = ":scope > tr, :scope > * > tr"
MAX_SPAN = 100


def markdown(html: str) -> str:
    soup = _with_styles_marked(BeautifulSoup(html, "lxml"))
    for picture in soup.select("img, svg, canvas"):
        # Skip tracking pixels.
        if picture.get("width") not in ("0", "1"):
            picture.insert_before(not_read(Gap.PICTURE, str(picture.get("alt", ""))))
    for embedded in soup.select("iframe, object, embed, video, audio"):
        embedded.insert_before(not_read(Gap.OBJECT, str(embedded.get("title", ""))))
    for field in soup.select("input:not([type=hidden], [type=password], [type=submit], [type=button])"):
        is_choice = field.get("type") in ("checkbox", "radio")
        field.insert_before(check_box(field.has_attr("checked")) if is_choice else str(field.get("value", "")))
    _drop(soup, INVISIBLE)
    return _convert(soup)


def main_text(data: bytes, charset: str | None, url: str) -> str:
    """A page's text without its menus and footers, and with absolute links."""
    soup = BeautifulSoup(data, "lxml", from_encoding=charset) if charset else BeautifulSoup(decode(data), "lxml")
    title = soup.title.get_text(" ", strip=True) if soup.title else ""
    _drop(_with_styles_marked(soup), f"{INVISIBLE}, {BOILERPLATE}")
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


def _with_styles_marked(soup: BeautifulSoup) -> BeautifulSoup:
    for text, look in list(styled_strings(soup)):
        text.replace_with(join_runs([Run(str(text), look)]))
    for element in soup.select("s, del"):
        element.unwrap()
    return soup


def _is_for_layout(table: Tag) -> bool:
    """Whether it places blocks on the page, as in most mail, and holds no rows of data."""
    rows = [row.find_all(["td", "th"], recursive=False) for row in table.select(ROWS)]
    if table.get("role") in ("presentation", "none"):
        return True
    if any(cell.name == "th" for row in rows for cell in row):
        return False
    filled = sum(sum(bool(cell.get_text(strip=True)) for cell in row) > 1 for row in rows)
    is_grid = filled > 1 or (filled and len(rows) > 1 and len(set(map(len, rows))) == 1)
    return not is_grid or table.select_one("table, h1, h2, h3") is not None


def _as_blocks(table: Tag) -> None:
    """A row of a few short cells, such as a label and its value, stays one line."""
    for row in table.select(ROWS):
        is_line = not row.select_one("table, p, div, br, ul, ol, h1, h2, h3")
        cells = row.find_all(["td", "th"], recursive=False)
        for cell in cells:
            cell.name = "span" if is_line else "div"
        for cell in [cell for cell in cells if is_line and cell.get_text(strip=True)][:-1]:
            cell.append(" | ")
        row.name = "div"
    for part in (*table.find_all(["thead", "tbody", "tfoot"], recursive=False), table):
        part.name = "div"


class _Converter(MarkdownConverter):
    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {table_cell(text)} |"

    convert_th = convert_td


def _drop(soup: BeautifulSoup, selector: str) -> None:
    for element in soup.select(selector):
        element.extract()


def _fill_merged_cells(table: Tag) -> None:
    """Expands merged cells. Markdown has none, so the later cells of a row would otherwise shift left."""
    # By column, the last row that a merged cell reaches, and its text.
    spanning: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(table.select(ROWS)):
        remaining, cells = row.find_all(["td", "th"], recursive=False)[::-1], list[Tag]()
        while (is_covered := spanning.get(len(cells), (-1, ""))[0] >= number) or remaining:
            cell = Tag(name="td") if is_covered else remaining.pop()
            if is_covered:
                cell.string = spanning[len(cells)][1]
            down, across = _span(cell, "rowspan"), _span(cell, "colspan")
            for column in range(len(cells), len(cells) + across) if down * across > 1 else ():
                spanning[column] = number + down - 1, merged_text(cell.get_text(" ", strip=True))
            cells.append(cell)
        row.extend(cells)


def _span(cell: Tag, name: str) -> int:
    written = str(cell.attrs.pop(name, ""))
    return min(int(written), MAX_SPAN) or 1 if re.fullmatch("[0-9]{1,5}", written) else 1


def _convert(soup: BeautifulSoup) -> str:
    for table in soup.select("table"):
        if _is_for_layout(table):
            _as_blocks(table)
        elif table.select_one("[rowspan], [colspan]"):
            _fill_merged_cells(table)
    for line_break in soup.select("td br, th br"):
        line_break.replace_with(" ")
    converter = _Converter(
        heading_style="atx", strip=["img"], escape_underscores=False, escape_asterisks=False, table_infer_header=True
    )
    try:
        text = converter.convert_soup(soup)
    except RecursionError:
        text = soup.get_text("\n", strip=True)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def read(source: Source) -> Iterator[Part]:
    yield "", encoding_mark(source.data) + markdown(decode(source.data))
