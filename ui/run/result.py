"""What the run delivered, how far to trust it, and what to do with it next."""

import streamlit as st

from autoagents_studio.core.text import count

from .. import routes
from ..compare import baselines
from ..idempotency import once
from ..session import actions, explained
from ..text import prose
from . import asking, downloads, files, trust
from .data import show_data
from .page import RunPage


def show(page: RunPage) -> None:
    delivery = page.delivery
    main, side = st.columns([5, 2], gap="medium")
    with main:
        if delivery.result is None:
            trust.show_warnings(delivery.other_warnings)
            st.info("There is no result: the last step has not finished. Steps shows the work so far.")
        else:
            trust.show_panel(page.view, delivery)
            with st.container(border=True, key="run-result"):
                prose(*actions().previews.result(delivery))
            show_data(
                delivery.data, [item.item for item in page.view.items.get(page.view.design.result_step.id, {}).values()]
            )
        if delivery.files:
            st.subheader(count(len(delivery.files), "file"), anchor=False)
            files.browse(page, delivery.files, page.key("files"), delivery.figures_to_check)
    if delivery.result is not None:
        with side:
            downloads.show_documents(page, delivery.result)
            if not page.is_baseline:
                _feedback(page)
            asking.show(page)
            _comparisons(page)


def _feedback(page: RunPage) -> None:
    with st.form(page.key("feedback")), explained():
        st.markdown("**Want something changed?**")
        text = st.text_area(
            "What should change?",
            key=page.key("revision"),
            placeholder="Make it shorter…",
            label_visibility="collapsed",
        )
        st.caption("A new run redoes the steps that this touches, and keeps their files.")
        if st.form_submit_button("Revise the result", icon=":material/rate_review:"):
            routes.go("run", id=once(actions().steering.revise_result, page.id, text))


def _comparisons(page: RunPage) -> None:
    earlier = page.earlier
    with st.container(border=True), explained():
        st.markdown("**Was the team worth it?**")
        if page.is_baseline:
            routes.link("compare", "Compare with the team's run", a=earlier or page.id, b=page.id if earlier else "")
            return
        baselines.offer(page.id)
    if earlier and actions().inspection.delivery(earlier).result is not None:
        routes.link("compare", "Compare with the earlier run", a=earlier, b=page.id)
