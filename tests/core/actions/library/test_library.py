import threading

import pytest
from sqlalchemy import event, func, select

from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Agent, Design
from autoagents_studio.core.documents.attachments import Upload
from autoagents_studio.core.errors import BadInput, NotFound
from autoagents_studio.core.store import sql_tables
from support.endpoint import Say
from support.teams import asked, outputs, team, until

DESIGN = team_file.from_dict(team({"a": "", "b": "a"}))


@pytest.fixture
def library(actions):
    return actions.library


def titles(found):
    return [item.title for item in found[0]]


def approved(actions, design_id):
    run_id = actions.runs.approve(design_id, 1, RunOptions(), reuse=False)
    actions.headless.wait(run_id)
    return run_id


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", ["100% of a_b", "Ein Café-Menü", "Garden guide"]),
        ("  GUIDE garden ", ["Garden guide"]),
        ("CAFÉ", ["Ein Café-Menü"]),
        ("%", ["100% of a_b"]),
        ("_", ["100% of a_b"]),
        ("' OR 1=1 --", []),
    ],
)
def test_search_takes_words_in_any_order_and_as_text(actions, library, words, expected):
    for task in ("Garden guide", "Ein Café-Menü", "100% of a_b"):
        actions.designs.create(Design(task=task), "Typed")
    assert titles(library.designs(words=words)) == expected


def test_what_is_renamed_is_found_by_its_name_and_its_task(actions, library):
    id_ = actions.designs.create(DESIGN, "Typed")
    run_id = approved(actions, id_)
    actions.designs.rename(id_, DESIGN.task, "  Spring\nlaunch ")
    library.rename_run(run_id, "First try")
    assert titles(library.designs(words="launch note")) == ["Spring launch"]
    assert titles(library.runs("first note")) == titles(library.runs(run_id)) == ["First try"]
    with pytest.raises(BadInput, match="name is empty"):
        actions.designs.rename(id_, "Spring launch", " ")


def test_a_copy_is_independent_and_keeps_its_kind(actions, library):
    id_ = library.save_team(DESIGN, "x" * 200)
    copy = library.duplicate_design(id_)
    library.delete_design(id_)
    assert titles(library.designs("team")) == ["x" * 112 + "… (copy)"]
    assert (actions.designs.view(copy).design, library.designs()[1]) == (DESIGN, 0)


def test_a_copy_of_a_run_costs_nothing_and_outlives_the_original(studio, actions, library, endpoint):
    id_ = actions.designs.create(DESIGN, "Typed")
    first, latest = approved(actions, id_), approved(actions, id_)
    original, copy = studio.show(first), library.duplicate_run(first)
    library.delete_run(first)
    report = actions.exports.full_record(copy)
    assert (report["status"], outputs(report), len(endpoint.requests)) == ("done", outputs(original), 4)
    assert actions.runs.earlier_run(id_) == latest


def test_a_copy_of_a_paused_run_goes_on_from_there(studio, library, endpoint):
    copy = library.duplicate_run(studio.run(team=team({"a": "", "b": "a"}), max_calls=1)["id"])
    assert studio.resume(copy, max_calls=5)["status"] == "done"
    assert len(asked(endpoint, step="a")) == 1


def test_a_deleted_design_leaves_its_runs_and_a_deleted_run_leaves_nothing(studio, actions, library):
    id_ = actions.designs.create(DESIGN, "Typed")
    run_id = approved(actions, id_)
    library.delete_design(id_)
    assert studio.show(run_id)["status"] == "done"
    library.delete_run(run_id)
    rows = {
        table.name: studio._store.database.row(select(func.count()).select_from(table))[0]
        for table in sql_tables.metadata.sorted_tables
        if table is not sql_tables.preferences
    }
    assert not any(rows.values()), rows
    kept = studio._store.database.rows(select(sql_tables.preferences.c.name))
    assert all(row.name.startswith("profiles ") for row in kept)  # what was learnt about the model
    with pytest.raises(NotFound):
        library.delete_run(run_id)


def test_deleting_a_run_at_work_closes_its_call(actions, library, endpoint, model):
    model.draft = Say("Never finished.", hold=threading.Event())
    run_id = actions.runs.start(DESIGN, RunOptions())
    until(lambda: endpoint.at_once)
    library.delete_run(run_id)
    until(lambda: endpoint.dropped)
    assert (library.runs(), len(endpoint.requests)) == (([], 0), 1)


def test_nobody_sees_or_changes_what_is_anothers(studio, actions):
    id_, stranger = actions.designs.create(DESIGN, "Typed"), studio.actions("someone else")
    library, rename = stranger.library, stranger.designs.rename
    assert library.designs() == ([], 0)
    for change in (library.delete_design, library.duplicate_design, lambda id_: rename(id_, DESIGN.task, "Mine")):
        with pytest.raises(NotFound):
            change(id_)


def test_a_saved_team_takes_a_new_task_without_the_old_attachments(actions, library):
    design = actions.designs.with_uploads(DESIGN, [Upload("old.txt", b"Old facts.")])
    design = design.but(steps=[step.but(attachments=["old.txt"]) for step in design.steps])
    library.save_team(design, "Writers")
    assert library.team_for_task(library.content(library.designs("team")[0][0]), "New") == DESIGN.but(task="New")
    with pytest.raises(BadInput, match="no team to save"):
        library.save_team(Design(task="Only a task"), "Nobody")


def test_saved_agents_are_copied_renamed_and_searched(library):
    library.save_agent(Agent(id="@a", name="Lawyer", profile="Knows contracts."))
    library.duplicate_agent("lawyer")
    library.duplicate_agent("Lawyer")
    library.change_agent("Lawyer 3", {"name": " Poet ", "profile": "Rhymes."})
    library.change_agent("Lawyer", {"name": "LAWYER"})
    found, total = library.agents("CONTRACTS", limit=1, offset=1)
    assert ([agent.name for agent in found], total) == (["Lawyer 2"], 2)
    assert [agent.name for agent in library.saved_agents()] == ["LAWYER", "Lawyer 2", "Poet"]


@pytest.mark.parametrize(("name", "message"), [("POET", "Another saved agent"), (" ", "name is empty")])
def test_a_refused_rename_loses_neither_agent(library, name, message):
    agents = [Agent(id="@a", name="Lawyer"), Agent(id="@b", name="Poet")]
    for agent in agents:
        library.save_agent(agent)
    with pytest.raises(BadInput, match=message):
        library.change_agent("Lawyer", {"name": name})
    assert library.saved_agents() == agents


def test_a_page_of_runs_takes_the_same_two_queries_however_many_there_are(studio, library):
    database, queries = studio._store.database, []
    studio.run(team=team({"a": ""}))
    one = database.row(select(sql_tables.jobs))._asdict()
    with database.transaction() as connection:
        connection.execute(sql_tables.jobs.insert(), [one | {"id": f"r{n}", "created": n} for n in range(9_999)])
    event.listen(database.engine, "before_cursor_execute", lambda *call: queries.append(call[2:4]))

    page, total = library.runs(limit=3, offset=9_997)

    assert ([run.id for run in page], total, len(queries)) == (["r2", "r1", "r0"], 10_000, 2)
    with database.transaction() as connection:
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {queries[0][0]}", queries[0][1]).all()
    assert [("USING INDEX" in step.detail) for step in plan] == [True], "the page is read in order, with no sorting"
