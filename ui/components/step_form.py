"""The fields of one step, for the Design page and for a paused run."""

import streamlit as st

from autoagents_studio.core.actions.designs.editing import form_values, possible_inputs, reference_options
from autoagents_studio.core.views import Checks, Design, Step

from .stored_fields import Fields, names_of, widget_arguments

CHECK_HINTS = {
    "files": "Such as memo.docx",
    "tests": "Such as test_sums.py",
    "contains": "One phrase on each line",
    "excludes": "One phrase on each line",
    "min_words": "No limit",
    "max_words": "No limit",
}


def step_fields(design: Design, step: Step, key: str) -> dict[str, object]:
    """Draws a step's fields inside a form, and returns their values by name."""
    fields = Fields(f"{key} {step.id}", form_values(step))
    step_widgets(design, step, fields)
    return fields.values


def step_widgets(design: Design, step: Step, fields: Fields) -> None:
    possible = possible_inputs(design, step)
    sources = {id_: name for id_, name in names_of(design.steps).items() if id_ in possible}

    fields.line(**widget_arguments(Step, "title"))
    fields.text(**widget_arguments(Step, "instruction"), height=100)
    left, right = st.columns(2)
    with left:
        fields.picks(**widget_arguments(Step, "agents"), options=names_of(design.agents))
        fields.text(**widget_arguments(Step, "expected_output"))
    with right:
        fields.picks(**widget_arguments(Step, "needs"), options=sources)
        fields.text(**widget_arguments(Step, "inputs"))
    fields.text(**widget_arguments(Step, "criteria"))
    if design.attachments or step.attachments:
        fields.picks(
            **widget_arguments(Step, "attachments"), options={item.name: item.name for item in design.attachments}
        )
    is_used = bool(step.fields or step.for_each or step.when or step.no_attachments)
    with st.expander("Fields, for each, and when", is_used, icon=":material/repeat:"):
        left, right = st.columns(2)
        with left:
            fields.text(**widget_arguments(Step, "fields"), height=150)
        with right:
            for kind in ("for_each", "when"):
                fields.choice(**widget_arguments(Step, kind), options=reference_options(design, step, kind))
            fields.switch("no_attachments", widget_arguments(Step, "no_attachments")["label"])
    with st.expander("Checks by code", bool(step.checks), icon=":material/rule:"):
        _check_widgets(fields)


def _check_widgets(fields: Fields) -> None:
    st.caption(
        "Code runs them after each draft, and no model can overrule them. "
        "The words are those of the named files, or else of the output."
    )
    for names in (("files", "tests", "min_words"), ("contains", "excludes", "max_words")):
        for name, column in zip(names, st.columns((3, 3, 2)), strict=True):
            with column:
                label, placeholder = Checks.model_fields[name].title or name, CHECK_HINTS[name]
                draw = fields.line if Checks.is_number(name) else fields.text
                draw(f"checks.{name}", label, placeholder=placeholder)
