"""A page is read in a reader's order and spelling, however it was drawn."""

import io
import math
import zlib

import pytest

from autoagents_studio.core.documents.gaps import has_unread_text
from autoagents_studio.core.documents.readers.formats import text_of
from autoagents_studio.core.documents.readers.limits import Allowance, Source
from support.documents import SAVED, needs_ocr, pdf, read


def saved(name):
    return read(name, (SAVED / "layouts" / name).read_bytes())


def drawn(*texts):
    """Each is its x, its y and its bytes."""
    content = b"".join(b"BT /F 10 Tf %g %g Td (%s) Tj ET " % one for one in texts)
    return read("a.pdf", pdf(zlib.compress(content))).splitlines()[1:]


def page(html):
    return read("a.html", html.encode()).strip()


def test_columns_that_were_drawn_line_by_line_come_one_after_the_other():
    text = " ".join(saved("columns-a.pdf").split())
    assert "agreed that the north quay will stay closed" in text
    assert "tell the office first. Mooring fees for the coming season rise by four per cent" in text


def test_rows_of_a_table_are_not_taken_for_columns_of_prose():
    rows = [(b"Replacement of the north gutter", b"Paid in full by the owner in May")] * 4
    lines = drawn(
        *((x, 700 - 12 * at, cell) for at, row in enumerate(rows) for x, cell in zip((40, 300), row, strict=True))
    )
    assert [" ".join(line.split()) for line in lines] == [b" ".join(row).decode() for row in rows]


def test_a_heading_that_was_drawn_last_comes_before_what_lies_under_it():
    cells = [(40, 650, b"Tiles"), (200, 650, b"12"), (40, 638, b"Paint"), (200, 638, b"7")]
    assert [line.split()[0] for line in drawn(*cells, (40, 700, b"Stock"))] == ["Stock", "Tiles", "Paint"]


def test_a_table_on_its_side_is_turned_and_the_upright_text_kept():
    text = saved("sideways-a.pdf")
    assert "| Kiln | Spring | Summer | Autumn |\n| --- | --- | --- | --- |\n| Alder | 314 |  | 127 |" in text
    assert "Pottery yearbook, appendix" in text


def test_an_accent_that_was_drawn_apart_joins_its_letter():
    assert drawn((40, 700, b"Jose Ruiz"), (57.3, 700, b"\xb4")) == ["José Ruiz"]
    assert drawn((40, 700, b"x^2 ~ 5")) == ["x^2 ~ 5"]


def test_the_letters_of_an_arabic_ligature_keep_their_order():
    assert "السلام عليكم، الاسم لا يكفي للإعلان 2024 الأول." in saved("ligatures.pdf")


def test_a_line_break_in_a_cell_does_not_split_its_row():
    text = page("<table><tr><th>Who<th>Fee<tr><td>Mill<br>Lane 4<td><p>40</p><p>net</p></table>")
    assert text.splitlines()[-1] == "| Mill Lane 4 | 40 net |"


def test_a_table_that_only_lays_out_a_mail_gives_its_blocks_and_the_real_table_within():
    prices = "<table><tr><td>Item<td>Price<tr><td>Tiles<td>12</table>"
    text = page(f"<table><tr><td><h1>Order</h1><p>Thank you.</p></td><td>{prices}</td></tr></table>")
    assert text == "# Order\n\nThank you.\n\n| Item | Price |\n| --- | --- |\n| Tiles | 12 |"


@needs_ocr
@pytest.mark.parametrize("foreign", ["يستحق الموظف إجازة مدتها سبعة وعشرون يوما", "העובד זכאי לחופשה שנתית בתשלום מלא"])
def test_a_paragraph_that_ocr_cannot_read_leaves_a_mark_in_its_place(foreign):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3))
    for at, line in enumerate(["The office opens at eight.", foreign, "Wages are paid every month."]):
        figure.text(0.05, 0.8 - 0.3 * at, line, size=20)
    figure.savefig(image := io.BytesIO(), format="png")
    text = text_of(Source("a.png", image.getvalue(), Allowance(0, math.inf)))
    assert text.index("opens at eight") < text.index("(not read: passage") < text.index("paid every month")
    assert has_unread_text("a.png", text)


def test_a_sparse_table_keeps_its_columns():
    assert page("<table><tr><td>Q1<td>Q2<tr><td><td>500</table>").splitlines()[-1] == "|  | 500 |"
    assert page("<table><tr><td>Tiles<td>12<td>500</table>") == "Tiles | 12 | 500"
