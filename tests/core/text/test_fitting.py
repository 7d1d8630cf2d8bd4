import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoagents_studio.core.text.fitting import fit
from autoagents_studio.core.text.tokens import BYTES_PER_TOKEN

texts = st.lists(st.builds(lambda text, times: text * times, st.text(max_size=8), st.integers(0, 200)), max_size=12)


@settings(derandomize=True, database=None, deadline=None)
@given(texts, st.integers(1, 600), st.booleans())
def test_what_is_kept_fits_and_every_cut_is_counted_and_marked(texts, budget, keep_end):
    kept_bytes = 0
    for text, fitted in zip(texts, fit(texts, budget, keep_end), strict=True):
        mark = f"\n[cut here: {fitted.left_out:,} more characters did not fit]"
        opening, _, end = fitted.text.partition(mark)
        end = end.removeprefix("\n")
        assert text.startswith(opening)
        assert text.endswith(end)
        assert (fitted.kept, fitted.left_out) == (len(opening + end), len(text) - fitted.kept)
        assert (mark in fitted.text) == bool(fitted.left_out and fitted.text)
        kept_bytes += len((opening + end).encode())
    assert kept_bytes <= budget * BYTES_PER_TOKEN


def test_short_texts_stay_whole_and_long_ones_share_the_rest():
    assert [fitted.kept for fitted in fit(["a" * 40, "b" * 4000, "c" * 9000], 210)] == [40, 400, 400]


def test_of_too_many_texts_the_last_are_left_out_whole():
    assert [fitted.kept for fitted in fit(["a" * 4000] * 4, 100)] == [200, 200, 0, 0]


def test_the_mark_ends_with_the_way_to_the_rest():
    (fitted,) = fit(["a" * 500], 50, way_to_rest=lambda index, kept: f"Ask for {kept}.")

    assert fitted.text.endswith("[cut here: 300 more characters did not fit. Ask for 200.]")


@pytest.mark.parametrize("budget", range(20, 32))
def test_a_cut_leaves_no_part_of_a_number(budget):
    (fitted,) = fit(["It rose by 1,234.56 and " * 20], budget)
    assert set(re.findall(r"\d[\d.,]*", fitted.text.partition("[cut here")[0])) <= {"1,234.56"}
