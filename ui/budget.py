"""The estimate of what a run may use."""

import streamlit as st

from autoagents_studio.core.text import money
from autoagents_studio.core.views import Estimate

from .text import literal

ESTIMATE_HELP = (
    "From a run in which every first draft is short and passes, to one that reaches every limit of rounds. "
    "Retries and changes of plan are not counted: only a cap is a limit."
)
PRICE_HELP = " No price is known for this model. You can set one in Settings."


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
