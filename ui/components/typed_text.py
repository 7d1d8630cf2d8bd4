"""Text that is typed in any field reaches Python, or is still in its field. The work is done by typed_text.js.

A field needs only a `key` that says what it is about. What was typed and not sent then comes back whenever a field of
that key shows the value that it was typed over: after another tab or page, a closed dialog, or a reload. Text counts as
sent with its form. Outside a form that takes a primary button, or one whose key starts with "send ".

A list with `accept_new_options` drops what is typed unless Enter follows, so the app uses a plain field in its place.
"""

from pathlib import Path

import streamlit as st

from .literal_text import literal

SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
KEY = "typed text"
INTERRUPTIONS = {
    "changed": "{label} was changed while you typed. Your text replaces this: {text}",
    "gone": "{label} went away while you typed. This was not saved: {text}",
}


def keep(has_secrets: bool) -> None:
    """What is typed on a page that `has_secrets` stays out of the browser's storage, so a reload forgets it."""
    script = st.components.v2.component("typed_text", js=SCRIPT, isolate_styles=False)
    data = {"owner": st.user.get("email", ""), "has_secrets": has_secrets}
    script(key=KEY, data=data, on_interrupted_change=lambda: explain(**st.session_state[KEY]["interrupted"]))


def explain(what: str, label: str, text: str) -> None:
    """Shows a text that is in no field any more, until the person closes it."""
    words = INTERRUPTIONS[what].format(label=f"'{label}'", text=text)
    st.toast(literal(words), icon=":material/edit_note:", duration="infinite")
