import pytest

from autoagents_studio.core.design.field_types import typed_value
from autoagents_studio.core.design.step_fields import StepField

DAY = StepField(name="day", type="date")


@pytest.mark.parametrize(
    "typed",
    ["2017-07-21", "2017/7/21", "2017-07-21T09:00:00Z", "21 July 2017", "Jul 21st, 2017", "21.07.2017", "7/21/2017"],
)
def test_a_date_may_be_written_in_any_way_that_has_one_reading(typed):
    assert typed_value(DAY, typed) == "2017-07-21"


@pytest.mark.parametrize(
    "typed", ["03/04/2025", "July 2017", "21 July", "7/21/17", "2017-21-07", "2017", "soon", "9" * 40]
)
def test_a_date_with_two_readings_or_a_missing_part_is_refused(typed):
    with pytest.raises(ValueError, match="one way only"):
        typed_value(DAY, typed)
