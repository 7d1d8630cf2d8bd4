from decimal import Decimal

import pytest

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.text import figures, matching
from autoagents_studio.core.text.numbers import readings

SPELLINGS = ["1234.5", "1,234.5", "1.234,5", "1 234,5", "1'234.50", "1\u202f234,500", "1234,5"]


@pytest.mark.parametrize("written", SPELLINGS)
def test_a_field_a_check_and_a_figure_read_a_number_alike(written):
    assert amounts.parse_dollars(written, "The cap") == 1234.5
    assert matching.find_phrases(f"It costs {written} in all.", ["1234.5"])
    assert figures.unsupported_figures("It costs 1234.5 in all.", [written]) == []


@pytest.mark.parametrize(
    ("written", "values"),
    [("1.500", ["1.5", "1500"]), ("1,500", ["1500"]), ("0,500", ["0.5"]), ("1,00,000", ["100000"]), ("10.10.100", [])],
)
def test_only_a_point_before_three_digits_is_ambiguous(written, values):
    assert readings(written) == list(map(Decimal, values))
