"""Settings for tools: permissions, the sandbox's status, web access and MCP servers."""

from urllib.parse import urlsplit

import streamlit as st

from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import MCP_EXAMPLE, TOOL_SUMMARIES, McpServer, Permission, ToolSettings

from ..components.form import Form
from ..components.literal_text import literal
from ..components.paging import page_of
from ..server.app_state import access
from ..server.mcp_callback import CALLBACK_PARAMETER
from ..session import actions, notify, showing_errors

PERMISSIONS: tuple[Permission, ...] = ("allow", "ask", "deny")
SEARCHES = {"ddgs": "No key (ddgs)", "searxng": "SearXNG", "tavily": "Tavily"}


def tools_section() -> None:
    tools = actions().toolset.tools()
    st.caption(
        "With Ask, you approve each call. With Deny, the Planner is not offered the tool. A choice is saved at once."
    )
    with st.container(border=True, gap="xsmall"):
        for name, summary in TOOL_SUMMARIES.items():
            permission_row(tools, name, summary[0].upper() + summary[1:])
    _sandbox()
    _web(tools)


def permission_row(tools: ToolSettings, name: str, summary: str) -> None:
    permission = tools.permission(name)
    key = f"permit-{name}-{permission}"  # a change made in another tab makes it a new widget
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f"{literal(summary)} `{name}`", width="stretch")
        st.segmented_control(
            f"`{name}`",
            PERMISSIONS,
            default=permission,
            required=True,
            format_func=str.capitalize,
            key=key,
            label_visibility="collapsed",
            on_change=lambda: actions().toolset.permit(name, st.session_state[key]),
        )


def _sandbox() -> None:
    if advice := actions().toolset.missing_sandbox():
        st.warning(
            "**There is no sandbox.** Each piece of Python waits for your approval, and then runs with your rights. "
            + literal(advice.replace("`", "")),
            icon=":material/gpp_maybe:",
        )
    else:
        st.success(
            "**The sandbox works.** Python runs without the network, your keys or your files.",
            icon=":material/verified_user:",
        )


def _web(tools: ToolSettings) -> None:
    toolset, form = actions().toolset, Form("web")
    st.subheader("Web")
    with st.container(border=True):
        search = st.segmented_control(
            "Search provider",
            list(SEARCHES),
            default=tools.search,
            required=True,
            format_func=SEARCHES.__getitem__,
            **form.bound("search", tools.search),
        )
        address, key = tools.searxng_url, ""
        if search == "searxng":
            hint = "It needs `json` among its `search.formats`, and its limiter off."
            address = form.line("SearXNG's address", address, placeholder="http://localhost:8080", help=hint)
        elif search == "tavily":
            note = "A key is set. Type another to replace it." if toolset.has_tavily_key() else ""
            key = form.secret("Tavily key", placeholder=note)
        else:
            st.caption("It asks public search engines, which may throttle it.")
        saved_hosts = "\n".join(tools.allowed_hosts)
        hosts = st.text_area(
            "Private hosts that agents may read pages from",
            saved_hosts,
            height=68,
            placeholder="One on each line, such as wiki.corp or wiki.corp:8080",
            help="Addresses on this computer and on your own network are refused unless they are listed here.",
            **form.bound("hosts", saved_hosts),
        )
        with st.container(horizontal=True):
            save = st.button("Save", type="primary")
            forget = toolset.has_saved_tavily_key() and st.button("Forget the Tavily key")
        with showing_errors():
            if save:
                allowed = hosts.replace(",", " ").replace(";", " ").split()
                toolset.set_tools(tools.but(search=search, searxng_url=address, allowed_hosts=allowed), key)
                form.saved("The web settings are saved.")
            if forget:
                toolset.forget_tavily_key()
                notify("The key is forgotten.")
                st.rerun()


def servers_section() -> None:
    toolset, form = actions().toolset, Form("servers")
    if callback := st.query_params.pop(CALLBACK_PARAMETER, ""):
        with showing_errors(), st.spinner("Signing in"):
            name = toolset.finish_sign_in(_app_url() + callback)
            st.success(literal(f"You are signed in to '{name}'."), icon=":material/check_circle:")
    tools, saved = toolset.tools(), toolset.mcp_servers()
    with st.container(border=True):
        text = st.text_area(
            "MCP servers, in the usual JSON", saved, height=300, placeholder=MCP_EXAMPLE, **form.bound("json", saved)
        )
        st.caption(
            "A server's command runs on this computer with your rights, so add only what you trust. "
            "Secrets are not shown again: leave a `<secret …>` as it is to keep its value. "
            "Removing a server also deletes its secrets and permissions."
        )
        if st.button("Connect and save", type="primary"):
            with showing_errors():
                with st.spinner("Asking each server for its tools"):
                    toolset.set_mcp_servers(text)
                form.saved("The servers are saved.")
    for server in tools.servers:
        st.subheader(literal(server.name))
        st.caption("Switched off." if server.disabled else f"{count(len(server.tools), 'tool')} for agents.")
        if server.signs_in and not server.disabled:
            with showing_errors():
                _sign_in(server)
        if server.tools and not server.disabled:
            with st.container(border=True, gap="xsmall"):
                for tool in page_of(server.tools, f"tools of {server.name}"):
                    permission_row(tools, server.name_of(tool), one_line(tool.description))
    st.caption("In the other direction, `autoagents mcp` offers your saved teams to any MCP client.")


def _sign_in(server: McpServer) -> None:
    toolset = actions().toolset
    is_signed_in = toolset.is_signed_in(server)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "Signed in." if is_signed_in else "It needs a sign-in, which then serves every run here.", width="content"
        )
        if st.button(
            "Sign in again" if is_signed_in else "Sign in", key=f"sign in {server.name}", icon=":material/login:"
        ):
            with st.spinner("Asking the server"):
                url = toolset.begin_sign_in(server, _app_url())
            st.link_button(literal(f"Continue at {urlsplit(url).hostname}"), url, type="primary")
        if is_signed_in and st.button("Sign out", key=f"sign out {server.name}", type="tertiary"):
            toolset.sign_out(server)
            st.rerun()


def _app_url() -> str:
    return access().public_url.rstrip("/") or str(st.context.url).rpartition("/settings")[0]
