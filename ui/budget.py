"""What a run may use: the estimate before it, and the caps that pause it."""

import streamlit as st

from autoagents_studio.core.text import money
from autoagents_studio.core.views import Caps, Estimate

from .text import literal

MOST = 10**15
ESTIMATE_HELP = (
    "From a run in which every first draft is short and passes, to one that reaches every limit of rounds. "
    "Retries and changes of plan are not counted: only a cap is a limit."
)
PRICE_HELP = " No price is known for this model. You can set one in Settings."


def caps_input(caps: Caps, key: str) -> Caps:
    """An empty field means no cap. The fields start again from `caps` whenever those change."""
    keys = {name: f"{key} {name}" for name in Caps.model_fields}
    # A field can be emptied only if its own default is empty, so the caps go in through the session.
    for name, value in caps:
        if keys[name] not in st.session_state or st.session_state.get(f"{key} given") != caps:
            st.session_state[keys[name]] = value
    st.session_state[f"{key} given"] = caps
    with st.container(horizontal=True):
        calls = st.number_input("Cap on calls", 0, MOST, None, 10, key=keys["calls"], placeholder="No cap")
        tokens = st.number_input("Cap on tokens", 0, MOST, None, 10_000, key=keys["tokens"], placeholder="No cap")
        cost = st.number_input("Cap on cost, $", 0.0, None, None, 0.1, "%g", key=keys["cost"], placeholder="No cap")
    return Caps.given(calls=calls, tokens=tokens, cost=cost)


def show_estimate(estimate: Estimate, title: str = "Estimate") -> None:
    unpriced = estimate.high.calls and estimate.high.cost is None
    st.caption(literal(f"{title}: {in_words(estimate)}"), help=ESTIMATE_HELP + (PRICE_HELP if unpriced else ""))


def in_words(estimate: Estimate) -> str:
    low, high = estimate.low, estimate.high
    if not high.calls:
        return "no calls"
    calls = _range(f"{low.calls:,}", f"{high.calls:,}") + (" call" if high.calls == 1 else " calls")
    tokens = _range(_rounded(low.tokens), _rounded(high.tokens))
    least = low.cost if low.calls else 0
    cost = "unknown" if None in (least, high.cost) else _range(money(least), money(high.cost))
    return f"{calls} · {tokens} tokens · cost {cost}"


def _range(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _rounded(number: int) -> str:
    """To two significant digits, since more would make an estimate look exact."""
    return f"{round(number, 2 - len(str(number))):,}"
