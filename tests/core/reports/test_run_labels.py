from autoagents_studio import Studio
from support.teams import team

CHAIN = {"a": "", "b": "a"}


def labels(actions):
    """Oldest first."""
    runs = actions.library.runs(limit=None)[0]
    return list(actions.runs.labels(runs[::-1]).values())


def test_a_run_whose_title_no_other_has_needs_no_label(studio, actions):
    studio.run(team=team(CHAIN))
    studio.run("Write a poem.", team=team(CHAIN))
    assert labels(actions) == ["", ""]


def test_runs_of_one_design_say_what_differs(studio, actions, monkeypatch):
    design = team(CHAIN)
    first = studio.run(team=design)["id"]
    studio.run(team=design)
    design["steps"][1]["inputs"] = "All of it."
    studio.run(team=design, effort="standard")
    actions.steering.send_back(first, "b", "Shorter.")
    monkeypatch.setenv("AUTOAGENTS_MODEL", "other")
    with Studio() as other:
        other.run(from_run=first)

    assert labels(actions) == [
        "Run 1",
        "Run 2: run 1 again",
        "Run 3: effort standard, step 'b' changed",
        "Run 4: from run 1, 'b' sent back with “Shorter.”",
        "Run 5: from run 1, model other",
    ]
