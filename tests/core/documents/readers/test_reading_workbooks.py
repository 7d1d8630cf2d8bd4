import datetime

import pytest

from autoagents_studio.core.documents.readers.office.number_formats import format_cell
from support.documents import read, xlsx, zipped


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (1234.565, '"$"#,##0.00', "$1234.57"),
        (-1234.5, '#,##0.00\\ "€";[Red]\\(#,##0.00\\ "€"\\)', "-1234.50 €"),
        (-5, "0;[Red]0", "-5"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$0"),
        (7, "[$CHF-807] 0.0#", "CHF 7.0"),
        (0.12345, "0.0%", "12.3%"),
        (12, '0"%"', "12%"),
        (2_500_000, '[>=1000000]0.0,,"M";0', "2.5M"),
        (2_500, "#,##0,", "2500"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (1.25, "# ?/8", "1.25"),
        (0.000012, "0.00E+00", "1.2e-05"),
        (3, 'General" days"', "3 days"),
        (42, ";;;", "42"),
        (46100, "d mmm yyyy", "2026-03-19"),
        (datetime.timedelta(hours=36.5), "[h]:mm", "36:30"),
    ],
)
def test_a_number_shows_its_unit_sign_and_rounding(value, code, expected):
    assert format_cell(value, code) == expected


def test_rows_can_be_counted_where_a_formula_stands_for_its_result():
    assert read("a.xlsx", xlsx(S=[[2], [], ["=A1*3"]])) == "[a.xlsx, S]\n2\n,\n=A1*3"


@pytest.mark.parametrize(
    "data",
    [b"item\tcost\ntea\t5", b"<table><tr><td>tea<td>5</table>", xlsx(S=[["tea", 5]])],
    ids=["text", "html", "xlsx"],
)
def test_an_export_that_is_only_called_xls_is_read_as_what_it_is(data):
    assert " ".join(read("a.xls", data).replace("|", " ").replace(",", " ").split()).count("tea 5") == 1


def test_an_opendocument_sheet_gives_repeated_cells_and_not_its_million_empty_rows():
    rows = """
    <table-row number-rows-repeated="2"><table-cell/><table-cell value="7" number-columns-repeated="2"/></table-row>
    <table-row><table-cell formula="of:=SUM([.B1:.C2])"/></table-row>
    <table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="16384"/></table-row>"""
    content = f'<a><body><spreadsheet><table name="S">{rows}</table></spreadsheet></body></a>'
    assert read("a.ods", zipped({"content.xml": content})) == "[a.ods, S]\n,7,7\n,7,7\n=SUM(B1:C2)"
