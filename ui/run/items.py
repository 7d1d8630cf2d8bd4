"""A step that runs for each item: how they all stand, and the way into one."""

from collections.abc import Callable

import streamlit as st

from autoagents_studio.core.actions.notices import VERDICTS
from autoagents_studio.core.actions.run_view import StepState
from autoagents_studio.core.text import count, one_line
from autoagents_studio.core.views import step_of

from ..diagram import Badge
from ..paging import page_of
from ..session import actions
from ..text import literal
from .badges import as_markdown
from .data import show_data
from .page import RunPage, acting

Open = Callable[[str], None]
NEED_ATTENTION = ("failed", "waiting", "running")


def show_picker(page: RunPage, open_: Open) -> None:
    step_id, key = step_of(page.selected), page.key(f"item picker {page.selected}")
    items = page.view.items[step_id]
    names = {step_id: f"All {count(len(items), 'item')}"}
    names |= {id_: f"{number}. {one_line(state.item, 70)}" for number, (id_, state) in enumerate(items.items(), 1)}
    st.session_state[key] = page.selected
    st.selectbox(
        "Item",
        list(names),
        format_func=names.__getitem__,
        key=key,
        label_visibility="collapsed",
        on_change=lambda: open_(st.session_state[key]),
    )


def show_all(page: RunPage, badge: Badge, open_: Open) -> None:
    state, items = page.view.steps[page.selected], page.view.items[page.selected]
    st.markdown(as_markdown(badge))
    st.caption(literal(one_line(state.step.instruction, 400)))
    if failed := [id_ for id_, item in items.items() if item.status == "failed"]:
        st.error(literal(state.error or items[failed[0]].error), icon=":material/error:")
        if page.can_resume and st.button(
            f"Go on without {count(len(failed), 'failed item')}", key=page.key(f"leave out {page.selected}")
        ):
            with acting():
                actions().steering.leave_out(page.id, failed)
                page.resume()
    shown = page_of(
        sorted(items.values(), key=lambda item: item.status not in NEED_ATTENTION),
        page.key(f"items {page.selected}"),
        10,
    )
    results = actions().inspection.results(page.id, [item.step.id for item in shown])
    with st.container(gap=None):
        for item in shown:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(
                    literal(one_line(item.item, 36)),
                    key=page.key(item.step.id),
                    type="tertiary",
                    on_click=open_,
                    args=(item.step.id,),
                )
                output = results[item.step.id].output if item.step.id in results else item.error
                st.caption(literal(" · ".join(filter(None, [_standing(item), one_line(output, 60)]))))
    for result in actions().inspection.results(page.id, [page.selected]).values():
        show_data(result.data, [item.item for item in items.values()])


def _standing(item: StepState) -> str:
    words = VERDICTS[item.verdict] if item.verdict not in ("", "unchecked") else item.status
    return f"kept, {words}" if item.reused else words
