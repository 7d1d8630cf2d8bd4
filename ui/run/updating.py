"""Updating a finished run with today's material, and showing what changed in a result."""

from collections import Counter
from pathlib import PurePosixPath

import streamlit as st

from autoagents_studio.core.actions.runs.updates import Update
from autoagents_studio.core.reports.changes import RunChanges
from autoagents_studio.core.text.strings import count, one_line
from autoagents_studio.core.views import Attachment, RedoCause, Upload, fingerprint, step_of

from .. import routes
from ..components.changes import show_text_diff
from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..components.paging import page_of
from ..components.spending_fields import show_estimate
from ..session import actions, showing_errors
from .run_page import RunPage, suspend_redraws

MARKS = {"added": ":green[:material/add:]", "changed": ":blue[:material/edit:]", "removed": ":red[:material/remove:]"}
MAX_FILES_COMPARED = 3
MAX_GROUP_FIELDS = 20


@st.dialog("Update with today's files", width="medium", on_dismiss="rerun")
def update_dialog(page: RunPage) -> None:
    suspend_redraws()
    updates, design = actions().updates, page.view.as_written
    kept = one_line(", ".join(item.name for item in design.references), 200)
    st.caption(
        literal(
            "Drop in all of today's material. What is not among it is removed."
            + f" These references stay: {kept}." * bool(kept)
        )
    )
    with showing_errors():
        if not (supplied := _todays_files(page)):
            return
        groups = _group_fields(page, supplied)
        notes = [
            (step, note)
            for step, note in updates.notes(page.id)
            if st.checkbox(
                literal(f"Keep your note “{one_line(note, 100)}” as an instruction of '{design.label(step)}'"),
                key=page.key(f"keep {fingerprint(step, note)}"),
            )
        ]
        update = updates.plan(page.id, supplied, groups, notes)
        _show_forecast(update)
        if st.button("Run the update", type="primary", icon=":material/play_arrow:", disabled=not update.forecast.redo):
            routes.go("run", id=once_per_click(_start, page.id, supplied, groups, notes))


def _start(run_id: str, supplied: list[Attachment], groups: dict[str, str], notes: list[tuple[str, str]]) -> str:
    updates = actions().updates
    return updates.start(updates.plan(run_id, supplied, groups, notes), actions().configuration.defaults().caps)


def _todays_files(page: RunPage) -> list[Attachment]:
    has_folders = any("/" in item.name for item in page.view.design.material)
    is_folder = st.toggle("Choose a whole folder", has_folders, key=page.key("as folder"))
    key = page.key(f"today {is_folder}")
    files = (
        st.file_uploader("Today's material", accept_multiple_files="directory" if is_folder else True, key=key) or []
    )
    chosen = [file.file_id for file in files]
    read_from, supplied = st.session_state.get(f"{key} read", (None, []))
    if read_from != chosen or not actions().attachments.are_stored(supplied):
        paths = (PurePosixPath(file.name).parts for file in files)
        # A folder's own name is no part of its files' names, as with --attach.
        uploads = [
            Upload("/".join(parts[is_folder:] or parts), file.getvalue())
            for parts, file in zip(paths, files, strict=True)
            if not parts[-1].startswith((".", "~$"))
        ]
        with st.spinner("Reading the files"):
            supplied = actions().updates.read(uploads)
        st.session_state[f"{key} read"] = chosen, supplied
    return list(supplied)


def _group_fields(page: RunPage, supplied: list[Attachment]) -> dict[str, str]:
    """Lets the user tie each new file to an item, where the plan runs for each group."""
    design = page.view.design
    if not any(step.for_each == "folders" for step in design.steps):
        return {}
    known, groups = {item.name for item in design.attachments}, {}
    items = {item.name: item.folder for item in design.material}
    folders = sorted({items.get(item.name, item.folder) for item in supplied})
    for item in [item for item in supplied if item.name not in known and "/" not in item.name][:MAX_GROUP_FIELDS]:
        others = [folder for folder in folders if folder != item.name]
        if chosen := st.selectbox(
            literal(f"{item.name} belongs with"),
            others,
            None,
            key=page.key(f"group {item.name}"),
            placeholder="Nothing: it is an item of its own",
        ):
            groups[item.name] = chosen
    return groups


