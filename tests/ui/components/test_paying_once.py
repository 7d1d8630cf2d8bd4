import pytest

from autoagents_studio.ui import session
from support.run_page import opened, press, settled
from support.teams import team


@pytest.fixture(autouse=True)
def _app_has_the_studio(studio, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)


def test_run_again_in_a_stale_tab_leads_to_the_run_that_was_started_and_later_starts_another(studio, actions):
    run_id = settled(actions, team({"a": ""}))
    tabs = [opened("run", id=run_id) for _ in range(2)]
    for tab in tabs:
        press(tab, "Run again")
    assert len(studio.runs()) == 2
    assert tabs[0].query_params == tabs[1].query_params

    press(opened("run", id=run_id), "Run again")
    assert len(studio.runs()) == 3


def test_a_stale_tab_revises_again_only_with_other_words(studio, actions):
    run_id = settled(actions, team({"a": ""}))
    tabs = [opened("run", id=run_id) for _ in range(3)]
    for tab, note in zip(tabs, ("Shorter.", "Shorter.", "Longer."), strict=True):
        tab.text_area[0].set_value(note)
        press(tab, "Revise the result")
    assert len(studio.runs()) == 3


def test_approving_in_two_tabs_starts_one_run(studio, actions):
    design_id = actions.designs.create(actions.headless.checked(team({"a": ""})), "Typed")
    for tab in [opened("design", id=design_id) for _ in range(2)]:
        press(tab, "Approve and run")
    assert len(studio.runs()) == 1
