"""The MCP servers whose tools join the toolset."""

import streamlit as st

from autoagents_studio.core.text import count, one_line
from autoagents_studio.core.views import MCP_EXAMPLE

from ..form import Form
from ..paging import page_of
from ..session import actions, explained
from ..text import literal
from .tools import permission_row


def servers_section() -> None:
    toolset, form = actions().toolset, Form("servers")
    tools, saved = toolset.tools(), toolset.mcp_servers()
    with st.container(border=True):
        text = st.text_area(
            "MCP servers, in the usual JSON", saved, height=300, placeholder=MCP_EXAMPLE, **form.bound("json", saved)
        )
        st.caption(
            "A server's command runs on this computer with your rights, so add only what you trust. "
            "Secrets are not shown again: leave a `<secret …>` as it is to keep its value. "
            "A server that you remove takes its secrets and permissions along."
        )
        if st.button("Connect and save", type="primary"):
            with explained():
                with st.spinner("Asking each server for its tools"):
                    toolset.set_mcp_servers(text)
                form.saved("The servers are saved.")
    for server in tools.servers:
        st.subheader(literal(server.name))
        st.caption("Switched off." if server.disabled else f"{count(len(server.tools), 'tool')} for agents.")
        if server.tools and not server.disabled:
            with st.container(border=True, gap="xsmall"):
                for tool in page_of(server.tools, f"tools of {server.name}"):
                    permission_row(tools, server.name_of(tool), one_line(tool.description))
    st.caption("In the other direction, `autoagents mcp` offers your saved teams to any MCP client.")
