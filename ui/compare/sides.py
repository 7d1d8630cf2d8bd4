"""The two results, with what each cost and how their designs differ."""

import streamlit as st

from autoagents_studio.core.actions.results.comparisons import baseline_label, with_reused_steps
from autoagents_studio.core.reports.notices import describe_usage
from autoagents_studio.core.text.strings import count, duration, money

from .. import routes
from ..components.changes import show_changes, show_text_diff
from ..components.literal_text import literal
from ..components.source_view import open_citations
from ..run.result_facts import show_warnings
from ..session import actions
from .choice import Pair, Side
from .work_shown import show_result


def show(pair: Pair, is_blind: bool) -> None:
    if is_blind or any(side.is_baseline for side in pair):
        _results(pair, is_blind)
        return
    older, newer = sorted(pair, key=lambda side: side.job.created)
    names = ["Side by side", "How the results differ", "How the designs differ"]
    both, results, designs = st.tabs(names, key="compare tab", on_change="rerun")
    if both.open:
        with both:
            _results(pair, is_blind)
        return
    with results if results.open else designs:
        st.caption("From the earlier run to the later one")
        if designs.open:
            show_changes(actions().designs.differences(older.view.design, newer.view.design))
        else:
            show_text_diff(older.result or "", newer.result or "")


def side_name(side: Side, pair: Pair) -> str:
    """A phrase that distinguishes this side from the other, such as 'the earlier run'."""
    if baseline_label(pair[0].job) != baseline_label(pair[1].job):
        return f"the {baseline_label(side.job) or 'team'}"
    return "the earlier run" if side is min(pair, key=lambda one: one.job.created) else "the later run"


def _results(pair: Pair, is_blind: bool) -> None:
    if not is_blind and len({actions().comparisons.writer_of(side.job) for side in pair}) > 1:
        st.info("Different models wrote these two results.", icon=":material/info:")
    open_citations([item for side in pair for item in side.view.design.attachments])
    for side, column in zip(pair, st.columns(2, border=True), strict=True):
        with column:
            st.subheader(side.name if is_blind else f"{side.name}: {side_name(side, pair)}", anchor=False)
            if not is_blind:
                _show_usage(side)
                show_warnings(side.delivery.warnings)
            show_result(side.view, side.delivery)


def _show_usage(side: Side) -> None:
    job, own, steps = side.job, side.job.spent, side.view.steps.values()
    kept, inherited = sum(state.reused for state in steps), actions().inspection.inherited(job.id)
    total = with_reused_steps(own, inherited)
    about = "about " if total.guessed else ""
    figures = {
        "Calls": f"{total.calls:,}",
        "Tokens": f"{about}{total.tokens:,}",
        "Cost": (about if total.cost else "") + money(total.cost),
        "Time of this run" if kept or inherited.calls else "Time": duration(own.seconds),
    }
    with st.container(horizontal=True, gap="medium"):
        for name, figure in figures.items():
            st.markdown(f":small[:gray[{name}]]  \n**{literal(figure)}**", width="content")
    if kept or inherited.calls:
        earlier = describe_usage(inherited) if inherited.calls else "no call on record"
        which = f", with {count(kept, 'step')} kept" if kept else ""
        shares = [f"Earlier work that it builds on{which}: {earlier}", f"This run: {describe_usage(own)}"]
        st.caption(literal("\n".join(shares)))
    size = "" if side.is_baseline else count(len(steps), "step")
    facts = filter(None, [actions().runs.labels([job])[job.id], actions().comparisons.writer_of(job), size])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(" · ".join(facts)))
        routes.link("run", "Open this run", id=job.id)
