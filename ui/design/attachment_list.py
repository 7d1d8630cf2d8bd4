"""The Attachments tab: add and remove files, see their extracted text, and see which steps get each."""

import streamlit as st

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Attachment, Design, Upload

from ..components.literal_text import literal
from ..components.paging import page_of
from ..session import actions
from .editor import Editor

PAGE_CHARACTERS = 20_000


def show(editor: Editor) -> None:
    label = "Add documents, workbooks, decks, mail, pictures, zip archives or text files"
    if files := st.file_uploader(label, accept_multiple_files=True, key=editor.key("uploads")):
        uploads = [Upload(file.name, file.getvalue()) for file in files]
        with st.spinner("Reading the files… A scan takes some seconds a page."):
            editor.edit(lambda design: actions().designs.with_uploads(design, uploads))
            editor.reset_widget("uploads")
        st.rerun()
    if editor.design.attachments:
        st.caption(
            "**Material** is what the team works on. A step gets all of it, unless you drag some onto the step. "
            "Material of one group, such as a contract and its amendment, can be one item. "
            "A **reference**, such as a template, stays with the team, and every step gets it."
        )
    else:
        st.caption("Nothing is attached. Agents can read, search and cite what you add here.")
    with st.container(gap="xsmall"):
        items = page_of(editor.design.attachments, editor.key("attachments"))
        notes = actions().attachments.reading_notes(editor.id, [item.name for item in items])
        for item in items:
            _show_attachment(editor, item, notes.get(item.name, []))


def _show_attachment(editor: Editor, item: Attachment, notes: list[str]) -> None:
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            use = _describe_usage(editor.design, item) if item.original else "missing: add a file of this name"
            name = f":material/description: **{literal(item.name)}**"
            st.markdown(f"{name} :small[:{'gray' if item.original else 'red'}[· {literal(use)}]]", width="stretch")
            _show_role(editor, item)
            reading = st.toggle("Show the text", key=editor.key(f"read {item.name}"), disabled=not item.text)
            _show_remove(editor, item.name)
        for note in notes:
            st.markdown(f":small[:orange[:material/warning:] {literal(note)}]")
        if reading:
            text = actions().designs.attachment_text(editor.id, item.name)
            (start,) = page_of(range(0, len(text) or 1, PAGE_CHARACTERS), editor.key(f"text {item.name}"), 1)
            st.code(text[start : start + PAGE_CHARACTERS], language=None, wrap_lines=True, height=320)
            st.caption(f"{count(len(text), 'character')}, as the agents get them.")


def _show_role(editor: Editor, item: Attachment) -> None:
    def change(design: Design, field: str, value: object) -> Design:
        return editing.describe_attachment(item.name, **{field: one_line(value) if isinstance(value, str) else value})(
            design
        )

    fields, name = editor.fields(f"attachment {item.name}", dict(item), change), literal(item.name)
    if not item.is_reference:
        fields.line("group", f"Group of {name}", placeholder="No group", label_visibility="collapsed", width=170)
    roles = {False: "Material", True: "Reference"}
    fields.choice("is_reference", f"Role of {name}", roles, label_visibility="collapsed", width=140)


def _describe_usage(design: Design, item: Attachment) -> str:
    steps = [step.label for step in design.steps if item in design.attachments_of(step)]
    if len(steps) == len(design.steps):
        return "for every step"
    return f"for {one_line(', '.join(steps), 70)}" if steps else "no step gets it"


def _show_remove(editor: Editor, name: str) -> None:
    remove, key = editor.callback(editor.edit, editing.detach(name)), editor.key(f"remove {name}")
    if not (affected := editing.steps_left_with_all_attachments(editor.design, name)):
        st.button("Remove", key=key, icon=":material/delete:", type="tertiary", on_click=remove)
        return
    with st.popover("Remove", icon=":material/delete:", type="tertiary", key=f"{key} first"):
        titles = one_line(", ".join(step.label for step in affected), 300)
        st.markdown(literal(f"These steps get only this attachment, and would then get all the others: {titles}."))
        st.button("Remove it anyway", key=key, on_click=remove)
