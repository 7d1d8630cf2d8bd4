"""Pagination for long lists."""

from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

Item = TypeVar("Item")


def page_of(items: Sequence[Item], key: str, size: int = 20) -> Sequence[Item]:
    """Returns the items of the selected page. Shows page buttons only if there are several pages."""
    if len(items) <= size:
        return items
    page = st.pagination(-(-len(items) // size), key=f"{key} page")
    return items[(page - 1) * size : page * size]
