"""Keeps unsent text in any field from being lost. Mounts typed_text.js, which does the work.

A field needs only a `key` that identifies its content. Unsent text is restored whenever a field with that key shows the
value it was typed over: after a change of tab or page, a closed dialog, or a reload. Text counts as sent when its form
is submitted or, outside a form, on a click of a primary button or one whose key starts with "send ".

A list with `accept_new_options` drops typed text unless Enter follows, so the app uses plain fields instead.
"""

from pathlib import Path

import streamlit as st

from .literal_text import literal

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
KEY, DISPLACED = "typed text", "displaced texts"
INTERRUPTIONS = {
    "changed": "{label} was changed while you typed. Your text replaces this: {text}",
    "gone": "{label} disappeared while you typed. This was not saved: {text}",
}


def preserve(has_secrets: bool) -> None:
    """Mounts the script. With `has_secrets`, drafts stay out of browser storage, so a reload drops them."""
    script = st.components.v2.component("typed_text", js=SCRIPT, isolate_styles=False)
    data = {"owner": st.user.get("email", ""), "has_secrets": has_secrets}

    def interrupted() -> None:
        event = st.session_state[KEY]["interrupted"]
        message = INTERRUPTIONS[event["what"]].format(label=f"'{event['label']}'", text=event["text"])
        st.session_state.setdefault(DISPLACED, []).append(message)

    script(key=KEY, data=data, on_interrupted_change=interrupted)


def show_displaced() -> None:
    """Shows text that was displaced from its field, until it is dismissed. A toast could be lost to a redraw."""
    with st.container(key="displaced"):
        if messages := st.session_state.get(DISPLACED):
            st.warning("\n\n".join(map(literal, messages)), icon=":material/edit_note:")
            st.button("Dismiss", key="dismiss displaced", on_click=messages.clear)
