"""The form that takes a task and hands it to the Planner or to a saved team."""

from contextlib import suppress

import streamlit as st

from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.text.strings import one_line
from autoagents_studio.core.views import Design, Upload

from .. import routes
from ..components.click_keys import once_per_click
from ..components.literal_text import literal
from ..components.scripts import component
from ..components.setting_fields import EFFORTS, effort_input
from ..server.app_state import access
from ..session import actions, showing_errors

MAX_TEAMS_OFFERED = 200
KEPT_UPLOADS_KEY = "held attachments"
WARMED_KEY = "warmed up"
FILE_TYPES = (
    "PDF, Word, Excel, PowerPoint, OpenDocument, mail, EPUB, notebooks, zip, pictures, CSV, HTML and text files."
)
EXAMPLE_TASK = "For example: compare the three attached offers, and recommend one in a one-page memo."


def task_form() -> None:
    # Widget keys include this count, so the fields clear once a task becomes a design, but not after an error.
    sent = st.session_state.setdefault("tasks sent", 0)
    with st.container(border=True):
        task = st.text_area(
            "What should the team deliver?",
            key=f"task #{sent}",
            height=130,
            placeholder=EXAMPLE_TASK,
            persist_state="session",
        )
        _warm_up_at_first_key()
        uploads = _attachments(sent)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            effort_place = st.container(width="content")
            team = _saved_team(sent)
            settings = team.settings if team else actions().configuration.defaults().settings
            with effort_place:
                effort = effort_input(settings.effort, f"effort {settings.effort} {sent}", across_pages=True)
            may_ask = not team and _may_ask()
        st.caption(f"{effort.capitalize()} effort. {EFFORTS[effort]}")
        with st.container(horizontal=True, vertical_alignment="center"):
            go = st.button("Use this team" if team else "Draft a team", type="primary", icon=":material/groups:")
            blank = st.button("Start from a blank design", key="send blank", type="tertiary")

        if go or blank:
            design = actions().library.team_for_task(team, task) if team and go else Design(task=task)
            design = design.but(settings=settings.overridden({"effort": effort}))
            with showing_errors():
                if go:
                    actions().designs.check_task(task)
                with st.spinner("Reading the attachments" if uploads else "Starting"):
                    design = actions().designs.with_uploads(design, uploads)
                if go and not team:
                    id_ = actions().control.progress(once_per_click(_draft, design, may_ask)).job.design_id
                else:
                    id_ = actions().designs.create(design, "Took a saved team" if go else "Started from a blank design")
                st.session_state["tasks sent"] += 1
                routes.go("design", id=id_)


def sandbox_notice() -> None:
    if not (advice := actions().toolset.missing_sandbox()):
        return
    meaning = (
        "Agents cannot run Python here, so they cannot compute on tables, draw charts, or make Word files and decks."
        if access().signs_in
        else "Each piece of Python that an agent writes waits for your approval, and then runs with your rights."
    )
    with st.expander("There is no sandbox for agents' code", icon=":material/warning:"):
        st.markdown(f"{meaning} Office files are not previewed as pages.\n\n{advice}")


def _warm_up_at_first_key() -> None:
    def warm_up() -> None:
        st.session_state[WARMED_KEY] = True
        with suppress(BadInput):  # `model_choice` shows the error
            actions().reviews.warm_up()

    with st.container(key="unseen-first-key"), suppress(BadInput):
        if WARMED_KEY not in st.session_state and actions().configuration.endpoint().is_built_in:
            component("home/first_key.js")(key="first key", on_typed_change=warm_up)


def _attachments(sent: int) -> list[Upload]:
    """The uploader drops its files when the user leaves the page, so the session keeps a copy."""
    key = f"attachments {sent}"
    earlier, latest = st.session_state.get(KEPT_UPLOADS_KEY, {}).get(sent, ([], []))
    if key not in st.session_state:
        earlier = [*earlier, *latest]
    files = st.file_uploader("Attachments", accept_multiple_files=True, key=key, help=FILE_TYPES)
    latest = [Upload(file.name, file.getvalue()) for file in files]
    earlier = [upload for upload in earlier if upload.name not in {file.name for file in files}]
    st.session_state[KEPT_UPLOADS_KEY] = {sent: (earlier, latest)}
    if earlier:
        with st.container(horizontal=True, vertical_alignment="center"):
            names = one_line(", ".join(upload.name for upload in earlier), 200)
            st.caption(f":material/attach_file: Still attached: {literal(names)}", width="content")
            st.button("Remove", icon=":material/delete:", type="tertiary", on_click=earlier.clear)
    return [*earlier, *latest]


def _saved_team(sent: int) -> Design | None:
    """The saved team that is chosen, if any. A link from the Library preselects one through the URL."""
    library = actions().library
    teams = {row.id: row for row in library.designs("team", limit=MAX_TEAMS_OFFERED)[0]}
    if named := st.query_params.get("team", ""):
        with suppress(BadInput):
            teams[named] = library.listed(named)
    if not teams:
        return None
    options, names = ["", *teams], library.labels(list(teams.values()))
    chosen = st.selectbox(
        "Team",
        options,
        index=options.index(named) if named in teams else 0,
        format_func=lambda id_: names.get(id_, "A new one, by the Planner"),
        key=f"team {sent} {named}",
        width=260,
        persist_state="session",
    )
    team = library.content(teams[chosen]) if chosen else None
    if team and team.references:
        st.caption(
            literal(f"It keeps its references: {one_line(', '.join(item.name for item in team.references), 120)}")
        )
    if team and team.parameters:
        routes.link("use", "Fill in its form instead", team=chosen)
    return team


def _may_ask() -> bool:
    """The toggle for clarifying questions. Off by default for the built-in model, which is too slow and weak."""
    default = True
    with suppress(BadInput):  # `model_choice` shows the error
        default = not actions().configuration.endpoint().is_built_in
    hint = "Where the task is unclear, it asks up to three questions before it drafts. You can skip them."
    return st.toggle("The Planner may ask first", default, key=f"may ask {default}", help=hint, persist_state="session")


def _draft(design: Design, may_ask: bool) -> str:
    """Returns the job's id."""
    try:
        actions().configuration.endpoint()
    except BadInput:
        raise BadInput("No model is ready to draft with. The note below says what to set. Your task is kept.") from None
    return actions().reviews.draft(actions().designs.create(design, "Typed the task"), may_ask=may_ask)
