"""A chart's labels get a font of this computer, or the person is told."""

import pytest

from autoagents_studio.core.documents.export.typst_pdf import missing_glyphs
from support.endpoint import Say, in_turn
from support.run_page import settled
from support.teams import team

UNDRAWABLE = "\U00016fe1"
"""A Nüshu mark, which hardly a font has."""


def chart(label, setup=""):
    return f"import matplotlib.pyplot as plt\n{setup}\nplt.bar([{label!r}, 'b'], [12, 19])\nplt.savefig('chart.png')"


@pytest.mark.skipif(bool(missing_glyphs("杭州")), reason="No Chinese font is installed.")
def test_chinese_labels_are_drawn_whichever_font_the_code_names(folder):
    outcome = folder.call("run_python", code=chart("杭州", "plt.rcParams['font.family'] = 'DejaVu Serif'"))
    assert outcome.text == "(Nothing was printed.)\nExit status 0.\nWrote: chart.png"


@pytest.mark.parametrize(("labels", "is_warned"), [([UNDRAWABLE], True), ([UNDRAWABLE, "a"], False)])
def test_the_person_is_told_of_boxes_unless_the_chart_was_redrawn(actions, model, labels, is_warned):
    calls = [Say(tool_calls=[("run_python", {"code": chart(label)})]) for label in labels]
    model.draft = in_turn(*calls, "The chart is saved.")
    report = actions.exports.markdown(settled(actions, team({"a": ""}, tools=["run_python"])))
    assert ("The chart shows boxes, because no font on this computer has" in report) == is_warned
