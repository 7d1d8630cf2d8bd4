"""Each method's score, as a table and against its tokens, with the paper's figures apart."""

import altair as alt
import pandas as pd
import streamlit as st

from autoagents_studio.core.actions.eval_results import Results
from autoagents_studio.core.views import Score

from ..session import actions
from ..text import literal


def show(results: Results) -> None:
    experiment, scores = results.experiment, [*results.scores, *actions().evaluations.voted_scores(results)]
    if not scores[0].n:
        st.info("Scores appear once every method has a score for one task.", icon=":material/hourglass_empty:")
        return
    _table(actions().evaluations.score_table(results))
    st.caption(literal(experiment.explanation(results.scores)))
    plot, paper = st.columns([2, 1], gap="large") if results.paper else (st.container(), None)
    if experiment.score_axis and any(one.tokens for one in scores):
        with plot:
            st.subheader("Score against tokens", anchor=False)
            chart = _chart(results.scores, experiment.score_axis)
            st.altair_chart(
                chart, height=460, alt="Each method's score and its interval, against its tokens for a task"
            )
    if paper:
        with paper:
            st.subheader("The paper's figures", anchor=False)
            st.caption("Chen et al., 2024, with GPT-4 and their own prompts. They were not measured here.")
            figures = {"In the paper": list(results.paper), "%": [f"{score:.1f}" for score in results.paper.values()]}
            st.dataframe(figures, hide_index=True, column_config={"%": st.column_config.TextColumn(alignment="right")})
    for title, grid in results.breakdown_tables.items():
        st.subheader(title, anchor=False)
        _table(grid)


def _table(grid: list[tuple[str, ...]]) -> None:
    header, *rows = grid
    aligned = {name: st.column_config.TextColumn(alignment="right") for name in header[1:]}
    st.dataframe(pd.DataFrame(rows, columns=header), hide_index=True, column_config=aligned)


def _chart(scores: list[Score], measure: str) -> alt.LayerChart:
    points = pd.DataFrame(
        [(one.title, one.tokens, one.score, *(one.interval or (one.score, one.score))) for one in scores],
        columns=["Method", "tokens", "score", "low", "high"],
    )
    legend = alt.Legend(orient="bottom", title=None, columns=2, labelLimit=260)
    base = alt.Chart(points).encode(
        x=alt.X(
            "tokens:Q", title="Tokens a task", scale=alt.Scale(padding=20, domainMin=0), axis=alt.Axis(tickCount=6)
        ),
        color=alt.Color("Method:N", sort=None, legend=legend, scale=alt.Scale(scheme="tableau10")),
        tooltip=["Method", alt.Tooltip("score", format=".1f"), alt.Tooltip("tokens", format=",.0f")],
    )
    whiskers = base.mark_rule(strokeWidth=2, opacity=0.5).encode(y="low:Q", y2="high:Q")
    dots = base.mark_circle(size=140, opacity=1).encode(
        y=alt.Y("score:Q", title=measure, scale=alt.Scale(domain=[0, 100]))
    )
    return alt.LayerChart(layer=[dots, whiskers])
