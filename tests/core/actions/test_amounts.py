import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoagents_studio import BadInput
from autoagents_studio.core.actions.amounts import (
    MAX_AMOUNT,
    format_amount,
    parse_dollars,
    parse_for_field,
    parse_integer,
)
from autoagents_studio.core.design.settings import Settings

DOLLARS = {
    0.25: [
        "0.25",
        "0,25",
        "$0.25",
        "$ 0,25",
        "0.25$",
        ".25",
        ",25",
        "0,250",
        "0.25 USD",
        "US$0.25",
        "25e-2",
        "０．２５",
    ],
    1000: ["1,000", "1 000", "1\N{NO-BREAK SPACE}000", "1'000", "1’000", "1,000.00", "1.000,00", "1k", " 1000. "],
    1234567.5: ["1,234,567.5", "1.234.567,5", "1 234 567,50"],
    1.25: ["1.250", "1,25", "1,2500", "1.25 dollars"],
    0: ["0", "$0", "0,00"],
    None: ["", "  "],
}
NONSENSE = ["-3", "−3", "$-3", "free", "nan", "inf", "1e99", "$", ".", "1,2,3", "1.2.3", "1,000,5", "1 2", "2-3", "5x"]


@pytest.mark.parametrize(("typed", "amount"), [(text, amount) for amount, texts in DOLLARS.items() for text in texts])
def test_dollars_are_read_as_people_type_them(typed, amount):
    assert parse_dollars(typed, "The price") == amount


@pytest.mark.parametrize(
    ("typed", "number"),
    [("1,000", 1000), ("1.000", 1000), ("5.000.000", 5_000_000), ("1,5 M", 1_500_000), ("1.250k", 1250), ("40.0", 40)],
)
def test_whole_numbers_are_read_as_people_type_them(typed, number):
    assert parse_integer(typed, "The cap") == number


@pytest.mark.parametrize(
    ("read", "typed"),
    [
        *((read, text) for read in (parse_dollars, parse_integer) for text in NONSENSE),
        (parse_dollars, "€3"),
        (parse_integer, "2.5"),
        (parse_integer, "$5"),
    ],
)
def test_what_is_no_amount_is_refused_by_name(read, typed):
    with pytest.raises(BadInput, match=re.escape(f"The cap cannot be '{typed}'")):
        read(typed, "The cap")


def test_a_setting_out_of_range_is_refused_with_its_label_and_bounds():
    with pytest.raises(BadInput, match=r"'Model calls at once' cannot be '0'\. Type a whole number from 1 to 256"):
        parse_for_field(Settings, "parallel", "0")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(0, MAX_AMOUNT), st.integers(0, MAX_AMOUNT))
def test_a_saved_amount_is_the_same_when_its_field_is_saved_again(price, number):
    assert (parse_dollars(format_amount(price), ""), parse_integer(format_amount(number), "")) == (price, number)
