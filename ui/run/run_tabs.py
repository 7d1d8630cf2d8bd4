"""The Run page's tabs, and the contents of Timeline, Spend, and Task and team. Only the open tab is rendered."""

from collections.abc import Callable, Sequence

import altair as alt
import streamlit as st

from autoagents_studio.core.reports.notices import open_findings
from autoagents_studio.core.reports.timeline import MAX_PAUSE, SpanKind
from autoagents_studio.core.text.strings import duration, money, one_line
from autoagents_studio.core.views import SpeakerSpending, Stage, is_reserved, step_of

from ..components.call_log import show_exchanges, verbatim
from ..components.changes import show_changes, show_repairs
from ..components.form import Form
from ..components.literal_text import ago, literal
from ..components.paging import page_of
from ..components.source_view import show_source
from ..components.spending_fields import caps_fields
from ..session import actions, showing_errors
from . import result, steps
from .run_page import Live, RunPage

TIMELINE_ROWS = 40
LEGEND = {
    SpanKind.MODEL_CALL: ("Model call", "#6366f1"),
    SpanKind.TOOL_CALL: ("Tool call", "#14b8a6"),
    SpanKind.FAILED_CALL: ("Failed call", "#ef4444"),
    SpanKind.WAITING_FOR_INPUTS: ("Waiting for inputs", "#9ca3af55"),
    SpanKind.HELD_UP: ("Held up", "#f59e0b88"),
}


def show(page: RunPage, live: Live) -> None:
    parts: dict[str, Callable[[], None]] = {
        "Result": lambda: result.show(page),
        "Steps": lambda: steps.show(page, live),
        "Timeline": lambda: _show_timeline(page),
        "Spend": lambda: _show_spending(page),
        "Task and team": lambda: _show_task_and_team(page),
    }
    key, is_done = page.key("tab"), page.job.status == "done"
    has_table = any(step.questions for step in page.view.design.steps)
    has_open_step = "step" in st.query_params
    if key not in st.session_state:
        st.session_state[key] = "Result" if (is_done or has_table) and not has_open_step else "Steps"
    elif is_done and not st.session_state.get(f"{key} was done") and st.session_state[key] == "Steps":
        st.session_state[key] = "Result"
    st.session_state[f"{key} was done"] = is_done
    for tab, draw in zip(st.tabs(list(parts), key=key, on_change="rerun"), parts.values(), strict=True):
        if tab.open:
            with tab, showing_errors():
                draw()


def _show_task_and_team(page: RunPage) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        _task_and_team(page)
    with right:
        show_repairs(actions().inspection.repairs(page.id), page.key("repairs"))
        _plan_changes(page)
        _drafting(page)


def _attachments(page: RunPage) -> None:
    by_name = {item.name: item for item in page.view.design.attachments}
    st.caption(literal(f"Attached: {one_line(', '.join(by_name), 600)}"))
    if name := st.selectbox("Read an attachment", by_name, None, key=page.key("attachment"), width=400):
        show_source(by_name[name], None, page.key("attachment source"))


def _task_and_team(page: RunPage) -> None:
    design = page.view.design
    st.subheader("Task", anchor=False)
    verbatim(design.task)
    if design.attachments:
        _attachments(page)
    if design.agents and not page.is_baseline:
        st.subheader("Team", anchor=False)
        st.caption(f"At {design.settings.effort} effort")
        for agent in page_of(design.agents, page.key("team"), 10):
            with st.container(border=True, gap="xxsmall"):
                tools = f" :gray[· {literal(', '.join(agent.tools))}]" if agent.tools else ""
                st.markdown(f"**{literal(agent.label)}**{tools}")
                st.text(one_line(f"{agent.profile} {agent.goal}", 600))


def _plan_changes(page: RunPage) -> None:
    st.subheader("Changes of plan", anchor=False)
    history = actions().inspection.plan_changes(page.id)
    if not history:
        st.caption("The plan has not changed since the run began.")
    for version, changes in page_of(history, page.key("changes"), 10):
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{version.author}** :gray[· {ago(version.created)}]")
            st.text(version.note)
            show_changes(changes)


