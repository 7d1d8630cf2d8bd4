"""What is deleted is gone: from the tables, and from the file."""

import secrets

import pytest
from sqlalchemy import select

from autoagents_studio import BadInput
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.store.sql_tables import blobs
from autoagents_studio.core.views import Upload
from support.endpoint import Say, in_turn
from support.teams import team

SECRET = "The merger is on Tuesday."


@pytest.fixture
def document(tmp_path):
    (file := tmp_path / "secret.txt").write_text(f"{SECRET}\n{secrets.token_hex(500_000)}")
    return file


def on_disk(home):
    return b"".join(file.read_bytes() for file in home.glob("studio.db*"))


def test_a_run_takes_its_document_and_its_files_along(either_database, studio, actions, store, model, document):
    model.draft = in_turn(Say(tool_calls=[("write_file", {"path": "a.md", "content": "Mine."})]), "Done.")
    plan = team({"a": "", "b": "a"}, tools=["write_file"])
    plan["steps"][1]["for_each"] = "parts"
    document.write_text("A line.\n" * 3_000)
    run = studio.run(team=plan, attach=[document])
    studio.ask(run["id"], "Why?")
    assert run["files"] == ["a.md"]
    actions.library.delete_run(run["id"])
    assert store.database.rows(select(blobs.c.hash)) == []


def test_the_file_shrinks_and_holds_no_trace_once_the_last_user_is_deleted(studio, actions, home, document):
    for _ in range(2):  # the first time, the file is rewritten
        first, second = (studio.run(team=team({"a": ""}), attach=[document])["id"] for _ in range(2))
        actions.library.delete_run(second)
        assert (SECRET.encode() in on_disk(home), len(on_disk(home)) > 10**6) == (True, True)
        assert studio.run(from_run=first)["status"] == "done"
        for run in studio.runs():
            actions.library.delete_run(run["id"])
        assert (SECRET.encode() in on_disk(home), len(on_disk(home)) > 10**6) == (False, False)


def test_a_design_takes_its_document_along_but_not_one_that_is_just_being_attached(actions, store):
    def attached(name):
        return actions.designs.with_uploads(actions.headless.checked(team({"a": ""})), [Upload(name, name.encode())])

    id_ = actions.designs.create(attached("old.txt"), "Typed")
    unsaved = attached("new.txt")
    actions.library.delete_design(id_)
    assert [row.hash for row in store.database.rows(select(blobs.c.hash))] == [unsaved.attachments[0].text]


def test_deleting_a_run_spares_a_file_that_a_new_run_has_just_attached(either_database, studio, actions, document):
    plan = team({"a": ""})
    old = studio.run(team=plan, attach=[document])["id"]
    design = actions.designs.with_uploads(actions.headless.checked(plan), [Upload("again.txt", document.read_bytes())])

    actions.library.delete_run(old)
    actions.headless.wait(new := actions.runs.start(design, RunOptions()))

    assert (studio.show(new)["status"], actions.attachments.are_stored(design.attachments)) == ("done", True)


def test_no_run_is_stored_whose_attachment_has_gone(studio, actions, document):
    old = studio.run(team=team({"a": ""}), attach=[document])["id"]
    design = actions.inspection.view(old).as_written
    actions.library.delete_run(old)

    with pytest.raises(BadInput, match=r"'secret\.txt' was deleted in the meantime"):
        actions.runs.start(design, RunOptions())
    assert studio.runs() == []
