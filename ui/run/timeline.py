"""A chart of what ran when, and what it waited for."""

import altair as alt
import streamlit as st

from autoagents_studio.core.actions.timeline import LONGEST_PAUSE, SpanKind
from autoagents_studio.core.text import duration, one_line
from autoagents_studio.core.views import Stage

from ..paging import page_of
from ..session import actions
from .page import RunPage

ROWS = 40
LEGEND = {
    SpanKind.MODEL_CALL: ("Model call", "#6366f1"),
    SpanKind.TOOL_CALL: ("Tool call", "#14b8a6"),
    SpanKind.FAILED_CALL: ("Failed call", "#ef4444"),
    SpanKind.WAITING_FOR_INPUTS: ("Waiting for inputs", "#9ca3af55"),
    SpanKind.HELD_UP: ("Held up", "#f59e0b88"),
}


def show(page: RunPage) -> None:
    spans = actions().inspection.timeline(page.id)
    if not spans:
        st.caption("No call has been made in this run, so there is nothing to chart.")
        return
    steps = enumerate(page.view.design.steps, 1)
    names = {step.id: f"{number}. {one_line(step.label, 40)}" for number, step in steps}
    names[Stage.DRAFTING] = "Drafting"
    shown = set(page_of(list(dict.fromkeys(span.step for span in spans)), page.key("timeline"), ROWS))
    bars = [
        {"Step": names[span.step], "What": span.detail, "Took": duration(span.seconds)}
        | {"kind": LEGEND[span.kind][0], "start": span.start, "end": span.end}
        for span in spans
        if span.step in shown
    ]
    colours = {label: colour for label, colour in LEGEND.values() if any(bar["kind"] == label for bar in bars)}
    chart = (
        alt.Chart(alt.InlineData(bars), height=alt.Step(30))
        .mark_bar(cornerRadius=3, height=18, stroke="#8886", strokeWidth=0.5)
        .encode(
            alt.X("start:Q", title="Seconds", scale=alt.Scale(zero=False, nice=False), axis=alt.Axis(grid=True)),
            alt.X2("end:Q"),
            alt.Y("Step:N", sort=None, title=None, axis=alt.Axis(labelLimit=200)),
            alt.Color("kind:N", title=None, legend=alt.Legend(orient="top")).scale(
                domain=list(colours), range=list(colours.values())
            ),
            tooltip=["Step:N", "What:N", "Took:N"],
        )
    )
    st.altair_chart(chart, width="stretch", alt="For each step, when it made its calls and when it waited")
    st.caption(
        "Point at a bar to see who was at work, or what the step waited for. "
        f"Kept steps made no call, and longer pauses are drawn as {LONGEST_PAUSE} seconds."
    )
