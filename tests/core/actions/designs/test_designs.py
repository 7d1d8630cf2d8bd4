import pytest

from autoagents_studio.core.design import edits, material
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import MAX_TASK_CHARACTERS, Design
from autoagents_studio.core.documents.attachments import Upload
from autoagents_studio.core.errors import BadInput, Conflict, NotFound
from support.teams import team


@pytest.fixture
def designs(actions):
    return actions.designs


@pytest.fixture
def id_(designs):
    return designs.create(team_file.from_dict(team({"a": "", "b": "a"})), "Created")


def setting(target, **fields):
    return lambda design: edits.change(design, target, fields)


def titles(designs, id_):
    return [step.title for step in designs.view(id_).design.steps]


def test_each_edit_is_a_version_that_says_who_changed_what(designs, id_):
    assert designs.edit(id_, 1, setting("a", title="Facts")) == 2
    assert designs.edit(id_, 2, setting("a", title="Facts")) == 2
    assert [(stamp.author, stamp.note) for stamp in designs.history(id_)] == [
        ("You", "Changed the step 'Facts': title"),
        ("You", "Created"),
    ]
    assert [(change.before, change.after) for change in designs.changes(id_, 2, 1)] == [("Facts", "")]


def test_a_half_finished_edit_is_kept_and_blocks_the_run(designs, id_):
    designs.edit(id_, 1, setting("b", instruction=""))
    view = designs.view(id_)
    assert [problem.target for problem in view.problems if problem.blocks] == ["b"]
    assert not view.can_run


def test_an_edit_past_a_limit_changes_nothing(designs, id_):
    with pytest.raises(BadInput, match="limit is 100,000"):
        designs.edit(id_, 1, lambda design: design.but(task="x" * (MAX_TASK_CHARACTERS + 1)))
    assert designs.view(id_).version.number == 1


def test_undo_goes_back_one_version_at_a_time_and_restore_takes_it_back(designs, id_):
    seen = designs.edit(id_, designs.edit(id_, 1, setting("a", title="A")), setting("b", title="B"))
    seen = designs.undo(id_, seen)
    assert titles(designs, id_) == ["A", ""]
    seen = designs.undo(id_, seen)
    assert titles(designs, id_) == ["", ""]
    with pytest.raises(BadInput, match="nothing to undo"):
        designs.undo(id_, seen)
    seen = designs.restore(id_, seen, 3)
    assert titles(designs, id_) == ["A", "B"]
    with pytest.raises(BadInput, match="no version 99"):
        designs.restore(id_, seen, 99)


def test_two_tabs_that_edit_different_fields_both_keep_their_edit(designs, id_):
    designs.edit(id_, 1, setting("a", title="One"))
    designs.edit(id_, 1, setting("b", title="Two"))
    assert titles(designs, id_) == ["One", "Two"]


@pytest.mark.parametrize("theirs", [setting("a", title="Theirs"), lambda design: edits.delete(design, "a")])
def test_a_clash_changes_nothing_until_the_person_overwrites(designs, id_, theirs):
    designs.edit(id_, 1, theirs)
    with pytest.raises(Conflict, match="changed elsewhere") as clash:
        designs.edit(id_, 1, setting("a", title="Mine"))
    assert designs.view(id_).version.number == 2
    designs.edit(id_, 1, setting("a", title="Mine"), overwrite=clash.value.changes)
    assert titles(designs, id_) == ["Mine", ""]


def test_a_stale_tab_can_neither_undo_nor_restore(designs, id_):
    designs.edit(id_, designs.edit(id_, 1, setting("a", title="A")), setting("b", title="B"))
    with pytest.raises(Conflict, match="before you undo"):
        designs.undo(id_, 2)
    with pytest.raises(Conflict, match="before you restore"):
        designs.restore(id_, 2, 1)
    assert titles(designs, id_) == ["A", "B"]


def test_two_tabs_that_add_a_row_of_one_name_do_not_overwrite_each_other(designs, id_):
    designs.edit(id_, 1, lambda design: edits.continue_plan(design, {"title": "Check", "instruction": "Theirs"}))
    with pytest.raises(Conflict):
        designs.edit(id_, 1, lambda design: edits.continue_plan(design, {"title": "Check", "instruction": "Mine"}))


def test_a_step_added_at_the_end_takes_every_unused_output():
    design = team_file.from_dict(team({"a": "", "b": "a", "c": ""}))
    assert edits.continue_plan(design, {"title": "End"}).steps[-1].needs == ("b", "c")


def test_the_diff_says_when_detaching_gives_a_step_all_attachments(designs, id_):
    uploads = [Upload("one.txt", b"First."), Upload("two.txt", b"Second.")]
    designs.edit(id_, 1, lambda design: setting("a", attachments=["one.txt"])(designs.with_uploads(design, uploads)))
    assert designs.attachment_text(id_, "two.txt") == "Second."
    assert [step.id for step in material.steps_naming_only(designs.view(id_).design, "one.txt")] == ["a"]
    designs.edit(id_, 2, lambda design: material.detach(design, "one.txt"))
    assert (designs.changes(id_, 2, 3)[-1].before, designs.changes(id_, 2, 3)[-1].after) == (
        "one.txt",
        "all attachments",
    )


def test_another_users_design_is_not_found(studio, id_):
    with pytest.raises(NotFound):
        studio.actions("someone else").designs.edit(id_, 1, setting("a", title="Mine"))


def test_a_long_title_ends_on_a_whole_word_and_follows_the_task(actions):
    task = "Should we enter Germany or Poland first with our e-bike leasing product?"
    id_ = actions.designs.create(Design(task=task), "Created")
    assert actions.designs.view(id_).row.title == "Should we enter Germany or Poland first with our e-bike leasing…"
    actions.designs.edit(id_, 1, lambda design: design.but(task="Enter Poland."))
    assert actions.designs.view(id_).row.title == "Enter Poland."
