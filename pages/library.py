"""The Library page."""

import streamlit as st

from autoagents_studio.ui.library.agents import agents_shelf
from autoagents_studio.ui.library.designs import designs_shelf, teams_shelf
from autoagents_studio.ui.library.importing import import_dialog
from autoagents_studio.ui.library.rows import list_style
from autoagents_studio.ui.library.runs import runs_shelf
from autoagents_studio.ui.library.shared import shared_shelf
from autoagents_studio.ui.server import access
from autoagents_studio.ui.session import explained

SHELVES = {"Designs": designs_shelf, "Runs": runs_shelf, "Teams": teams_shelf, "Agents": agents_shelf}
SHELVES |= {"Shared with you": shared_shelf} if access().signs_in else {}

list_style()
with st.container(horizontal_alignment="center"), st.container(width=960):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Library")
        if st.button("Import", type="primary", icon=":material/upload:"):
            import_dialog()
    for tab, shelf in zip(st.tabs(list(SHELVES), key="shelf", bind="query-params"), SHELVES.values(), strict=True):
        if tab.open:
            with tab, explained():
                shelf()
