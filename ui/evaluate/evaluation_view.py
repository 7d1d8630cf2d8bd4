"""The page of one evaluation: its status, controls, scores, tasks, drafted teams and blind judging."""

from functools import partial

import altair as alt
import pandas as pd
import streamlit as st

from autoagents_studio.core.actions.evaluations.evaluations import Results
from autoagents_studio.core.text.strings import count
from autoagents_studio.core.views import Job, Score

from .. import routes
from ..canvas.component import show_plan
from ..compare.work_shown import show_result
from ..components import parent_job_controls
from ..components.job_progress import poll
from ..components.literal_text import describe_spent, literal
from ..components.parent_job_controls import describe_job
from ..library.rows import status_badge
from ..session import actions, showing_errors

COLUMNS = {
    "Run": st.column_config.LinkColumn(display_text="Open", width=60),
    "Other run": st.column_config.LinkColumn(display_text="Open", width=80),
    "#": st.column_config.NumberColumn(width=45),
    "Task": st.column_config.TextColumn(width=200),
    "Score": st.column_config.NumberColumn(format="%.0f", width=60),
    "Tokens": st.column_config.NumberColumn(format="localized", width=75),
    "Note": st.column_config.TextColumn(width="large"),
}


def show(eval_id: str) -> None:
    st.button("All evaluations", type="tertiary", icon=":material/arrow_back:", on_click=_leave)
    results = actions().evaluations.results(eval_id)
    job = results.job
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(literal(job.title), anchor=False)
        actions_bar = st.container(horizontal=True, width="content", gap="xsmall")
    st.caption(literal(describe_job(job)))
    read, every = partial(actions().evaluations.results, eval_id), parent_job_controls.poll_interval(job)
    poll(results, read, lambda now: (now.job.status, now.ended), _show_status, every)
    outage = actions().evaluations.outage(job.id) if job.status == "done" else ""
    with st.container():  # always present, so that later elements keep their position
        _notices(results, outage)
    with actions_bar, showing_errors():
        _controls(job, can_retry=job.status == "done" and bool(outage or results.unjudged))
    if results.experiment.drafts_only:
        _show_teams(results)
        return
    views = {"Scores": _show_scores, "Tasks": _show_rows}
    if results.experiment.compares_pairs:
        views["Judge blind"] = _show_blind_judging
    for tab, view in zip(
        st.tabs(list(views), key=f"eval tab {job.id}", on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab, showing_errors():
                view(results)


def _leave() -> None:
    st.session_state.pop("last evaluate", None)
    st.query_params.clear()


def _show_status(results: Results) -> None:
    job = results.job
    facts = literal(f"{', '.join(results.models)} · {describe_spent(job.spent_so_far)}")
    st.markdown(f"{status_badge(job)} :gray[{facts}]")
    if job.status != "done":
        activity = f" · {job.activity}" if job.activity else ""
        st.progress(
            results.ended / len(results.rows), literal(f"{results.ended:,} of {len(results.rows):,} ended{activity}")
        )


def _notices(results: Results, outage: str) -> None:
    parent_job_controls.show_why_stopped(results.job)
    if outage:
        st.warning(literal(outage), icon=":material/cloud_off:")
    for warning in results.warnings:
        st.warning(literal(warning.text), icon=":material/warning:")


def _controls(job: Job, can_retry: bool) -> None:
    evaluations = actions().evaluations
    parent_job_controls.show_pause_or_resume(job, evaluations.resume)
    if can_retry and st.button("Retry what failed", icon=":material/refresh:", type="primary"):
        evaluations.resume(job.id)
        st.rerun()
    table, name = partial(evaluations.csv, job.id), f"evaluation-{job.id}.csv"
    st.download_button("CSV", table, name, "text/csv", on_click="ignore", icon=":material/download:")
    parent_job_controls.show_more(job, "Its scores and all its runs go with it.", partial(_delete, job.id))


def _delete(eval_id: str) -> None:
    actions().evaluations.delete(eval_id)
    _leave()


def _show_scores(results: Results) -> None:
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


def _show_rows(results: Results) -> None:
    rows, names = results.rows, results.row_titles
    if (failed := [row for row in rows if row.status in ("failed", "unjudged")]) and st.toggle(
        "Only those that failed"
    ):
        rows = failed
    table = pd.DataFrame(
        {
            "Run": _run_url(row.run),
            "Other run": _run_url(row.rival_run),
            "#": row.task,
            "Task": row.title,
            "Method": names[row.method],
            "State": row.status.capitalize(),
            "Score": row.score,
            "Tokens": row.tokens or None,
            "Note": row.note,
        }
        for row in rows
    ).dropna(axis="columns", how="all")
    st.dataframe(table, hide_index=True, column_config=COLUMNS, placeholder="", height=600 if rows[17:] else "content")


def _run_url(run_id: str) -> str | None:
    return f"run?id={run_id}" if run_id else None


def _show_teams(results: Results) -> None:
    """Shows side by side the teams that an experiment drafted but did not run."""
    for row in results.rows:
        if row.status == "failed" and row.note != results.job.error:
            st.error(literal(f"{results.row_titles[row.method]}: {row.note}"), icon=":material/error:")
    if not (teams := actions().evaluations.drafted(results.job.id)):
        st.caption("Each team appears here once it is drafted.")
        return
    for column, team in zip(st.columns(2, border=len(teams) > 1), teams, strict=False):
        design = team.design
        with column:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader(team.title, anchor=False)
                routes.link("design", "Open the design", id=team.design_id)
            st.caption(f"{count(len(design.agents), 'agent')} · {count(len(design.steps), 'step')}")
            for agent in design.agents:
                st.markdown(f"**{literal(agent.label)}**  \n{literal(agent.goal or agent.profile)}")
            show_plan(f"plan {team.design_id}", design)


def _show_blind_judging(results: Results) -> None:
    votes, comparisons, inspection = actions().evaluations.votes(results), actions().comparisons, actions().inspection
    if not (unjudged := [row for row, winner in votes.items() if winner is None]):
        if votes:
            st.success("You have judged every pair so far. Your wins are under Scores.", icon=":material/how_to_vote:")
        else:
            st.info("Pairs appear here once both methods have answered a question.", icon=":material/hourglass_empty:")
        return
    # The pair on screen stays there, even if an earlier one becomes ready meanwhile.
    shown = st.session_state.get("eval pair")
    row = next((row for row in unjudged if (row.run, row.rival_run) == shown), unjudged[0])
    st.session_state["eval pair"] = row.run, row.rival_run
    first, second = comparisons.blind_order(row.run, row.rival_run)
    st.caption(f"Pair {len(votes) - len(unjudged) + 1:,} of {len(votes):,}. Who wrote which is hidden.")
    st.text(next(case.task for case in results.study.cases if case.number == row.task))
    with st.container(horizontal=True, gap="xsmall"):
        for label, winner in (("Answer 1 is better", first), ("Answer 2 is better", second), ("A tie", "")):
            if st.button(label, key=f"{label} {first} {second}"):
                comparisons.vote(first, second, winner)
                st.rerun()
    for number, (column, run_id) in enumerate(zip(st.columns(2, border=True), (first, second), strict=True), 1):
        with column:
            st.subheader(f"Answer {number}", anchor=False)
            show_result(inspection.view(run_id), inspection.delivery(run_id))
