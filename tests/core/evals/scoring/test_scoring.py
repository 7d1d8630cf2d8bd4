import pytest

from autoagents_studio.core.batches.parent_plan import Case
from autoagents_studio.core.evals.scoring import scores
from autoagents_studio.core.evals.scoring.expectations import score_story, score_words, story_of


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


@pytest.mark.parametrize(
    ("word", "result"),
    [
        *(("5", text) for text in ("2.5", "5.5", "2,5", ".5", "-5", "\u22125", "-$5", "5,000", "5:30", "1/5", "5th")),
        *(("500", text) for text in ("$1,500", "1\u202f500", "1 500", "500,000", "1.500", "1'500")),
        ("1500", "1.500"),
        ("1.5", "1.500"),
        ("-5", "3-5"),
        ("2", "1. Red\n2. Blue"),
        ("1500", "| a | b |\n| - | - |\n| 1 | 500 |"),
        ("1.2", "1.2.3"),
        ("can", "It can\u2019t."),
        ("C", "C++"),
        ("23", "2*3"),
    ],
)
def test_what_a_reader_would_not_count_is_not_found(word, result):
    assert score_words(Case(title="", task="", expected=[[word]]), result).score == 0


@pytest.mark.parametrize(
    ("word", "result"),
    [
        *(("5", text) for text in ("5.", "- 5", "3-5", "3\u20135", "$5.00", "5%", "5kg", "3,5,7", "(5)", "So\u20145")),
        *(("1500", text) for text in ("1,500", "$1,500.00", "1\u00a0500", "1.500,00 €", "**1,500**.")),
        ("1,500", "1500"),
        ("100000", "1,00,000"),
        ("2.5", "2,50"),
        ("0.5", ".5"),
        ("-5", "\u22125"),
        ("50%", "50 %"),
        ("1984", "1984. That was the year."),
        ("don't know", "I don\u2019t\nknow."),
        ("don\u2019t", "don't"),
        ('"yes"', "\u201cYes\u201d"),
        ("two days late", "**two days** _late_"),
        ("total: 5", "**Total:** `5`"),
        ("read the guide", "Read [the guide](https://example.org/guide)."),
        ("example.org/guide", "Read [the guide](https://example.org/guide)."),
        ("well known", "well\u2011known"),
        ("R&D", "R&amp;D"),
        ("__init__", "`__init__`"),
        ("**kwargs", "```python\ndef f(**kwargs): ...\n```"),
        ("Paris", "Paris\u2019s"),
    ],
)
def test_a_word_is_found_however_it_is_typed(word, result):
    assert score_words(Case(title="", task="", expected=[[word]]), result).score == 100


def test_trivia_keeps_the_published_rule_of_plain_substrings():
    case = Case(title="", task="", expected=[["5"], ["1500"], ["don't"]])
    assert score_story(case, "standard", "2.5, 1,500, don\u2019t").note == "1 of 3. Missing: 1500; don't."


def test_intervals_match_the_textbook():
    assert scores.mean_interval([40]) is scores.mean_interval([40, 40]) is None
    assert scores.mean_interval([40, 50, 60]) == pytest.approx((25.16, 74.84), abs=0.01)
    assert scores.mean_interval([-10, 10] * 5, lowest=-100) == pytest.approx((-7.54, 7.54), abs=0.01)
    assert scores.wilson_interval(8, 10) == pytest.approx((49.02, 94.33), abs=0.01)


def test_a_missing_answer_is_named_by_its_plainest_alias():
    expected = [["Cancer pathology", "Cancer", "Deaths by cancer"], ["sorry", "apologise"]]
    assert (
        score_story(Case(title="", task="", expected=expected), "standard", "").note
        == "0 of 2. Missing: Cancer; sorry."
    )
