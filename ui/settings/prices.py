"""The user's own prices, for models that the price list lacks or has wrong."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from autoagents_studio.core.errors import BadInput

from ..session import actions, explained, notify
from ..text import literal

COLUMNS = {"Model": "string", "Input": "Float64", "Output": "Float64"}


def prices_section() -> None:
    configuration = actions().configuration
    st.caption(
        "Costs come from a price list that ships with the app. A price of your own takes its place. "
        "Without either, a cost shows as unknown and cannot be capped."
    )
    own, unpriced = configuration.connection().prices, []
    with suppress(BadInput):  # the Models tab says what is wrong
        for model, price in configuration.prices_in_use().items():
            known = (
                f"${price.prompt:,.6g} for a million input tokens, ${price.completion:,.6g} for output" if price else ""
            )
            st.markdown(f"**{literal(model)}**: {literal(known or 'no price is known')}")
            unpriced += [] if price else [model]

    rows = [(model, price.prompt, price.completion) for model, price in own.items()]
    table = pd.DataFrame([*rows, *((model, None, None) for model in unpriced)], columns=list(COLUMNS)).astype(COLUMNS)
    dollars = {
        name: st.column_config.NumberColumn(f"{name}, $ for a million tokens", min_value=0.0)
        for name in ("Input", "Output")
    }
    saves = st.session_state.setdefault("prices saved", 0)
    edited = st.data_editor(
        table, key=f"prices {saves}", num_rows="dynamic", hide_index=True, column_config=dollars, placeholder=""
    )
    if st.button("Save the prices", type="primary"):
        with explained():
            typed = edited.to_dict("records")
            configuration.set_prices((row["Model"] or "", row["Input"], row["Output"]) for row in typed)
            st.session_state["prices saved"] += 1
            notify("The prices are saved.")
            st.rerun()
