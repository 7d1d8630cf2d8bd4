"""A step's fields, as a table."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from autoagents_studio.core.actions.exports import csv_of
from autoagents_studio.core.views import Json, in_words


def show_data(data: Json | list[Json | None] | None, items: Sequence[str] = ()) -> None:
    """`items` names the rows of a list."""
    if isinstance(data, dict):
        st.dataframe([{"Field": name, "Value": in_words(value)} for name, value in data.items()], hide_index=True)
    elif data:
        rows = [{name: in_words(value) for name, value in (fields or {}).items()} for fields in data]
        table = [{"(item)": item} | row for item, row in zip(items, rows, strict=False)]
        st.dataframe(table, hide_index=True, placeholder="")
        if table:
            content = partial(csv_of, table)
            st.download_button(
                "CSV", content, "fields.csv", on_click="ignore", icon=":material/download:", type="tertiary"
            )
