"""The Library's tabs: designs, saved teams, runs, batches, saved agents, saved cases and shared items."""

from functools import partial
from typing import Literal

import streamlit as st

from autoagents_studio.core.actions.library.library import ListedDesign
from autoagents_studio.core.actions.results.comparisons import baseline_label
from autoagents_studio.core.actions.results.exports import Format
from autoagents_studio.core.text.strings import count, money, one_line
from autoagents_studio.core.views import Agent, Case, Job

from .. import routes
from ..components.literal_text import ABOUT_EXPORTS, ago, file_stem, literal
from ..components.paging import page_of
from ..session import actions, showing_errors
from .listing import delete_dialog, done, duplicate, export_dialog, menu, rename_dialog, row, searchable_list
from .rows import design_link, listed_link, run_link, status_badge

Labelled = tuple[ListedDesign, str]
ABOUT_RUN_EXPORTS = "The report and the JSON contain every prompt and reply, including text from attachments."
AGENT_TEXT_FIELDS = ("description", "profile", "goal", "constraints", "suggestions")


def designs_tab() -> None:
    if not searchable_list("design", partial(_search_designs, "design"), _design_row):
        st.caption("No design yet. Type a task or open an example on the Home page, or import a team file.")
        routes.offer_start()


def teams_tab() -> None:
    if not searchable_list("team", partial(_search_designs, "team"), _design_row):
        st.caption(
            "No saved team yet. Save one from its Design page, or import one. A saved team takes on new tasks "
            "with no drafting, and `autoagents mcp` offers it to other programs as a tool."
        )


def _search_designs(kind: Literal["design", "team"], words: str, limit: int, offset: int) -> tuple[list[Labelled], int]:
    items, total = actions().library.designs(kind, words, limit, offset)
    labels = actions().library.distinguishing_labels(items)
    return [(item, labels[item.id]) for item in items], total


def _design_row(labelled: Labelled) -> None:
    (item, label), library = labelled, actions().library
    design = library.content(item)
    size = f"{count(len(design.agents), 'agent')} · {count(len(design.steps), 'step')}"
    display_name = f"{item.title}\n{label}".strip()
    consequence = "Its versions and findings go with it. Its runs stay."
    with row(item.id):
        design_link(item, label)
        st.caption(f"{size} · {ago(item.updated)}", width="content")
        if item.kind == "team" and st.button("Run", key=f"run-{item.id}", help="Once, or for each row of a table."):
            routes.go("use", team=item.id)
        if item.kind == "team" and not design.parameters and st.button("Use on a new task", key=f"use-{item.id}"):
            routes.go("home", team=item.id)
        rename = partial(actions().designs.rename, item.id, item.title)
        choices = {
            "Rename": lambda: rename_dialog(item.id, item.title, rename),
            "Duplicate": lambda: duplicate(partial(library.duplicate_design, item.id)),
            **({"Improve": lambda: routes.go("improve", team=item.id)} if design.steps else {}),
            "Export": lambda: export_dialog(item.title, ABOUT_EXPORTS, actions().exports.team_formats(design)),
            "Delete": lambda: delete_dialog(display_name, consequence, partial(library.delete_design, item.id)),
        }
        menu(item.id, choices)


def runs_tab() -> None:
    if not searchable_list("run", _search_runs, _run_row):
        st.caption("No run yet. Open a design, and press Approve and run.")
        routes.offer_start()


def _search_runs(words: str, limit: int, offset: int) -> tuple[list[tuple[Job, str]], int]:
    runs, total = actions().library.runs(words, limit, offset)
    labels = actions().runs.labels(runs)
    return [(run, labels[run.id]) for run in runs], total


