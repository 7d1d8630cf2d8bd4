"""The teams that an experiment drafted and did not run, side by side."""

import streamlit as st

from autoagents_studio.core.actions.eval_results import Results
from autoagents_studio.core.text import count

from .. import routes
from ..diagram import diagram
from ..session import actions
from ..text import literal


def show(results: Results) -> None:
    for row in results.rows:
        if row.status == "failed" and row.note != results.job.error:
            st.error(literal(f"{results.row_titles[row.method]}: {row.note}"), icon=":material/error:")
    if not (teams := actions().evaluations.drafted(results.job.id)):
        st.caption("Each team appears here once it is drafted.")
        return
    for column, team in zip(st.columns(2, border=len(teams) > 1), teams, strict=False):
        design = team.design
        with column:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader(team.title, anchor=False)
                routes.link("design", "Open the design", id=team.design_id)
            st.caption(f"{count(len(design.agents), 'agent')} · {count(len(design.steps), 'step')}")
            for agent in design.agents:
                st.markdown(f"**{literal(agent.label)}**  \n{literal(agent.goal or agent.profile)}")
            diagram(design, {})
