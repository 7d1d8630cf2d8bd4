"""An attachment at a highlighted passage, beside a table's cell or over a citation."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import streamlit as st

from autoagents_studio.core.views import Attachment, Span, fingerprint

from ..session import actions, showing_errors
from .literal_text import literal

VIEWER, LISTENER = (
    Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("source_view.js", "citations.js")
)


def show_source(attachment: Attachment, span: Span | None, key: str) -> None:
    page_key = f"{key} page {fingerprint(attachment, span)}"
    with showing_errors():
        source = actions().previews.source(attachment, span, st.session_state.get(page_key))
        page, label = source.rendered, ", page ".join(map(str, filter(None, [source.name, source.page])))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(literal(f"{label}{f' of {page.pages:,}' if page else ''}"), width="stretch")
            if page and page.pages > 1:
                st.number_input(
                    "Page", 1, page.pages, source.page, key=page_key, width=130, label_visibility="collapsed"
                )
        data = {
            "id": fingerprint(attachment, span, source.page),
            "label": label,
            "html": str(source.html),
            "picture": page.picture if page else "",
            "boxes": page.boxes if page else [],
        }
        st.components.v2.component("source_view", js=VIEWER, isolate_styles=False)(key=f"{key} source", data=data)


def open_citations(
    attachments: Sequence[Attachment],
    others: Callable[[], Mapping[str, str]] = dict,
    on_open: Callable[[], object] = bool,
) -> None:
    """Makes the page's citations open their source. `others`: the passages cited from anything but an attachment."""
    with st.container(key="unseen-citations"):
        listener = st.components.v2.component("citations", js=LISTENER, isolate_styles=False)
        opened = listener(key="citations", on_opened_change=lambda: None).opened
    if opened:
        on_open()
        _show_citation(str(opened["citation"]), str(opened["claim"]), attachments, others())


@st.dialog("The source", width="medium", on_dismiss="rerun")
def _show_citation(citation: str, claim: str, attachments: Sequence[Attachment], others: Mapping[str, str]) -> None:
    cited = list(actions().previews.cited(citation, claim, attachments))
    for number, (attachment, span) in enumerate(cited):
        show_source(attachment, span, f"citation {number}")
    if not cited:
        st.caption(literal(citation[1:-1]))
        st.text(others.get(citation, "That passage is no longer at hand."))
