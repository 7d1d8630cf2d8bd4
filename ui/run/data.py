"""A step's fields, as a table."""

from collections.abc import Sequence

import streamlit as st

from autoagents_studio.core.views import Json, in_words


def show_data(data: Json | list[Json | None] | None, items: Sequence[str] = ()) -> None:
    """`items` names the rows of a list."""
    if isinstance(data, dict):
        st.dataframe([{"Field": name, "Value": in_words(value)} for name, value in data.items()], hide_index=True)
    elif data:
        rows = [{name: in_words(value) for name, value in (fields or {}).items()} for fields in data]
        st.dataframe(
            [{"(item)": item} | row for item, row in zip(items, rows, strict=False)], hide_index=True, placeholder=""
        )
