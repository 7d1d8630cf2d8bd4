"""The person's blind vote."""

import streamlit as st

from ..session import actions
from .choice import Pair
from .sides import called


def show(pair: Pair) -> bool:
    """True for as long as the page must not tell which result is which."""
    comparisons, (first, second) = actions().comparisons, (side.job.id for side in pair)
    is_revealed = comparisons.was_revealed(first, second)
    if (winner := comparisons.voted(first, second)) is not None:
        choice = next((f"preferred {called(side, pair)}" for side in pair if side.job.id == winner), "called it a tie")
        how = "After the reveal" if is_revealed else "Voting blind"
        st.success(f"{how}, you {choice}.", icon=":material/how_to_vote:")
        return False
    hint = "You know which is which, so this vote is not blind."
    if not is_revealed:
        hint = "Who wrote which, and at what cost, is hidden until you vote."
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**Which is better?** :gray[{hint}]", width="stretch")
        for label, winner in ((pair[0].name, first), (pair[1].name, second), ("A tie", "")):
            if st.button(
                label,
                key=f"vote {first} {second} {winner}",
                type="primary" if winner and not is_revealed else "secondary",
                icon=":material/thumb_up:" if winner else None,
            ):
                comparisons.vote(first, second, winner)
                st.rerun()
        if not is_revealed and st.button("Reveal without voting", type="tertiary"):
            comparisons.reveal(first, second)
            st.rerun()
    return not is_revealed
