"""Runs for the Run and Compare pages to show, and those pages without a browser."""

import json
from importlib.resources import files

from streamlit.testing.v1 import AppTest

from autoagents_studio.core.actions.runs.runs import RunOptions

from .teams import PATIENCE_SECONDS, for_step

AWKWARD = '{"a": {b}} $5 and $10 <script>x</script> ![i](/never.png) :smile: www.example.com -> a_b_c'
CHANGE_OF_PLAN = {"reason": "It needs more care.", "steps": [{"id": "b", "instruction": "Do b with care."}]}


def started(actions, team, **options):
    return actions.runs.start(actions.headless.checked(team), RunOptions(**options))


def settled(actions, team, **options):
    """The id of a run that has ended, or has gone as far as it can."""
    run_id = started(actions, team, **options)
    actions.headless.wait(run_id)
    return run_id


def propose_change(model):
    """After the step `a`, the Action Observer rewords the step `b`."""
    model.verdict = for_step("a", {"verdict": "pass", "feedback": "", "digest": "A.", "plan": "change"})
    model.adaptation = CHANGE_OF_PLAN


def opened(page, state=None, **query):
    """The app must already be given the test's studio."""
    app = AppTest.from_file(str(files("autoagents_studio.ui") / "app_shell.py"), default_timeout=PATIENCE_SECONDS)
    app.switch_page(f"../pages/{page}.py")
    app.query_params.update(query)
    for key, value in (state or {}).items():
        app.session_state[key] = value
    app.run()
    assert not app.exception
    return app


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def canvas(app):
    """The data that the page's canvas is drawn from."""
    (data,) = (
        json.loads(one.proto.json) for one in app.get("bidi_component") if one.proto.component_name == "canvas_default"
    )
    return data


def words(app):
    """All the text on the page, without Markdown's escapes."""
    kinds = ("header", "subheader", "markdown", "caption", "text", "code", "info", "success", "warning", "error")
    shown = [element.value for kind in kinds for element in getattr(app, kind)]
    return "\n".join([*shown, *(element.proto.body for element in app.get("html"))]).replace("\\", "")
