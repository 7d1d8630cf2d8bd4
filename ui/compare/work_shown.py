"""Shows what a voter reads: the task, its attachments, and each result with its files."""

import streamlit as st

from autoagents_studio.core.reports.delivery import Delivery
from autoagents_studio.core.reports.run_view import RunView
from autoagents_studio.core.text.strings import count

from ..components.literal_text import prose
from ..run import file_views
from ..run.run_page import RunPage
from ..session import actions

TASK_PREVIEW_WIDTH = 240


def show_result(view: RunView, delivery: Delivery) -> None:
    prose(*actions().previews.result(delivery))
    if delivery.files:
        st.markdown(f"**{count(len(delivery.files), 'file')}**")
        file_views.browse(RunPage(view), delivery.files, f"compared files {view.job.id}", delivery.figures_to_check)


def show_task(view: RunView) -> None:
    """Show the full task in an expander, if it has attachments or is too long for its preview."""
    task, attachments = view.design.task, {item.name: item.original for item in view.design.attachments}
    if not attachments and len(task) <= TASK_PREVIEW_WIDTH:
        return
    label = f"The task and {count(len(attachments), 'attachment')}" if attachments else "The whole task"
    if (box := st.expander(label, key="compared task", on_change="rerun")).open:
        with box:
            st.text(task)
            if attachments:
                file_views.browse(RunPage(view), attachments, f"compared attachments {view.job.id}")