def _run_row(labelled: tuple[Job, str]) -> None:
    run, label = labelled
    display_name = f"{run.title}\n{label}".strip()
    library, spent = actions().library, run.spent
    cost = [] if spent.cost is None else [money(spent.cost)]
    facts = [baseline_label(run) or count(spent.calls, "call"), *cost, ago(run.created)]
    consequence = ("It is stopped first. " if run.is_active else "") + "Its result, files and memories go with it."
    with row(run.id):
        run_link(run, label)
        st.caption(literal(" · ".join(facts)), width="content")
        st.markdown(status_badge(run), width=78)
        choices = {
            "Rename": lambda: rename_dialog(run.id, run.title, partial(library.rename_run, run.id)),
            "Duplicate": lambda: duplicate(partial(library.duplicate_run, run.id)),
            "Export": lambda: export_dialog(run.title, ABOUT_RUN_EXPORTS, _formats(run)),
            "Delete": lambda: delete_dialog(display_name, consequence, partial(library.delete_run, run.id)),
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


def batches_tab() -> None:
    searchable_list("batch", actions().batches.listed, _batch_row)


def _batch_row(batch: Job) -> None:
    delete = partial(actions().batches.delete, batch.id)
    with row(batch.id):
        with st.container():
            routes.link("use", literal(batch.title), ":material/table:", batch=batch.id)
        st.caption(f"{count(batch.spent.calls, 'call')} · {ago(batch.created)}", width="content")
        st.markdown(status_badge(batch), width=78)
        menu(batch.id, {"Delete": lambda: delete_dialog(batch.title, "The runs of its rows go with it.", delete)})


def agents_tab() -> None:
    if not searchable_list("agent", actions().library.agents, _agent_row):
        st.caption(
            "No saved agent yet. Save one from the team on a Design page. "
            "The Planner is then offered it for tasks that it fits."
        )


def _agent_row(agent: Agent) -> None:
    library, consequence = actions().library, "Designs that have this agent keep their copy."
    with row(f"agent-{agent.name}"):
        with st.container(gap=None):
            st.markdown(f"**{literal(agent.label)}**")
            st.caption(literal(one_line(agent.description or agent.profile or agent.goal, 120)))
        if st.button("Open", key=f"open {agent.name}"):
            _edit(agent)
        choices = {
            "Rename": lambda: rename_dialog(f"agent {agent.name}", agent.name, partial(_rename, agent)),
            "Duplicate": lambda: duplicate(partial(library.duplicate_agent, agent.name)),
            "Delete": lambda: delete_dialog(agent.label, consequence, partial(library.delete_agent, agent.name)),
        }
        menu(agent.name, choices)


def _rename(agent: Agent, name: str) -> None:
    actions().library.change_agent(agent.name, {"name": name})


@st.dialog("Saved agent", width="medium")
def _edit(agent: Agent) -> None:
    tools = list(dict.fromkeys([*actions().toolset.tools().known(), *agent.tools]))
    key = f"saved agent {agent.name}"
    with st.form(key, border=False):
        fields: dict[str, object] = {"name": st.text_input("Name", agent.name, key=f"{key} name")}
        for name in AGENT_TEXT_FIELDS:
            fields[name] = st.text_area(name.capitalize(), getattr(agent, name), height=68, key=f"{key} {name}")
        fields["tools"] = st.multiselect("Tools", tools, agent.tools)
        model = st.text_input("Own model", agent.model or "", placeholder="The default", key=f"{key} model")
        fields["model"] = model.strip() or None
        if st.form_submit_button("Save", type="primary"):
            # Sending every field would undo what another tab has saved since this one opened the agent.
            saved = agent.model_dump(mode="json")
            changed = {name: value for name, value in fields.items() if value != saved[name]}
            with showing_errors():
                actions().library.change_agent(agent.name, changed)
                done("The agent is saved.")


def cases_tab() -> None:
    saved = actions().saved_cases
    sizes = saved.collections()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Collection", list(sizes), format_func=lambda name: f"{name} ({sizes[name]:,})")
        archive, file = partial(saved.zip, name), f"{file_stem(name)}.zip"
        st.download_button("Download", archive, file, on_click="ignore", icon=":material/download:")
        routes.link("improve", "Improve a team")
    rows = st.container(gap="xsmall")
    for run_id, case in page_of(list(saved.cases(name).items()), f"cases {name}"):
        with rows, row(f"case-{run_id}"):
            listed_link("run", run_id, case.title, _describe_scoring(case))
            delete = partial(delete_dialog, case.title, "Its run stays.", partial(saved.delete, name, run_id))
            menu(f"case-{run_id}", {"Delete": delete})


def _describe_scoring(case: Case) -> str:
    facts = [
        *(f"{name}: {one_line(value, 40)}" for name, value in case.fields.items()),
        one_line("; ".join("|".join(spellings) for spellings in case.expected)),
        "graded against your result" * bool(case.rubric),
        count(len(case.attachments), "attachment") * bool(case.attachments),
    ]
    return " · ".join(filter(None, facts))


def shared_tab() -> None:
    sharing = actions().sharing
    items = [*sharing.with_me("run"), *sharing.with_me("design")]
    if not items:
        st.caption("Nothing is shared with you yet. The owner of a design or a run shares it from its page.")
    for item in page_of(items, "shared"):
        with row(item.id):
            with st.container(key=f"listed-{item.id}"):
                routes.link(item.kind, literal(item.title), id=item.id)
            st.caption(literal(f"{item.kind} by {item.owner}"), width="content")
