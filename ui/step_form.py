"""The fields of one step, for the Design page and for a paused run."""

import streamlit as st

from autoagents_studio.core.design.graph import Graph
from autoagents_studio.core.design.model import Design, Step

from .fields import Fields, names_of


def step_fields(design: Design, step: Step, key: str) -> dict[str, object]:
    """For use inside a form. Returns the values for `edits.change`."""
    fields = Fields(f"{key} {step.id}", dict(step))
    step_widgets(design, step, fields)
    return fields.values


def step_widgets(design: Design, step: Step, fields: Fields) -> None:
    circular = {step.id, *Graph(design.steps).descendants(step.id)} - set(step.needs)
    sources = {id_: name for id_, name in names_of(design.steps).items() if id_ not in circular}

    fields.line("title", "Title")
    fields.text("instruction", "Instruction", height=100, placeholder="What to do in this step")
    left, right = st.columns(2)
    with left:
        together = "Several agents take turns on the step until they agree."
        fields.picks("agents", "Agents", names_of(design.agents), placeholder="Who does it", help=together)
        fields.text("expected_output", "Expected output", placeholder="What the result is judged against")
    with right:
        fields.picks("needs", "Input steps", sources, placeholder="None: it starts at once")
        fields.text("inputs", "What it takes from them", placeholder="Optional")
    if design.attachments or step.attachments:
        files = {item.name: item.name for item in design.attachments}
        fields.picks("attachments", "Attachments that it gets", files, placeholder="All of them")
