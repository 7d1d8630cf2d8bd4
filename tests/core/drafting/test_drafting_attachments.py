"""What the Planner and the observers are shown of the attachments."""

import pytest

from support.limits import limited
from support.model import prompt
from support.teams import asked


@pytest.fixture
def told(studio, endpoint, tmp_path):
    def told(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        studio.draft("Sum it up.", attach=[tmp_path / name for name in files])
        return prompt(asked(endpoint, "plan")[-1])

    return told


def test_an_opening_says_how_long_the_whole_is(told):
    words = told({"short.txt": "All of it.", "long.txt": "x" * 5000})
    assert 'The attachment "short.txt":' in words
    assert 'The attachment "long.txt", of 5,000 characters, begins:' in words
    assert "not shown" not in words
    assert "read_input" not in words


@pytest.mark.parametrize("rows", [50, 20_000])
def test_a_table_is_described_and_a_long_one_needs_python(told, rows):
    words = told({"sales.csv": "city,sum\n" + "Leeds,12\n" * rows})
    assert f"{rows:,} rows below the header" in words
    assert ("Only an expert with run_python" in words) == (rows > 50)


@pytest.mark.parametrize("context", [100_000, 4096])
def test_three_hundred_attachments_are_shown_as_far_as_they_fit_and_the_rest_counted(told, endpoint, model, context):
    limited(endpoint, model, context, characters_per_token=3)
    words = told({f"minutes of meeting {n:03}.txt": f"Meeting {n} agreed on nothing. " * 12 for n in range(300)})
    shown = words.count("The attachment ")
    assert 0 < shown < (30 if context == 4096 else 31)
    assert f"Attachments that are not shown here: {300 - shown}." in words
    assert asked(endpoint, "plan_review")


def test_every_agent_can_compute_on_a_table_that_no_prompt_holds(studio, tmp_path):
    (orders := tmp_path / "orders.csv").write_text("order,amount\n" + "123456,7890\n" * 5000)
    agents = studio.draft("Total the orders.", attach=[orders], effort="quick")["agents"]
    assert [agent["tools"] for agent in agents] == [["run_python"]] * 2
