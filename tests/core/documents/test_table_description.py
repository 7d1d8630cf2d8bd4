import pytest

from autoagents_studio.core.documents.table_description import describe_table


def test_a_table_is_described_by_its_columns_their_types_and_its_first_rows():
    rows = "".join(f'2026-03-{day % 28 + 1:02},"Leeds,\nnorth",{day},{day}.5,{day}%,\n' for day in range(2_500))
    assert describe_table("sales.csv", f"day,shop,units,price,tax,note\n{rows}", rows=1) == (
        "A table, separated by commas: 2,500 rows below the header.\n"
        '6 columns: day (date); shop (text, such as "Leeds, north"); units (whole number); price (number); '
        "tax (percentage); note (empty).\n"
        "It begins:\n"
        "day,shop,units,price,tax,note\n"
        '2026-03-01,"Leeds, north",0,0.5,0%,'
    )


@pytest.mark.parametrize(("separator", "word"), [(";", "semicolons"), ("\t", "tabs"), ("|", "bars")])
def test_a_title_empty_rows_and_decimal_commas_do_not_mislead(separator, word):
    described = describe_table("a.csv", "Prices\n\nitem;price\ntea;1,50\n;\nbun;2,25\n".replace(";", separator))
    assert f"separated by {word}: 2 rows below the header, which has 1 row of text above it." in described
    assert "item (text); price (number written with commas)" in described


def test_every_sheet_of_a_workbook_is_named_and_remarks_are_no_rows():
    sheet = "(This sheet is hidden.)\nitem,cost\ntea,£2.00\n(not read: picture)"
    described = describe_table("a.xlsx", "\n\n".join(f"[a.xlsx, S{number}]\n{sheet}" for number in range(22)))
    assert described.startswith('A workbook of 22 sheets.\n\nSheet "S0" (hidden): 1 row below the header.')
    assert "cost (amount with a currency sign)" in described
    assert described.endswith("The other sheets: S20, S21")


def test_the_description_of_a_wide_table_or_a_huge_cell_is_short():
    assert len(describe_table("a.csv", f"{'column,' * 5_000}\n{'x' * 200_000},1\n")) < 3_000


def test_other_files_have_no_description():
    assert describe_table("a.md", "a,b\n1,2") == ""
