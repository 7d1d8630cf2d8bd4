"""The person judges the pairs of answers, one after another, without knowing who wrote which."""

import streamlit as st

from autoagents_studio.core.actions.eval_results import Results

from ..compare.work import show_result
from ..session import actions


def show(results: Results) -> None:
    votes, comparisons, inspection = actions().evaluations.votes(results), actions().comparisons, actions().inspection
    if not (left := [row for row, winner in votes.items() if winner is None]):
        if votes:
            st.success("You have judged every pair so far. Your wins are under Scores.", icon=":material/how_to_vote:")
        else:
            st.info("Pairs appear here once both methods have answered a question.", icon=":material/hourglass_empty:")
        return
    # The pair on screen stays there, even if an earlier one becomes ready meanwhile.
    shown = st.session_state.get("eval pair")
    row = next((row for row in left if (row.run, row.rival_run) == shown), left[0])
    st.session_state["eval pair"] = row.run, row.rival_run
    first, second = comparisons.blind_order(row.run, row.rival_run)
    st.caption(f"Pair {len(votes) - len(left) + 1:,} of {len(votes):,}. Who wrote which is hidden.")
    st.text(next(case.task for case in results.study.cases if case.number == row.task))
    with st.container(horizontal=True, gap="xsmall"):
        for label, winner in (("Answer 1 is better", first), ("Answer 2 is better", second), ("A tie", "")):
            if st.button(label, key=f"{label} {first} {second}"):
                comparisons.vote(first, second, winner)
                st.rerun()
    for number, (column, run_id) in enumerate(zip(st.columns(2, border=True), (first, second), strict=True), 1):
        with column:
            st.subheader(f"Answer {number}", anchor=False)
            show_result(inspection.view(run_id), inspection.delivery(run_id))
