"""The Library's tab of what others have shared."""

import streamlit as st

from .. import routes
from ..paging import page_of
from ..session import actions
from ..text import literal
from .listing import row


def shared_tab() -> None:
    sharing = actions().sharing
    items = [*sharing.with_me("run"), *sharing.with_me("design")]
    if not items:
        st.caption("Nothing is shared with you yet. The owner of a design or a run shares it from its page.")
    for item in page_of(items, "shared"):
        with row(item.id):
            with st.container(key=f"listed-{item.id}"):
                routes.link(item.kind, literal(item.title), id=item.id)
            st.caption(literal(f"{item.kind} by {item.owner}"), width="content")
