import pytest

from autoagents_studio.core.evals import intervals
from autoagents_studio.core.evals.mentions import score_story, score_words, story_of
from autoagents_studio.core.evals.study import Case


@pytest.mark.parametrize(
    ("method", "reply", "story"),
    [
        ("standard", "Plan. Story: a", "Plan. Story: a"),
        ("cot", "a story: no. Story: b Story: c", " b "),
        ("cot", "Plan. story: b", " b"),
        ("spp", "Lead: a Final answer: b", " b"),
        ("spp-profile", "Lead: a", None),
    ],
)
def test_the_story_is_found_by_the_published_rule(method, reply, story):
    assert story_of(reply, method) == story


def test_a_reply_without_its_marker_is_scored_whole_and_says_so():
    scored = score_story(Case(title="", task="", expected=[["Oslo"], ["Rome"]]), "spp", "Lead: OSLO")
    assert (scored.score, "so all of it was scored" in scored.note) == (50, True)


@pytest.mark.parametrize(
    ("word", "result", "score"),
    [
        ("5", "15 or 50", 0),
        ("5", "It is **5**.", 100),
        ("café", "CAFÉS", 0),
        ("C++", "c++17", 100),
        ("東京", "は東京です", 100),
    ],
)
def test_own_words_count_only_whole(word, result, score):
    assert score_words(Case(title="", task="", expected=[[word]]), result).score == score


def test_intervals_match_the_textbook():
    assert intervals.of_mean([40]) is intervals.of_mean([40, 40]) is None
    assert intervals.of_mean([40, 50, 60]) == pytest.approx((25.16, 74.84), abs=0.01)
    assert intervals.of_mean([-10, 10] * 5, lowest=-100) == pytest.approx((-7.54, 7.54), abs=0.01)
    assert intervals.of_share(8, 10) == pytest.approx((49.02, 94.33), abs=0.01)


def test_a_missing_answer_is_named_by_its_plainest_alias():
    expected = [["Cancer pathology", "Cancer", "Deaths by cancer"], ["sorry", "apologise"]]
    assert (
        score_story(Case(title="", task="", expected=expected), "standard", "").note
        == "0 of 2. Missing: Cancer; sorry."
    )
