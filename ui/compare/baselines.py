"""The buttons that set a team's run beside a single call, or beside one agent."""

import streamlit as st

from autoagents_studio.core.views import ONE_AGENT, SINGLE_CALL

from .. import routes
from ..idempotency import once
from ..session import actions

OFFERED = {SINGLE_CALL: "a single call", ONE_AGENT: "one agent"}


def offer(run_id: str) -> None:
    comparisons = actions().comparisons
    st.caption(
        "The same model gets the same task and attachments: in a single call, or as one agent with the team's tools "
        "and caps. You then judge the two results blind."
    )
    with st.container(horizontal=True):
        for method, name in OFFERED.items():
            verb = "See the comparison" if comparisons.baseline_of(run_id, method) else "Compare"
            # Without a key the first click of a double click would rename the button, and the second would find none.
            if st.button(f"{verb} with {name}", key=f"baseline {method}", icon=":material/compare:"):
                routes.go("compare", a=run_id, b=once(comparisons.start_baseline, run_id, method))
