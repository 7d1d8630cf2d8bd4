import json

import pytest

from autoagents_studio.core.spending.estimate import Estimate, Spend
from autoagents_studio.ui.components.job_progress import readable_reply, tail
from autoagents_studio.ui.components.spending_fields import describe_estimate


def test_a_decision_reads_as_words_at_every_point_of_its_writing():
    whole = json.dumps({"verdict": "revise", "steps": [{"id": "x", "expected_output": "Café", "needs": ["a", "b"]}]})
    assert readable_reply(whole) == "Verdict: revise\nExpected output: Café\nNeeds: a, b"
    for end in range(len(whole)):
        assert not set(readable_reply(whole[:end])) & set('{}[]"\\')


@pytest.mark.parametrize("text", ["Plain words.", "{a} is a set", '{"a": nonsense}'])
def test_other_text_streams_as_it_is(text):
    assert readable_reply(text) == text


def test_a_long_stream_shows_its_end():
    assert tail("first\n" + "middle\n" * 50 + "last") == "… " + "middle\n" * 5 + "last"


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (Spend(2, 1234), Spend(6, 56_789), "2 to 6 calls · 1,200 to 57,000 tokens · cost unknown"),
        (Spend(1, 90, 0.5), Spend(1, 90, 2), "1 call · 90 tokens · cost $0.50 to $2.00"),
        (Spend(), Spend(), "no calls"),
    ],
)
def test_an_estimate_is_a_range_and_never_guesses_a_price(low, high, expected):
    assert describe_estimate(Estimate(low, high)) == expected
