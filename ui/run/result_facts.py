"""Widgets shared by results and step outputs: the trust panel, checks, warnings and structured fields."""

from collections.abc import Iterable

import streamlit as st

from autoagents_studio.core.reports.delivery import Delivery
from autoagents_studio.core.reports.run_view import RunView
from autoagents_studio.core.reports.trust import TrustPoint, requirement_points, trust_line, trust_points
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Json, Result, format_field_value
from autoagents_studio.core.warnings import StudioWarning, texts

from ..components.literal_text import literal
from ..components.paging import page_of

MAX_WARNINGS = 8
WARNING_WIDTH = 600
ICONS = {
    "good": ":green[:material/check_circle:]",
    "warning": ":orange[:material/warning:]",
    "plain": ":gray[:material/info:]",
}


def show_trust_panel(view: RunView, delivery: Delivery) -> None:
    line = trust_line(view, delivery)
    with st.container(gap="xsmall", key="run-trust"):
        with st.expander(f"{ICONS[line.tone]} **How far to trust it:** {literal(line.text)}"):
            _show_points(trust_points(view, delivery))
            _show_requirements(view, delivery)
        show_warnings(delivery.other_warnings)


def _show_requirements(view: RunView, delivery: Delivery) -> None:
    """Lists what the result was held to. Those of earlier steps and of items are folded away."""
    points = {
        id_: list(requirement_points(checks, delivery.criteria_by_step[id_]))
        for id_, checks in delivery.checks_by_step.items()
    }
    if last := points.pop(view.design.result_step.id, []):
        st.markdown(":small[**What was asked for**]")
        _show_points(last)
    if earlier := [(state, found) for id_, found in points.items() if found and (state := view.find(id_))]:
        with st.expander("What each step was held to", type="compact"):
            for state, found in page_of(earlier, f"requirements {view.job.id}", 10):
                st.caption(literal(state.step.label))
                _show_points(found)


def show_requirements(result: Result) -> None:
    _show_points(requirement_points(result.checks, result.criteria))


def show_warnings(raised: Iterable[StudioWarning], title: str = "Before you rely on this result") -> None:
    if warnings := texts(raised):
        more = [f"And {len(warnings) - MAX_WARNINGS:,} more."] if warnings[MAX_WARNINGS:] else []
        lines = "".join(f"\n- {literal(one_line(line, WARNING_WIDTH))}" for line in warnings[:MAX_WARNINGS] + more)
        st.warning(f"**{title}**\n{lines}", icon=":material/warning:")
        if more or any(len(line) > WARNING_WIDTH for line in warnings):
            with st.expander("Every warning in full"):
                st.text("\n\n".join(warnings))


def _show_points(points: Iterable[TrustPoint]) -> None:
    if lines := [f":small[{ICONS[point.tone]} {literal(one_line(point.text, WARNING_WIDTH))}]" for point in points]:
        st.markdown("  \n".join(lines))


def show_values(data: Json) -> None:
    st.dataframe([{"Field": name, "Value": format_field_value(value)} for name, value in data.items()], hide_index=True)
