"""Long lists, one page at a time."""

from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

Item = TypeVar("Item")


def page_of(items: Sequence[Item], key: str, size: int = 20) -> Sequence[Item]:
    """The items of the chosen page. The buttons to choose one appear only where there are several."""
    if len(items) <= size:
        return items
    page = st.pagination(-(-len(items) // size), key=f"{key} page")
    return items[(page - 1) * size : page * size]
