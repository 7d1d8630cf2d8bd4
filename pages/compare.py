"""The Compare page: two runs, or a run and a single call, side by side."""

import streamlit as st

from autoagents_studio.ui.compare import choice, judging, sides

st.header("Compare two results", anchor=False)
if pair := choice.choose():
    if all(side.result is not None for side in pair):
        is_blind = judging.show_vote(pair)
        if not is_blind:
            judging.show_judgement(pair)
        sides.show(pair, is_blind)
    else:
        judging.show_waiting(pair)
