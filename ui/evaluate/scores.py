"""Each method's score, as a table and against its tokens, with the paper's figures apart."""

import altair as alt
import pandas as pd
import streamlit as st

from autoagents_studio.core.actions.evaluations import Results
from autoagents_studio.core.evals.scores import Score, table

from ..session import actions
from ..text import literal

MEASURES = {"open": "Wins, %", "judge": "Agreement with people, %"}


def show(results: Results) -> None:
    study, scores = results.study, [*results.scores, *actions().evaluations.voted_scores(results)]
    if not scores[0].n:
        st.info("Scores appear once every method has ended the first task.", icon=":material/hourglass_empty:")
        return
    header, *rows = table(study, scores)
    aligned = {name: st.column_config.TextColumn(alignment="right") for name in header[1:]}
    st.dataframe(pd.DataFrame(rows, columns=header), hide_index=True, column_config=aligned)
    st.caption(_reading(results))
    plot, paper = st.columns([2, 1], gap="large") if results.paper else (st.container(), None)
    if study.experiment != "judge" and any(one.tokens for one in scores):
        with plot:
            st.subheader("Score against tokens", anchor=False)
            chart = _chart(results.scores, MEASURES.get(study.experiment, "Score, %"))
            st.altair_chart(
                chart, height=460, alt="Each method's score and its interval, against its tokens for a task"
            )
    if paper:
        with paper:
            st.subheader("The paper's figures", anchor=False)
            st.caption("Chen et al., 2024, with GPT-4 and their own prompts. They were not measured here.")
            figures = {"In the paper": list(results.paper), "%": [f"{score:.1f}" for score in results.paper.values()]}
            st.dataframe(figures, hide_index=True, column_config={"%": st.column_config.TextColumn(alignment="right")})


def _reading(results: Results) -> str:
    if results.study.rivals:
        return "The score is the share of questions that AutoAgents won. A tie is no win, and a run that failed loses."
    if results.study.experiment == "judge":
        return "A judge is of use only if it clearly beats always picking the commoner answer."
    counted = "Only tasks that every method has ended count, and a failed one scores 0."
    if len(results.scores) == 1:
        return counted
    against = literal(results.scores[0].title)
    chance = " If its interval spans 0, it may be chance." * any(one.change_interval for one in results.scores)
    return f"{counted} The change is against {against}, task by task.{chance}"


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