def _show_forecast(update: Update) -> None:
    _show_attachments(update.changes)
    for warning in update.warnings:
        st.warning(literal(warning.text), icon=":material/warning:")
    if not (redone := [f"'{update.design.label(id_)}'" for id_ in update.forecast.redo]):
        st.info(
            "No file that a step gets has changed. If the result depends on today's date, use **More › Run again**."
        )
        return
    items = sum(step_of(id_) != id_ for id_ in update.forecast.kept)
    st.caption(
        literal(
            f"Redoes {one_line(', '.join(redone), 200)}"
            + f", and keeps the work on {count(items, 'item')}" * bool(items)
            + "."
        )
    )
    if any(redo.cause is RedoCause.SETUP for redo in update.forecast.redo.values()):
        st.caption("Unchanged files are read again too, since the model, its tools or its prompts changed.")
    show_estimate(update.forecast.estimate)


def _show_attachments(changes: dict[str, list[str]]) -> None:
    lines = [
        f"{MARKS[kind]} **{kind.capitalize()}:** {literal(one_line(', '.join(names), 600))}"
        for kind, names in changes.items()
        if names
    ]
    if lines:
        st.markdown("  \n".join(lines))


def show_changes(page: RunPage) -> None:
    if (changes := actions().inspection.changes(page.id)) is None:
        return
    if not changes:
        st.caption("Nothing differs from the earlier run's result.")
        return
    with st.expander(f"**What changed:** {_summary(changes)}", expanded=True, icon=":material/difference:"):
        _show_attachments(changes.attachments)
        lines = []
        for one in page_of(changes.rows, page.key("changed rows"), 10):
            kind = "changed" if one.field else "added" if one.before is None else "removed"
            before, after = (literal(one_line(text or "", 200)) for text in (one.before, one.after))
            values = (
                f"{literal(one.field)}: {before or 'none'} → **{after or 'none'}**"
                if one.field
                else f":gray[{before}{after}]"
            )
            lines.append(f":small[{MARKS[kind]} **{literal(one.row)}** · {values}]")
        if lines:
            st.markdown("  \n".join(lines))
        _show_documents(page, changes)
        if changes.text[0] != changes.text[1] and not page.delivery.document:
            _show_diff("The text", *changes.text)
        _show_lapsed_notes(page, changes.earlier)


def _summary(changes: RunChanges) -> str:
    rows = Counter("cell" if one.field else "row" for one in changes.rows)
    numbers = {"attachment": sum(map(len, changes.attachments.values())), **rows, "file": len(changes.files)}
    parts = [count(number, noun) for noun, number in numbers.items() if number]
    return ", ".join([*parts, *["the text"] * (changes.text[0] != changes.text[1])])


def _show_documents(page: RunPage, changes: RunChanges) -> None:
    if changes.files:
        listed = (
            f"{path} ({'changed' if old and new else 'new' if new else 'gone'})"
            for path, (old, new) in changes.files.items()
        )
        st.caption(literal(f"Files: {one_line(', '.join(listed), 400)}"))
    for path in [path for path in page.delivery.asked_for if path in changes.files][:MAX_FILES_COMPARED]:
        before, after = (actions().previews.opened(path, blob).text if blob else None for blob in changes.files[path])
        if before and after and before != after:
            _show_diff(path, before, after)


def _show_diff(title: str, before: str, after: str) -> None:
    st.caption(literal(title))
    with st.container(key=f"run-diff-{fingerprint(title)}"):
        show_text_diff(before, after, is_brief=True)


def _show_lapsed_notes(page: RunPage, earlier: str) -> None:
    still = {note for _, note in actions().updates.notes(page.id)}
    instructions = " ".join(step.instruction for step in page.view.as_written.steps)
    for note in dict.fromkeys(note for _, note in actions().updates.notes(earlier)):
        if note not in still and note.strip() not in instructions:
            st.caption(
                literal(
                    f"Your note “{one_line(note, 200)}” was about the earlier result, and was not used for this one."
                )
            )
