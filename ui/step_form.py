"""The fields of one step, for the Design page and for a paused run."""

import streamlit as st

from autoagents_studio.core.actions.editing import possible_inputs
from autoagents_studio.core.views import Design, Step

from .fields import Fields, declared, names_of


def step_fields(design: Design, step: Step, key: str) -> dict[str, object]:
    """For use inside a form. Returns each field's value, by the field's name."""
    fields = Fields(f"{key} {step.id}", dict(step))
    step_widgets(design, step, fields)
    return fields.values


def step_widgets(design: Design, step: Step, fields: Fields) -> None:
    possible = possible_inputs(design, step)
    sources = {id_: name for id_, name in names_of(design.steps).items() if id_ in possible}

    fields.line(**declared(Step, "title"))
    fields.text(**declared(Step, "instruction"), height=100)
    left, right = st.columns(2)
    with left:
        fields.picks(**declared(Step, "agents"), options=names_of(design.agents))
        fields.text(**declared(Step, "expected_output"))
    with right:
        fields.picks(**declared(Step, "needs"), options=sources)
        fields.text(**declared(Step, "inputs"))
    if design.attachments or step.attachments:
        fields.picks(**declared(Step, "attachments"), options={item.name: item.name for item in design.attachments})
