"""What code repaired in the Planner's plan."""

from collections.abc import Sequence

import streamlit as st

from autoagents_studio.core.views import Repair

from .paging import page_of
from .text import literal

PAGE = 5


def show_repairs(repairs: Sequence[Repair], key: str) -> None:
    if repairs:
        with st.container(border=True, gap="xxsmall"):
            st.markdown(":small[:material/build: **The Planner's plan was repaired**]")
            for repair in page_of(repairs, key, PAGE):
                st.caption(literal(f"{repair.problem} {repair.remedy}"))
