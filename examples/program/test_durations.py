import pytest
from durations import to_seconds


@pytest.mark.parametrize(("text", "seconds"), [("1h30m", 5400), ("2m", 120), ("45s", 45)])
def test_a_duration_is_read(text, seconds):
    assert to_seconds(text) == seconds


@pytest.mark.parametrize("text", ["", "soon"])
def test_other_text_is_refused(text):
    with pytest.raises(ValueError):
        to_seconds(text)
