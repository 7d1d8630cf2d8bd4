"""What Streamlit's table lacks: a cell's text outlives a change of the rows, and a row opens from the keyboard."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from ..typed_text import explain

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def follow(
    name: str,
    key: str,
    ids: Sequence[str],
    received: Sequence[str],
    on_lost: Callable[[str, str, str], object],
    on_open: Callable[[str], None],
) -> None:
    """Goes before the table that has this `key` now, and this `name` for good. `received` are its latest edits.

    `on_lost` gets the row's id, the column's label and the text of an edit that the table could not send.
    """

    def event(kind: str) -> Any:
        return st.session_state[f"{name} cells"][kind]

    def lost() -> None:
        for cell in event("lost"):
            if cell.get("id") in ids:
                on_lost(cell["id"], cell["column"], cell["text"])
            else:
                explain("gone", cell.get("column", "A cell"), cell["text"])

    with st.container(key=f"unseen {name}"):
        st.components.v2.component("cells", js=SCRIPT, isolate_styles=False)(
            key=f"{name} cells",
            data={"name": name, "key": key, "ids": ids, "received": received},
            on_lost_change=lost,
            on_opened_change=lambda: on_open(event("opened")),
            on_interrupted_change=lambda: explain(**event("interrupted")),
        )
