"""The page, Word and PDF show the same: equations, directions, emphasis, and tables that can be read."""

import asyncio
import io
import re
from itertools import pairwise

import docx
import pypdfium2
import pytest
from docx.shared import Cm

from autoagents_studio.core.documents.export.typst_pdf import as_pdf
from autoagents_studio.core.documents.export.word import as_word
from autoagents_studio.core.text.markdown import NO_MARKS, prepared, rendered
from autoagents_studio.core.tools.sandbox import pages
from support.documents import SAVED, needs_libreoffice

MATHS, ARABIC, CHINESE = (
    (SAVED / "layouts" / f"{name}-a.md").read_text(encoding="utf-8") for name in ("maths", "rtl", "cjk-bold")
)


def word(text, template=None):
    return docx.Document(io.BytesIO(as_word(text, NO_MARKS, "Title", template)))


def pdf_pages(text):
    return list(pypdfium2.PdfDocument(as_pdf(text, NO_MARKS, "Title")))


def box_of(page, words):
    """Left, bottom, right and top of words that are on one line."""
    letters = page.get_textpage()
    found = letters.search(words).get_next()
    assert found, f"{words} is missing or broken"
    boxes = [letters.get_charbox(at) for at in range(found[0], sum(found))]
    return boxes[0][0], min(box[1] for box in boxes), boxes[-1][2], max(box[3] for box in boxes)


def figures(count):
    return [f"{at + 11},234,567.89" for at in range(count)]


def sales(cells):
    head = "".join(f"M{at}|" for at in range(len(cells)))
    table = f"|Branch|{head}\n{'|---' * (len(cells) + 1)}|\n|Mill|{'|'.join(cells)}|"
    return f"# Report\n\nOpening.\n\n## Sales\n\n{table}\n\n## Outlook\n\nClosing."


def assert_apart(sheets, cells):
    (page,) = (one for one in sheets if "Branch" in one.get_textpage().get_text_range())
    assert box_of(page, "Sales")
    boxes = [box_of(page, cell) for cell in cells]
    assert all(left[2] + 3 < right[0] for left, right in pairwise(boxes) if abs(left[1] - right[1]) < 3)
    assert max(box[2] for box in boxes) < page.get_width() - 50


@pytest.mark.parametrize(("count", "turned"), [(3, [False]), (8, [False, True, False]), (20, [False, True, False])])
def test_figures_in_a_pdfs_table_neither_touch_nor_break(count, turned):
    sheets = pdf_pages(sales(figures(count)))
    assert [page.get_width() > page.get_height() for page in sheets] == turned
    assert_apart(sheets, figures(count))


@needs_libreoffice
def test_nor_do_they_in_word():
    laid_out = asyncio.run(pages.as_pdf("a.docx", as_word(sales(figures(8)), NO_MARKS, "Title")))
    sheets = list(pypdfium2.PdfDocument(laid_out))
    assert [page.get_width() > page.get_height() for page in sheets] == [False, True, False]
    assert_apart(sheets, figures(8))


def test_a_table_too_wide_for_any_page_comes_in_parts_that_repeat_its_first_column():
    rows = [[cell.text for cell in table.rows[1].cells] for table in word(sales(figures(20))).tables]
    assert len(rows) > 1
    assert {row[0] for row in rows} == {"Mill"}
    assert [cell for row in rows for cell in row[1:]] == figures(20)


def test_a_turned_page_keeps_the_templates_header_and_margins():
    section = (template := docx.Document()).sections[0]
    section.header.paragraphs[0].text, section.left_margin = "The firm", Cm(4)
    template.save(saved := io.BytesIO())
    document = word(sales(figures(7)), saved.getvalue())
    assert [one.header.paragraphs[0].text for one in document.sections] == ["The firm"] * 3
    turned = document.sections[1]
    room = turned.page_width - turned.left_margin - turned.right_margin
    assert turned.page_height - Cm(4) < sum(column.width for column in document.tables[0].columns) <= room + Cm(0.05)