def _drafting(page: RunPage) -> None:
    if findings := open_findings(page.job):
        st.subheader("Findings still open", anchor=False)
        st.caption("The last review raised these, and no later review confirmed a fix.")
    for finding in findings:
        about = f"{page.view.design.label(finding.target)}: " if finding.target else ""
        st.warning(literal(f"{about}{finding.problem} {finding.suggestion}"), icon=":material/rule:")
    if exchanges := actions().inspection.drafting(page.id):
        st.subheader("How the team was drafted", anchor=False)
        show_exchanges(exchanges, page.key("drafting"))


def _show_spending(page: RunPage) -> None:
    spent, shares = page.job.spent_so_far, actions().inspection.shares(page.id)
    with st.container(horizontal=True):
        st.metric("Calls", f"{spent.calls:,}", border=True, help="Retries count too.")
        parts = f"{spent.prompt_tokens:,} in ({spent.cached_tokens:,} cached), {spent.completion_tokens:,} out"
        estimated = ", estimated" if spent.guessed else ""
        tokens = "unknown" if spent.guessed and not spent.tokens else f"{spent.tokens:,}"
        st.metric(f"Tokens{estimated}", tokens, border=True, help=parts)
        unpriced = "No price is known for this model. You can set one in Settings." if spent.cost is None else None
        st.metric(f"Cost{estimated}", money(spent.cost), border=True, help=unpriced)
        st.metric("Running time", duration(spent.seconds), border=True, help="Pauses do not count.")
    if shares:
        names = {step.id: f"{number}. {step.label}" for number, step in enumerate(page.view.design.steps, 1)}
        by_step, by_agent = st.columns(2, gap="medium")
        with by_step:
            _spending_table(
                "Step",
                shares,
                lambda one: "Drafting" if is_reserved(one.step) else names.get(step_of(one.step), one.step),
            )
        with by_agent:
            _spending_table("Agent", shares, lambda one: one.speaker)
    if not page.is_final and not page.is_capped:
        _caps_form(page)


def _spending_table(title: str, shares: Sequence[SpeakerSpending], name: Callable[[SpeakerSpending], str]) -> None:
    groups: dict[str, list[SpeakerSpending]] = {}
    for share in shares:
        groups.setdefault(name(share), []).append(share)
    rows = [
        {
            title: group,
            "Calls": sum(one.calls for one in members),
            "Tokens in": sum(one.prompt_tokens for one in members),
            "Tokens out": sum(one.completion_tokens for one in members),
            "Cost": _cost(members),
        }
        for group, members in groups.items()
    ]
    number = st.column_config.NumberColumn(format="localized")
    formats = {"Tokens in": number, "Tokens out": number, "Cost": st.column_config.NumberColumn(format="$%.4f")}
    st.markdown(f"**By {title.lower()}**")
    st.dataframe(rows, hide_index=True, column_config=formats, placeholder="unknown")


def _cost(shares: Sequence[SpeakerSpending]) -> float | None:
    """The total cost, or None if unknown. Shares without tokens got no reply, so they are ignored."""
    costs = [share.cost for share in shares if share.prompt_tokens]
    return None if None in costs or not costs else sum(filter(None, costs))


def _caps_form(page: RunPage) -> None:
    form = Form(page.key("caps"))
    with st.container(border=True, width=640), showing_errors():
        st.markdown("**Caps** :gray[· Reaching one pauses the run.]")
        typed = caps_fields(form, page.job.caps)
        if st.button("Save the caps", key=f"send {page.key('caps')}"):
            actions().runs.set_caps(page.id, typed.read())
            form.saved("The caps are saved.")


def _show_timeline(page: RunPage) -> None:
    spans = actions().inspection.timeline(page.id)
    if not spans:
        st.caption("No call has been made in this run, so there is nothing to chart.")
        return
    steps = enumerate(page.view.design.steps, 1)
    names = {step.id: f"{number}. {one_line(step.label, 40)}" for number, step in steps}
    names[Stage.DRAFTING] = "Drafting"
    shown = set(page_of(list(dict.fromkeys(span.step for span in spans)), page.key("timeline"), TIMELINE_ROWS))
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
        "Hover over a bar to see who was working, or what the step waited for. "
        f"Kept steps made no call, and longer pauses are drawn as {MAX_PAUSE} seconds."
    )
