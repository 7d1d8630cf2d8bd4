import pytest

from autoagents_studio.core.text.quotes import find_quote


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("governed by the laws of Delaware", "governed  by the\nlaws of Dela-\nware"),
        ("the Party's “fee”", 'The **Party’s** "fee'),
        ("the agreement is final", "the agreernent is ﬁna1"),
        ("Modern Iaw", "Modem law"),
        ("a fee of $1500", "a fee of $1,500"),
        ("café crème", "cafe\u0301 cre\u0300me"),
        ("… höchstens 60 Wörter …", "höchstens 60 Wörtern"),
        ("自动续约", "自动\n续约"),
        ("Harbour 20,000", "Harbour | 20,000"),
    ],
)
def test_a_quote_is_found_through_layout_and_slips(quote, found):
    source = f"Before. {found}. After."
    assert source[slice(*find_quote(quote, source))] == found


@pytest.mark.parametrize(
    ("quote", "source"),
    [
        ("shall renew each year", "It shall not renew each year."),
        ("shall … renew", "It shall not renew."),
        ("is lawful", "It is unlawful."),
        ("lawful use", "Any unlawful use."),
        ("within 30 days", "within 60 days"),
        ("a fee of 15", "a fee of 150"),
        ("a fee of 15", "a fee of 1.5"),
        ("a fee of 1.5", "a fee of 15"),
        ("500 a month", "1,500 a month"),
        ("pay $500", "pay €500"),
        ("the employer pays", "the employee pays"),
        ("...", "Anything..."),
    ],
)
def test_another_word_or_figure_is_no_match(quote, source):
    assert find_quote(quote, source) is None
