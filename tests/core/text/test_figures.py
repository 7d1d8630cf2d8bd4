import pytest

from autoagents_studio.core.text.figures import misnamed_figures, unsupported_figures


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


@pytest.mark.parametrize(
    ("text", "source", "marked"),
    [
        ("Revenue was $4.5 million.", "Revenue (USD thousands): 4,500", []),
        ("≈1,200 units", "We sold 1,187 units.", []),
        ("The rate is 0.5%.", "rate .5%", []),
        ("Sales were 3.2 million.", "Umsatz 3,2 Millionen", []),
        ("売上は120万円です。", "売上 1,200,000円", []),
        ("| region | £k |\n|---|---|\n| North | 327.7 |", "North 327747", []),
        ("North has 47%.", "region,share (%)\nNorth,47", []),
        ("Notice is 30 days.", "".join(f"{n}. A clause.\n" for n in range(60)) + "within 30 days", []),
        ("It began in 2005.", " ; ".join(map(str, range(1980, 2030))), []),
        ("Sales fell 12%.", "Sales fell 3%. We have 12 shops.", ["12%"]),
        ("We have 12 shops.", "Sales fell 12%. See page 12.", ["12"]),
        ("收入为8765万元。", "收入为120万元。", ["8765万"]),
        ("销售额为9876元，增长37%，其中1234元。【年报.pdf, p. 19】", "销售额为1234元。", ["9876", "37%"]),
        ("Fee: Rs.98765", "Fee: Rs.1200", ["98765"]),
        ("Umsatz 12 Mrd. Euro.", "Umsatz 12 Mio. Euro.", ["12 Mrd"]),
        ("Orders rose 47%, to 150.", "id;qty\n" + "".join(f"{n};3\n" for n in range(200)), ["47%", "150"]),
    ],
)
def test_a_source_vouches_only_for_its_own_kind_of_figure(text, source, marked):
    assert unsupported_figures(text, [source]) == marked


def test_a_computed_number_may_be_any_kind():
    assert unsupported_figures("47%, or 12%, of 150 and 151", [], computed=["47", "0.12", "150"]) == ["151"]


REPORT = (
    "# Operations\n| Area | Trips in Q3 |\n| --- | --- |\n| Port | 12,000 |\n## Quotes\n- A workshop: 9,000 a quarter."
)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It would bring 9,000 trips.", {"9,000 trips": "A workshop: 9,000 a quarter."}),
        ("It had 12,000 trips, and 9,000 would pay for it, or 9,000 euros. It lost 8,000 trips.", {}),
    ],
)
def test_a_figure_that_is_given_as_a_count_of_something_else_is_found(text, found):
    assert misnamed_figures(text, [REPORT]) == found
