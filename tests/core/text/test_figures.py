import pytest

from autoagents_studio.core.text.figures import unsupported_figures


@pytest.mark.parametrize(
    ("figure", "source"),
    [
        ("1,400", "1400"),
        ("$1400.00", "1.400,00 €"),
        ("1 400", "a,1400,b"),
        ("1,234,567", "1'234'567"),
        ("$1.2 million", "1234567.89"),
        ("45k", "45,000"),
        ("2,500,000", "2.5m"),
        ("12.3%", "0.1234"),
        ("12,5 %", "12.5"),
        ("450", "North  120 450"),
        ("3.14", "3.14159"),
        ("1,500,000", "1.5e+06"),
        ("2026", "on 3.4.2026"),
    ],
)
def test_a_figure_is_found_however_it_is_formatted(figure, source):
    assert (
        unsupported_figures(f"It is {figure}.", ["none", source]),
        unsupported_figures(f"It is {figure}.", ["none"]),
    ) == ([], [figure])


@pytest.mark.parametrize(
    ("figure", "source"),
    [
        ("1,400", "1,423"),
        ("500", "$1,500"),
        ("15", "150"),
        ("$1.3 million", "1234567"),
        ("5%", "2.5%"),
        ("1,500", "1.5"),
        ("25", "2.5"),
    ],
)
def test_another_number_does_not_vouch_for_it(figure, source):
    assert unsupported_figures(figure, [source]) == [figure]


def test_what_states_no_figure_is_not_marked():
    text = "12. Three or 3 ways [a.pdf, p. 44], `x = 99`, https://a.org/77, Q34\n## 2.1 Costs\n"
    assert unsupported_figures(f"{text}```\n1234\n```\n![](c55.png)", []) == []
