"""The Settings page."""

import streamlit as st

from autoagents_studio.ui.components.literal_text import literal
from autoagents_studio.ui.server.app_state import access
from autoagents_studio.ui.session import actions, is_admin, showing_errors
from autoagents_studio.ui.settings.account_forms import people_section, tokens_section
from autoagents_studio.ui.settings.defaults import defaults_section
from autoagents_studio.ui.settings.model_forms import models_section
from autoagents_studio.ui.settings.price_form import prices_section
from autoagents_studio.ui.settings.tool_forms import servers_section, tools_section

SECTIONS = {
    "Models": models_section,
    "Prices": prices_section,
    "Tools": tools_section,
    "MCP": servers_section,
    "Defaults": defaults_section,
    "API": tokens_section,
} | ({"People": people_section} if access().signs_in or actions().accounts.has_allowances() else {})

with st.container(horizontal_alignment="center"), st.container(width=960):
    st.title("Settings")
    if not is_admin():
        SECTIONS = {name: SECTIONS[name] for name in ("Models", "API")}
    for limit in actions().prices.unpriced_limits()[:1] if is_admin() else ():
        st.warning(literal(limit.notice), icon=":material/warning:")
    tabs = st.tabs(list(SECTIONS), key="section", bind="query-params")
    for tab, section in zip(tabs, SECTIONS.values(), strict=True):
        if tab.open:
            with tab, showing_errors():
                section()
