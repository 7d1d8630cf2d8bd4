import io

import pandas
import pytest

from autoagents_studio.core.documents.table_description import describe_table, pandas_options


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


@pytest.mark.parametrize(
    "text",
    [
        "day,price\n1.2.2024,1500.5\n2.2.2024,2\n",
        'day,price\n1.2.2024,"1,500.5"\n2.2.2024,2\n',
        'day,price\n1.2.2024,"1500,5"\n2.2.2024,2\n',
        "Prices\n\nday;price\n1.2.2024;1500,500\n;\n2.2.2024;2\n",
        "day\tprice\n1.2.2024\t1,500\n2.2.2024\t2.5\n",
        "day;price\nMay;1.500,5\nJune;2\n",
        "day;price\nMay;1500\nJune;2,500\n",
    ],
)
def test_pandas_reads_the_same_numbers_however_a_table_was_saved(text):
    table = pandas.read_csv(io.StringIO(text), **pandas_options(text)).dropna()
    assert (table.price.sum(), {type(day) for day in table.day}) == (1502.5, {str})
