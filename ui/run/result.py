"""What the run delivered, and what to do with it next."""

import streamlit as st

from autoagents_studio.core.text import count, one_line

from .. import routes
from ..idempotency import once
from ..session import actions, explained
from ..text import literal, prose
from . import files
from .page import RunPage

MOST_WARNINGS = 8
WARNING_WIDTH = 600


def show(page: RunPage) -> None:
    delivery = actions().inspection.delivery(page.id)
    main, side = st.columns([5, 2], gap="medium")
    with main:
        show_warnings(delivery.warnings)
        if delivery.result is None:
            st.info("There is no result: the last step has not finished. Steps shows the work so far.")
        else:
            with st.container(border=True, key="run-result"):
                prose(delivery.result)
        if delivery.files:
            st.subheader(count(len(delivery.files), "file"), anchor=False)
            files.browse(page, delivery.files, page.key("files"))
    if delivery.result is not None:
        with side:
            if not page.is_single_call:
                _feedback(page)
            _comparisons(page)


def show_warnings(warnings: list[str], title: str = "Before you rely on this result") -> None:
    if warnings:
        more = [f"And {len(warnings) - MOST_WARNINGS:,} more."] if warnings[MOST_WARNINGS:] else []
        lines = "".join(f"\n- {literal(one_line(line, WARNING_WIDTH))}" for line in warnings[:MOST_WARNINGS] + more)
        st.warning(f"**{title}**\n{lines}", icon=":material/warning:")
        if more or any(len(line) > WARNING_WIDTH for line in warnings):
            st.caption("The downloads hold every warning in full.")


def _feedback(page: RunPage) -> None:
    with st.form(page.key("feedback")), explained():
        st.markdown("**Want something changed?**")
        text = st.text_area(
            "What should change?",
            key=page.key("revision"),
            placeholder="Make it shorter…",
            label_visibility="collapsed",
        )
        st.caption("Only the last step is redone, in a new run. This one stays.")
        if st.form_submit_button("Revise the result", icon=":material/rate_review:"):
            routes.go("run", id=once(actions().steering.revise_result, page.id, text))


def _comparisons(page: RunPage) -> None:
    comparisons, earlier = actions().comparisons, page.earlier
    with st.container(border=True), explained():
        st.markdown("**Did the team beat one call?**")
        if page.is_single_call:
            routes.link("compare", "Compare with the team's run", a=earlier or page.id, b=page.id if earlier else "")
            return
        st.caption("The same task and attachments go to the same model once. You then judge the two results blind.")
        label = "See the comparison" if comparisons.single_call_of(page.id) else "Compare with a single call"
        if st.button(label, icon=":material/compare:"):
            routes.go("compare", a=page.id, b=once(comparisons.start_single_call, page.id))
    if earlier and actions().inspection.delivery(earlier).result is not None:
        routes.link("compare", "Compare with the earlier run", a=earlier, b=page.id)
