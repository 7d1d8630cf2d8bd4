"""The person's blind vote."""

import streamlit as st

from ..session import actions
from .choice import Pair
from .sides import called


def show(pair: Pair) -> bool:
    """True for as long as the page must not tell which result is which."""
    comparisons, (first, second) = actions().comparisons, (side.job.id for side in pair)
    revealed: set[tuple[str, str]] = st.session_state.setdefault("revealed", set())
    if (winner := comparisons.voted(first, second)) is not None:
        choice = next((f"preferred {called(side, pair)}" for side in pair if side.job.id == winner), "called it a tie")
        st.success(f"Voting blind, you {choice}.", icon=":material/how_to_vote:")
        return False
    if (first, second) in revealed:
        return False
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(
            "**Which is better?** :gray[Who wrote which, and at what cost, is hidden until you vote.]", width="stretch"
        )
        for label, winner in ((pair[0].name, first), (pair[1].name, second), ("A tie", "")):
            if st.button(
                label, type="primary" if winner else "secondary", icon=":material/thumb_up:" if winner else None
            ):
                comparisons.vote(first, second, winner)
                st.rerun()
        st.button("Reveal without voting", type="tertiary", on_click=revealed.add, args=[(first, second)])
    return True