@pytest.mark.parametrize(
    ("text", "equations"),
    [
        (r"so \( r = 2 \) and $x$, $$a^2$$", ["r = 2", "x", "a^2"]),
        ("> \\[\n> a = b\n> \\]", ["a = b"]),
        ("```math\nx + 1\n```", ["x + 1"]),
        (r"利率$r_1$为", ["r_1"]),
        ("$40 or $55, $5-$10, US$5 = A$7, $$ or $$$", []),
        ("=SUM($A$1, $B_2) with $HOME_DIR/$USER", []),
        (r"\[Your name\] \$a_1\$ https://example.org/$a=b$", []),
        (r"Profit ($) = Sales ($M) - unit_cost ($), in Exhibit \[A\], for $x \in [0, 1)$", [r"x \in [0, 1)"]),
        ("| $5 | a_b | 7$ |", []),
        (r"\(\def\a{\a\a}\a\)", []),
    ],
)
def test_what_is_an_equation(text, equations):
    assert [one.tex for one in prepared(text).equations.values()] == equations


def test_equations_are_typeset_and_prices_stay():
    page, document = rendered(MATHS), word(MATHS)
    printed = pdf_pages(MATHS)[0].get_textpage().get_text_range()
    assert page.count("<mfrac>") == len(document.element.xpath("//m:oMath//m:f")) == 2
    assert len(document.element.xpath("//m:sSup/m:e/m:d")) == 1
    for text in (page, document.paragraphs[-1].text, printed):
        assert "The fee is $40 or $55." in text
        assert "frac" not in text.replace("mfrac", "")


def test_aligned_equations_get_their_rows_and_broken_tex_shows_as_written():
    page = rendered(r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$ and $\frac{1$")
    assert (page.count("<mtr>"), "&amp;" in page, r"$\frac{1$" in page) == (2, False, True)


def test_tex_in_code_stays_as_it_was_typed():
    text = "`$a_1 < b$` 和**（甲）**\n\n    \\(x\\) 和**（乙）**"
    assert re.findall("<code>(.*?)\n?</code>", rendered(text)) == ["$a_1 &lt; b$", "\\(x\\) 和**（乙）**"]
    assert [one.text for one in word(text).paragraphs] == ["$a_1 < b$ 和（甲）", "\\(x\\) 和**（乙）**"]


def test_an_equation_brings_no_markup_onto_the_page_and_no_code_into_the_pdf():
    text = r"\(\text{<img src=x>} \href{javascript:a()}{b}\) $a \cap b \otimes \text{ sect #panic() }$ sect \(\frac{1\)"
    assert not re.search("<img|href|javascript", rendered(text))
    printed = pdf_pages(text)[0].get_textpage().get_text_range()
    assert (printed.count("sect"), "#panic()" in printed, "∩" in printed, "⊗" in printed) == (2, True, True, True)


def test_arabic_runs_from_the_right_and_english_beside_it_from_the_left():
    text = f"{ARABIC}\nIn English."
    assert re.findall(r'<(\w+) dir="rtl"', rendered(text)) == ["h1", "p", "ul", "table"]
    document = word(text)
    assert [bool(one._p.xpath("w:pPr/w:bidi")) for one in document.paragraphs] == [True] * 4 + [False]
    assert document.tables[0].table_direction
    (page,) = pdf_pages(text)
    letters = page.get_textpage()
    assert letters.get_charbox(0)[0] > page.get_width() / 2 > box_of(page, "41")[0] > box_of(page, "In English")[0]
    assert "=" not in letters.get_text_range()


@pytest.mark.parametrize(
    ("text", "bold"), [(CHINESE, ["结论：", "风险："]), ("这是**“重点”**的意思。**注意：**A股", ["“重点”", "注意："])]
)
def test_bold_beside_chinese_punctuation(text, bold):
    assert re.findall("<strong>(.*?)</strong>", rendered(text)) == bold
    runs = [(run.text, run.bold) for one in word(text).paragraphs for run in one.runs]
    assert "".join(words for words, is_bold in runs if is_bold) == "".join(bold)
    assert "*" not in pdf_pages(text)[0].get_textpage().get_text_range()
