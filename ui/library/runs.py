"""The Library's tab of runs."""

from functools import partial

import streamlit as st

from autoagents_studio.core.actions.comparisons import baseline_in_words
from autoagents_studio.core.actions.exports import Format
from autoagents_studio.core.text import count, money
from autoagents_studio.core.views import Job

from .. import routes
from ..session import actions
from ..text import ago, literal
from .dialogs import delete_dialog, duplicate, export_dialog, rename_dialog
from .listing import menu, row, searchable_list
from .rows import run_link, status_badge

ABOUT_EXPORTS = "The report and the JSON hold every prompt and reply, and so what was read from the attachments."


def runs_tab() -> None:
    if not searchable_list("run", _labelled, _run):
        st.caption("No run yet. Open a design, and press Approve and run.")
        routes.offer_start()


def _labelled(words: str, limit: int, offset: int) -> tuple[list[tuple[Job, str]], int]:
    runs, total = actions().library.runs(words, limit, offset)
    labels = actions().runs.labels(runs)
    return [(run, labels[run.id]) for run in runs], total


def _run(labelled: tuple[Job, str]) -> None:
    run, label = labelled
    named = f"{run.title}\n{label}".strip()
    library, spent = actions().library, run.spent
    cost = [] if spent.cost is None else [money(spent.cost)]
    facts = [baseline_in_words(run) or count(spent.calls, "call"), *cost, ago(run.created)]
    consequence = ("It is stopped first. " if run.is_active else "") + "Its result, files and memories go with it."
    with row(run.id):
        run_link(run, label)
        st.caption(literal(" · ".join(facts)), width="content")
        st.markdown(status_badge(run), width=78)
        choices = {
            "Rename": lambda: rename_dialog(run.id, run.title, partial(library.rename_run, run.id)),
            "Duplicate": lambda: duplicate(partial(library.duplicate_run, run.id)),
            "Export": lambda: export_dialog(run.title, ABOUT_EXPORTS, _formats(run)),
            "Delete": lambda: delete_dialog(named, consequence, partial(library.delete_run, run.id)),
        }
        menu(run.id, choices)


def _formats(run: Job) -> dict[str, Format]:
    exports = actions().exports
    result: dict[str, Format] = {"Result (Markdown)": (".md", partial(exports.markdown, run.id))}
    return (result if run.status == "done" else {}) | {
        "Files (zip)": (".zip", partial(exports.zip, run.id)),
        "Report (HTML)": (".html", partial(exports.html, run.id)),
        "Whole run (JSON)": (".json", partial(exports.json, run.id)),
    }
