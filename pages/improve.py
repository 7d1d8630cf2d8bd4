"""Improving a team on the person's own cases."""

import streamlit as st

from autoagents_studio.ui.improve import improvement, order
from autoagents_studio.ui.session import explained

with st.container(horizontal_alignment="center"), st.container(width=1100), explained():
    if id_ := st.query_params.get("id"):
        improvement.show(id_)
    else:
        order.show(st.query_params.get("team", ""))
