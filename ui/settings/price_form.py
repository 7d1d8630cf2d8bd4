"""The user's own prices, for models that the price list lacks or has wrong."""

from contextlib import suppress

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.views import MAIN, Price

from ..components.form import Form
from ..components.literal_text import literal
from ..session import actions, showing_errors

WIDTHS = (3, 2, 2)
SIDES = {"prompt": "Input", "completion": "Output"}


def prices_section() -> None:
    configuration, prices, names = actions().configuration, actions().prices, actions().configuration.names()
    st.caption(
        "Costs come from a price list that ships with the app. A price of your own takes its place, until you empty "
        "it. Without either, a cost shows as unknown and cannot be capped."
    )
    connection = MAIN
    if names[1:]:
        connection = st.segmented_control("Connection", names, default=MAIN, required=True, format_func=literal)
    form, own, in_use = Form(f"prices {connection}"), configuration.connection(connection).prices, {}
    with suppress(BadInput):  # the Models tab says what is wrong
        in_use = prices.in_use(connection)
    with st.container(border=True):
        rows = [_row(form, model, own.get(model), in_use.get(model)) for model in {**in_use, **own}]
        name, *sides = st.columns(WIDTHS)
        with name:
            another = form.line("Another model", placeholder="Its name at the endpoint")
        rows.append((another, *_fields(form, sides, "", None)))
        if st.button("Save the prices", type="primary"):
            with showing_errors():
                prices.set_own(rows, connection)
                form.saved("The prices are saved.")


def _row(form: Form, model: str, own: Price | None, in_force: Price | None) -> tuple[str, str, str]:
    name, *sides = st.columns(WIDTHS, vertical_alignment="center")
    with name, st.container(gap=None):
        st.markdown(f"**{literal(model)}**")
        st.caption(literal(_describe(own or in_force)))
    return model, *_fields(form, sides, model, own)


def _fields(form: Form, columns: list[DeltaGenerator], model: str, own: Price | None) -> tuple[str, str]:
    typed = []
    for column, (side, label) in zip(columns, SIDES.items(), strict=True):
        with column:
            saved = getattr(own, side) if own else None
            typed.append(form.amount(f"{label}, $ for a million tokens", saved, f"{side} {model}"))
    return typed[0], typed[1]


def _describe(price: Price | None) -> str:
    if price is None:
        return "No price is known."
    return f"${price.prompt:.6g} for a million input tokens, ${price.completion:.6g} for output"
