"""The two results, with what each cost and how their designs differ."""

import streamlit as st

from autoagents_studio.core.text import count, duration, money

from .. import routes
from ..changes import show_changes, show_text_diff
from ..run.result import show_warnings
from ..session import actions
from ..text import literal, prose
from .choice import Pair, Side


def show(pair: Pair, is_blind: bool) -> None:
    if is_blind or any(side.is_single_call for side in pair):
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


def called(side: Side, pair: Pair) -> str:
    """A name that tells this side from the other, for use in a sentence."""
    if pair[0].is_single_call != pair[1].is_single_call:
        return "the single call" if side.is_single_call else "the team"
    return "the earlier run" if side is min(pair, key=lambda one: one.job.created) else "the later run"


def _results(pair: Pair, is_blind: bool) -> None:
    for side, column in zip(pair, st.columns(2, border=True), strict=True):
        with column:
            st.subheader(side.name if is_blind else f"{side.name}: {called(side, pair)}", anchor=False)
            if not is_blind:
                _facts(side)
            prose(side.result or "")
            if not is_blind:
                show_warnings(side.delivery.warnings)


def _facts(side: Side) -> None:
    job, spent, steps = side.job, side.job.spent, side.view.steps.values()
    figures = {
        "Calls": f"{spent.calls:,}",
        "Tokens": ("about " if spent.guessed else "") + f"{spent.tokens:,}",
        "Cost": money(spent.cost),
        "Time": duration(spent.seconds),
    }
    with st.container(horizontal=True, gap="medium"):
        for name, figure in figures.items():
            st.markdown(f":small[:gray[{name}]]  \n**{literal(figure)}**", width="content")
    facts = [job.model, *([] if side.is_single_call else [count(len(steps), "step")])]
    if kept := sum(state.reused for state in steps):
        inherited = actions().inspection.inherited(job.id)
        calls, tokens = inherited.calls, inherited.tokens
        more = f"{count(calls, 'call')} and {count(tokens, 'token')} more" if calls else "more"
        st.markdown(f"The result took {more}, for {count(kept, 'step')} kept from an earlier run.")
    if side.delivery.files:
        facts.append(count(len(side.delivery.files), "file"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(" · ".join(facts)))
        routes.link("run", "Open this run", id=job.id)
