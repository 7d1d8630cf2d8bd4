"""The Library page."""

import streamlit as st

from autoagents_studio.ui.library.import_dialog import NEXT_TAB, import_dialog
from autoagents_studio.ui.library.library_tabs import (
    agents_tab,
    batches_tab,
    cases_tab,
    designs_tab,
    runs_tab,
    shared_tab,
    teams_tab,
)
from autoagents_studio.ui.library.rows import list_style
from autoagents_studio.ui.server.app_state import access
from autoagents_studio.ui.session import actions, showing_errors

TABS = {"Designs": designs_tab, "Runs": runs_tab, "Teams": teams_tab, "Agents": agents_tab}
TABS |= {"Batches": batches_tab} if actions().batches.listed(limit=1)[0] else {}
TABS |= {"Cases": cases_tab} if actions().saved_cases.collections() else {}
TABS |= {"Shared with you": shared_tab} if access().signs_in else {}

list_style()
if NEXT_TAB in st.session_state:  # Streamlit lets a page set the tab only before it draws the tabs
    st.session_state["shelf"] = st.session_state.pop(NEXT_TAB)
with st.container(horizontal_alignment="center"), st.container(width=960):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Library")
        if st.button("Import", type="primary", icon=":material/upload:"):
            import_dialog()
    for tab, show in zip(st.tabs(list(TABS), key="shelf", bind="query-params"), TABS.values(), strict=True):
        if tab.open:
            with tab, showing_errors():
                show()
