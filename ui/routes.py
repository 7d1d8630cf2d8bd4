"""The pages, their URLs and navigation. Every design and run has its own URL, such as /run?id=…"""

from pathlib import Path
from typing import Literal, NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

Name = Literal["home", "design", "run", "compare", "library", "evaluate", "settings", "use", "improve"]

FOLDER = Path(__file__).parent.parent / "pages"
PAGES: dict[Name, str] = {
    "home": "home",
    "design": "account_tree",
    "run": "play_circle",
    "compare": "compare",
    "library": "folder_open",
    "evaluate": "science",
    "settings": "settings",
    "use": "groups",
    "improve": "trending_up",
}
UNLISTED = ("use", "improve")
HEADING, ARRIVALS = "heading for", "arrivals"


def page(name: Name) -> StreamlitPage:
    icon = f":material/{PAGES[name]}:"
    shown: Literal["hidden", "visible"] = "hidden" if name in UNLISTED else "visible"
    return st.Page(
        FOLDER / f"{name}.py",
        title=name.capitalize(),
        icon=icon,
        url_path=name,
        default=name == "home",
        visibility=shown,
    )


def go(name: Name, **query: str) -> NoReturn:
    """Switches page. Do not call it from a widget callback, where Streamlit cannot change the page."""
    begin_navigation(name, **query)
    st.switch_page(page(name), query_params=query)


def begin_navigation(name: Name, **query: str) -> None:
    """Records a pending navigation. Every script run redirects there until the browser has shown that page."""
    st.session_state[HEADING] = st.session_state.get(ARRIVALS, 0) + 1, name, query


def finish_navigation(current: StreamlitPage) -> None:
    """Completes a change of page, which a late edit or a second click on the old page would otherwise undo.

    Each browser message contains every widget's value, so a hidden counter shows whether the new page had loaded.
    """
    if pending := st.session_state.get(HEADING):
        number, name, query = pending
        if st.session_state.get(ARRIVALS) == number:
            del st.session_state[HEADING]
        elif current.title == page(name).title and query.items() <= st.query_params.to_dict().items():
            st.session_state[ARRIVALS] = number
        else:
            st.switch_page(page(name), query_params=query)
    st.slider("Arrivals", 0, 10**9, key=ARRIVALS)


def link(name: Name, label: str, icon: str | None = None, **query: str) -> None:
    """`label` is Markdown."""
    st.page_link(page(name), label=label, icon=icon or f":material/{PAGES[name]}:", query_params=query)


def offer_start() -> None:
    """A button to the Home page, for pages with nothing to show."""
    if st.button("Start with a task", type="primary", icon=":material/add:"):
        go("home")


def current_id(name: Name) -> str | None:
    """The id in the URL, or else the last id that this tab had on the page, since the navigation bar drops it."""
    id_ = st.query_params.get("id") or st.session_state.get(f"last {name}")
    if id_:
        st.session_state[f"last {name}"] = id_
        if "id" not in st.query_params:
            st.query_params["id"] = id_
    return id_
