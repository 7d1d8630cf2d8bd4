"""Declaring parameters, giving their values, and saving the design as a team."""

import streamlit as st

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Parameter

from .. import routes
from ..components.literal_text import literal
from ..components.stored_fields import LiveFields
from ..session import actions
from .editor import Editor


def show_values(editor: Editor) -> None:
    with st.container(horizontal=True):
        for one in editor.design.parameters:
            _fields(editor, one).line(
                "value", literal(one.name), placeholder=one.default, help=literal(one.description) or None, width=260
            )


def _show_declarations(editor: Editor) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Parameters", anchor=False)
        propose = editor.callback(editor.start, actions().reviews.make_reusable)
        hint = "The Planner proposes parameters. You see the change first."
        st.button(
            "Make this reusable",
            icon=":material/auto_awesome:",
            help=hint,
            disabled=not (editor.has_plan and editor.may_start),
            on_click=propose,
        )
    st.caption(literal("{{name}} in any text is replaced by that parameter's value. A saved team asks for the values."))
    for one in editor.design.parameters:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.markdown(f"**{literal(one.name)}**", width=140)
            fields = _fields(editor, one)
            fields.line("description", "What to fill in")
            fields.line("default", "Default", placeholder="None (required)", width=200)
            remove = editor.callback(editor.edit, editing.remove_parameter(one.name))
            st.button(
                "Remove",
                key=editor.key(f"remove parameter {one.name}"),
                type="tertiary",
                icon=":material/delete:",
                on_click=remove,
            )
    _show_new_parameter(editor)


def _show_new_parameter(editor: Editor) -> None:
    key = editor.key("new parameter")

    def add() -> None:
        if editor.edit(editing.add_parameter(st.session_state[f"{key} name"], st.session_state[f"{key} words"])):
            editor.reset_widget("new parameter")

    with st.form(f"{key} form", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("New parameter", key=f"{key} name", placeholder="Such as company")
        st.text_input("The words that it replaces", key=f"{key} words", placeholder="Optional, such as Acme")
        st.form_submit_button("Add parameter", icon=":material/add:", on_click=editor.callback(add))


def _fields(editor: Editor, parameter: Parameter) -> LiveFields:
    return editor.fields(
        f"parameter {parameter.name}",
        dict(parameter),
        lambda design, field, text: editing.change_parameter(parameter.name, field, text)(design),
    )


def show(editor: Editor) -> None:
    _show_declarations(editor)
    st.subheader("Save as a team", anchor=False)
    _show_save_team(editor)


def _show_save_team(editor: Editor) -> None:
    key = editor.key("team name")

    def save(name: str, is_confirmed: bool = False, replace: bool = False) -> None:
        library, design = actions().library, actions().designs.version(editor.id, editor.seen)
        st.session_state[f"{key} taken"] = name if not is_confirmed and library.is_name_taken(design, name) else ""
        if not st.session_state[f"{key} taken"]:
            st.session_state[f"{key} id"] = id_ = library.save_team(design, name, replace)
            editor.notices.append(f"Saved to the Library as '{library.listed(id_).title}'.")

    if editor.design.attachments:
        kept = one_line(", ".join(item.name for item in editor.design.references), 200) or "none"
        st.caption(literal(f"A saved team keeps its references ({kept}), and asks for new material each time."))
    with st.form(editor.key("save team"), border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Its name in the Library", editor.view.title, key=key)
        submit = editor.callback(lambda: save(st.session_state[key]))
        st.form_submit_button("Save team", icon=":material/bookmark_add:", on_click=submit)
    if taken := st.session_state.get(f"{key} taken"):
        st.warning(literal(f"Not saved yet: the Library has another team called '{taken}'."), icon=":material/warning:")
        with st.container(horizontal=True):
            st.button(
                "Replace it",
                help="Its history keeps the old version.",
                on_click=editor.callback(save, taken, True, True),
            )
            st.button("Keep both", on_click=editor.callback(save, taken, True))
    if team_id := st.session_state.get(f"{key} id"):
        routes.link("use", "Run it once, or for each row of a table", team=team_id)
