"""The example teams, each one click from its design."""

import streamlit as st

from autoagents_studio.core.views import Upload
from autoagents_studio.examples import EXAMPLES, Example

from .. import routes
from ..session import actions, explained

ICONS = {"report": "description", "program": "code", "memo": "balance", "trivia": "auto_stories"}


def examples() -> None:
    with st.container():
        st.subheader("Start from an example")
        for column, example in zip(st.columns(len(EXAMPLES)), EXAMPLES, strict=True):
            with column.container(border=True, height="stretch", vertical_alignment="distribute"):
                with st.container(gap="xsmall"):
                    st.markdown(f":primary[:material/{ICONS[example.key]}:]  \n**{example.title}**")
                    st.caption(example.summary)
                if st.button("Open", key=f"example-{example.key}", width="stretch"):
                    with explained():
                        routes.go("design", id=_copy_of(example))


def _copy_of(example: Example) -> str:
    designs, documents = actions().designs, [Upload(*document) for document in example.documents()]
    return designs.create(designs.with_uploads(example.design(), documents), "Opened an example", example.title)
