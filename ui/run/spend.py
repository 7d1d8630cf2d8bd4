"""What the run has used, by step and by agent, and its caps."""

from collections.abc import Callable, Sequence

import streamlit as st

from autoagents_studio.core.text import duration, money
from autoagents_studio.core.views import Share, is_reserved, step_of

from ..caps import caps_fields
from ..form import Form
from ..session import actions, explained
from .page import RunPage


def show(page: RunPage) -> None:
    spent, shares = page.job.spent_by_now, actions().inspection.shares(page.id)
    with st.container(horizontal=True):
        st.metric("Calls", f"{spent.calls:,}", border=True, help="Retries count too.")
        parts = f"{spent.prompt_tokens:,} in ({spent.cached_tokens:,} cached), {spent.completion_tokens:,} out"
        estimated = ", estimated" if spent.guessed else ""
        tokens = "unknown" if spent.guessed and not spent.tokens else f"{spent.tokens:,}"
        st.metric(f"Tokens{estimated}", tokens, border=True, help=parts)
        unpriced = "No price is known for this model. You can set one in Settings." if spent.cost is None else None
        st.metric(f"Cost{estimated}", money(spent.cost), border=True, help=unpriced)
        st.metric("Time at work", duration(spent.seconds), border=True, help="Pauses do not count.")
    if shares:
        names = {step.id: f"{number}. {step.label}" for number, step in enumerate(page.view.design.steps, 1)}
        by_step, by_agent = st.columns(2, gap="medium")
        with by_step:
            _table(
                "Step",
                shares,
                lambda one: "Drafting" if is_reserved(one.step) else names.get(step_of(one.step), one.step),
            )
        with by_agent:
            _table("Agent", shares, lambda one: one.speaker)
    if not page.is_final and not page.is_capped:
        _caps(page)


def _table(title: str, shares: Sequence[Share], name: Callable[[Share], str]) -> None:
    groups: dict[str, list[Share]] = {}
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


def _cost(shares: Sequence[Share]) -> float | None:
    """A share without tokens has had no reply, so its lack of a cost does not make the total unknown."""
    costs = [share.cost for share in shares if share.prompt_tokens]
    return None if None in costs or not costs else sum(filter(None, costs))


def _caps(page: RunPage) -> None:
    form = Form(page.key("caps"))
    with st.container(border=True, width=640), explained():
        st.markdown("**Caps** :gray[· Reaching one pauses the run.]")
        typed = caps_fields(form, page.job.caps)
        if st.button("Save the caps", key=f"send {page.key('caps')}"):
            actions().runs.set_caps(page.id, typed.read())
            form.saved("The caps are saved.")
