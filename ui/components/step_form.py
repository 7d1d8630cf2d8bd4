"""The fields of one step, for the Design page and for a paused run."""

from typing import Any

import streamlit as st

from autoagents_studio.core.actions.designs.editing import form_values, possible_inputs, reference_options
from autoagents_studio.core.views import Checks, Design, Step

from .stored_fields import Fields, names_of, widget_arguments

FIELD_TYPES = {
    "text": "Text",
    "number": "Number",
    "date": "Date",
    "choice": "Choice",
    "yes_no": "Yes or no",
    "list": "List",
}
CHECK_HINTS = {
    "files": "Such as memo.docx",
    "tests": "Such as test_sums.py",
    "contains": "One phrase on each line",
    "excludes": "One phrase on each line",
    "min_words": "No limit",
    "max_words": "No limit",
    "max_pages": "No limit",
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
    fields.text(**widget_arguments(Step, "expected_output"))
    fields.text(**widget_arguments(Step, "criteria"))
    fields.picks(**widget_arguments(Step, "agents"), options=names_of(design.agents))
    fields.picks(**widget_arguments(Step, "needs"), options=sources)
    fields.text(**widget_arguments(Step, "inputs"))
    if design.attachments or step.attachments:
        fields.picks(
            **widget_arguments(Step, "attachments"), options={item.name: item.name for item in design.material}
        )
    with st.expander("Fields: the columns of its table", bool(step.fields), icon=":material/table:"):
        _field_widgets(step, fields)
    with st.expander(
        "For each, and when", bool(step.for_each or step.when or step.no_attachments), icon=":material/repeat:"
    ):
        for kind in ("for_each", "when"):
            fields.choice(**widget_arguments(Step, kind), options=reference_options(design, step, kind))
        fields.switch("no_attachments", widget_arguments(Step, "no_attachments")["label"])
    with st.expander("Checks by code", bool(step.checks), icon=":material/rule:"):
        _check_widgets(fields)


def _field_widgets(step: Step, fields: Fields) -> None:
    st.caption(
        "A field with a question is answered from the attachments, with a quote that code looks for. "
        "One without is read from the step's output."
    )
    for number, field in enumerate([*step.fields, None]):
        key, which = f"fields.{number}", f"field {number + 1}" if field else "a new field"
        hidden: dict[str, Any] = {"label_visibility": "collapsed"}
        with st.container(gap="xxsmall"):
            with st.container(horizontal=True, gap="xsmall", wrap=False, vertical_alignment="top"):
                with st.container():
                    fields.line(
                        f"{key}.name", f"Name of {which}", placeholder="Name" if field else "New field", **hidden
                    )
                fields.choice(f"{key}.type", f"Type of {which}", FIELD_TYPES, width=120, disabled=not field, **hidden)
                fields.button(f"{key}.remove", f"Remove {which}", "close", disabled=not field)
            fields.line(f"{key}.question", f"Question of {which}", placeholder="Its question", **hidden)
            if field and field.type == "choice":
                fields.line(f"{key}.choices", f"Choices of {which}", placeholder="paid; not paid", **hidden)
    if step.fields or step.rows or step.keep:
        fields.line(**widget_arguments(Step, "rows"))
        by, value = st.columns(2)
        with by:
            names = [*(field.name for field in step.fields), *(name for name, _ in step.keep)]
            fields.choice("keep.field", "Pass on", {"": "Every row"} | {name: f"Rows whose {name}" for name in names})
        with value:
            fields.line("keep.value", "is", placeholder="Such as: not paid", disabled=not step.keep)


def _check_widgets(fields: Fields) -> None:
    st.caption(
        "Code runs them after each draft, and no model can overrule them. "
        "The words are those of the named files, or else of the output."
    )
    for names in (("min_words", "max_words"), ("contains", "excludes"), ("files", "max_pages"), ("tests",)):
        for name, column in zip(names, st.columns(len(names)), strict=True):
            with column:
                label, placeholder = Checks.model_fields[name].title or name, CHECK_HINTS[name]
                draw = fields.line if Checks.is_number(name) else fields.text
                draw(f"checks.{name}", label, placeholder=placeholder)
