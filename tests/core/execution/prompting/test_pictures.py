"""A model that sees pictures gets the attached ones, and those that its own code drew."""

import pytest
from PIL import Image

from autoagents_studio.core.llm.models.profile import ModelProfile
from support.endpoint import Fail, Say, in_turn
from support.teams import asked, team

CHART = "import matplotlib.pyplot as plt; plt.bar(['a', 'b'], [1, 2]); plt.title('Größe'); plt.savefig('chart.png')"


@pytest.fixture
def photo(tmp_path):
    Image.new("RGB", (3000, 200), "teal").save(tmp_path / "photo.bmp")
    return tmp_path / "photo.bmp"


@pytest.fixture
def seeing(actions):
    actions.profiles.correct("scripted", ModelProfile(sees_pictures=True))


def pictures(body):
    parts = [
        part for message in body["messages"] if isinstance(message["content"], list) for part in message["content"]
    ]
    return [part["image_url"]["url"][:15] for part in parts if part["type"] == "image_url"]


@pytest.mark.usefixtures("seeing")
def test_the_agent_and_the_verdict_see_the_photo_and_then_the_chart(studio, actions, model, endpoint, photo):
    model.draft = in_turn(Say(tool_calls=[("run_python", {"code": CHART})]), "Drawn.")

    report = studio.run(team=team({"a": ""}, "standard", ["run_python"]), attach=[photo])

    assert [pictures(body) for body in endpoint.requests] == [["data:image/png;"] * n for n in (1, 2, 2)]
    assert (report["verified"], report["warnings"]) == (True, [])
    assert actions.exports.html(report["id"]).count("data:image/png") == 1


def test_what_no_model_saw_is_said(studio, model, endpoint, photo):
    model.draft = in_turn(Say(tool_calls=[("run_python", {"code": CHART})]), "Drawn.")

    report = studio.run(team=team({"a": ""}, "standard", ["run_python"]), attach=[photo])

    assert not any(map(pictures, endpoint.requests))
    unseen_photo, unseen_chart = report["warnings"]
    assert ("'photo.bmp' (a picture without text" in unseen_photo, report["verified"]) == (True, False)
    assert "'chart.png', which the Action Observer could not look at" in unseen_chart


@pytest.mark.usefixtures("seeing")
def test_a_model_that_refuses_pictures_is_asked_without_and_that_is_said(studio, model, endpoint, photo):
    model.draft = lambda body: Fail(400, {"error": "Image input is not supported"}) if pictures(body) else None
    report = studio.run(team=team({"a": ""}), attach=[photo])
    assert [len(pictures(body)) for body in asked(endpoint)] == [1, 0]
    assert (report["status"], "photo.bmp" in report["warnings"][0]) == ("done", True)
