from hypothesis import given
from hypothesis import strategies as st

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.diff import diff
from support.strategies import designs, edited, seeded


def told(old, new):
    return [(change.summary, change.before, change.after) for change in diff(old, new)]


@seeded
@given(designs(), st.data())
def test_a_diff_is_empty_only_between_equal_designs(design, data):
    other = data.draw(edited(design))
    assert (diff(design, design), bool(diff(design, other))) == ([], design != other)


def test_a_rename_is_one_change(design):
    renamed = edits.change(design, "@writer", {"name": "Author"})
    assert told(design, renamed) == [("Changed the agent 'Author': name", "Writer", "Author")]


def test_rows_are_shown_by_name_and_a_removal_is_no_reordering(design):
    removed, rewired = told(design, edits.delete(design, "draft"))[::-1]
    assert rewired == ("Changed the step 'Final': input steps", "Draft", "Facts")
    assert removed[0] == "Removed the step 'Draft'"
    assert "Agents: Writer\nInput steps: Facts" in removed[1]


def test_the_task_settings_and_order_are_compared(design):
    changed = edits.move(design, "@writer", -1).but(task="New.", settings=design.settings.but(parallel=2))
    assert told(design, changed) == [
        ("Changed the task", "Write a note.", "New."),
        ("Changed 'Model calls at once'", "8", "2"),
        ("Reordered the agents", "Data Analyst, Writer", "Writer, Data Analyst"),
    ]
