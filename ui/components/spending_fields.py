"""The fields for a job's caps, and the display of its estimate."""

from dataclasses import dataclass
from typing import NoReturn

import streamlit as st

from autoagents_studio.core.actions import amounts
from autoagents_studio.core.text.strings import money
from autoagents_studio.core.views import Caps, Estimate

from .. import routes
from ..session import actions
from .form import Form
from .literal_text import literal

ESTIMATE_HELP = (
    "The low figure assumes that every first draft is short and passes, the high one that every round is used. "
    "Retries and changes of plan are not counted: only a cap is a limit."
)
PRICE_HELP = " No price is known for this model. You can set one in Settings."


@dataclass(frozen=True)
class TypedCaps:
    calls: str
    tokens: str
    cost: str

    def read(self) -> Caps:
        """Parses the caps. May raise `BadInput`, so call it in the button's handler."""
        return Caps(
            calls=amounts.parse_integer(self.calls, "The cap on calls", unit="call"),
            tokens=amounts.parse_integer(self.tokens, "The cap on tokens", unit="token"),
            cost=amounts.parse_dollars(self.cost, "The cap on cost"),
        )


def caps_fields(form: Form, caps: Caps) -> TypedCaps:
    """An empty field means no cap."""
    with st.container(horizontal=True):
        return TypedCaps(
            form.amount("Cap on calls", caps.calls, placeholder="No cap"),
            form.amount("Cap on tokens", caps.tokens, placeholder="No cap"),
            form.amount("Cap on cost, $", caps.cost, placeholder="No cap"),
        )


class NewJobCaps:
    """Cap fields for a job that is about to start. They are always visible, and apply to that job only."""

    def __init__(self, name: str) -> None:
        self._form = Form(f"{name} caps")
        self._typed = caps_fields(self._form, actions().configuration.defaults().caps)

    def read(self) -> Caps:
        return self._typed.read()

    def go_to_job(self, page: routes.Name, **query: str) -> NoReturn:
        routes.begin_navigation(
            page, **query
        )  # first, or a second click could start another job under the default caps
        self._form.reset()
        routes.go(page, **query)


def show_estimate(estimate: Estimate, title: str = "Estimate") -> None:
    unpriced = estimate.high.calls and estimate.high.cost is None
    st.caption(
        literal(f"{title}: {describe_estimate(estimate)}"), help=ESTIMATE_HELP + (PRICE_HELP if unpriced else "")
    )


def describe_estimate(estimate: Estimate) -> str:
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
    """Rounds to two significant digits, since more would make an estimate look exact."""
    return f"{round(number, 2 - len(str(number))):,}"
