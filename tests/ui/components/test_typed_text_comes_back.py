"""Text that came to nothing is put back in its field, and a change of page is not undone."""

import json
import threading
import uuid

import pytest

from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import MAX_AGENTS
from autoagents_studio.ui import routes, session
from support.endpoint import Fail, Say
from support.run_page import canvas, opened, press, words
from support.teams import asked, team, until


@pytest.fixture(autouse=True)
def _app_has_the_studio(studio, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)


@pytest.fixture
def id_(actions):
    return actions.designs.create(team_file.from_dict(team({"a": "", "b": "a"})), "Created")


def field(app, label):
    return next(widget for widget in app.text_input if widget.label == label)


def test_a_request_that_is_stopped_is_back_in_its_field(id_, model, endpoint):
    model.request = Say(json.dumps({}), hold=threading.Event())
    app = opened("design", id=id_)
    field(app, "Ask for a change").set_value("Add a lawyer")
    press(app, "Ask")
    assert field(app, "Ask for a change").value == ""
    until(lambda: asked(endpoint, "request"))
    press(app, "Stop")
    assert field(app, "Ask for a change").value == "Add a lawyer"


def test_a_request_that_fails_is_in_its_field_after_a_reload(actions, id_, model):
    model.request = Fail(401, {"error": {"message": "Wrong key."}})
    actions.headless.wait(actions.reviews.request(id_, "Add a lawyer"))
    assert field(opened("design", id=id_), "Ask for a change").value == "Add a lawyer"


def gesture(app, id_, kind, **fields):
    """Sends a gesture as the canvas does."""
    queue = [{"id": uuid.uuid4().hex, "do": kind, "with": fields}]
    app.session_state[f"{id_} canvas"] = {"gestures": {"session": canvas(app)["session"], "queue": queue}}
    assert not app.run().exception


def test_a_new_agent_that_is_refused_stays_on_the_page(actions):
    full = team({"a": ""})
    full["agents"] += [{"name": f"Agent {number}"} for number in range(1, MAX_AGENTS)]
    app = opened("design", id=(id_ := actions.designs.create(team_file.from_dict(full), "Created")))
    gesture(app, id_, "add_agent", text="One more")
    assert all(text in words(app) for text in (f"the limit is {MAX_AGENTS}", "One more"))


def test_an_edit_that_is_undone_at_once_leaves_the_stored_text_in_its_field(id_):
    app = opened("design", id=id_)
    app.text_area[0].set_value("First").run()
    app.text_area[0].set_value("Second")
    gesture(app, id_, "undo")
    assert app.text_area[0].value == "First"


@pytest.mark.parametrize(("arrivals", "shown"), [(0, "Approve and run"), (1, "Draft a team")])
def test_a_message_from_the_old_page_leads_on_only_if_the_browser_had_not_arrived(id_, arrivals, shown):
    app = opened("home", {routes.HEADING: (1, "design", {"id": id_}), routes.ARRIVALS: arrivals})
    assert shown in [button.label for button in app.button]


def test_a_warning_is_listed_once_for_all_its_rows(id_):
    assert "a, b: it has no expected output" in words(opened("design", id=id_))
