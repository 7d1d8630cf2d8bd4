import pytest

from autoagents_studio.core.design import edits, material
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Agent, Attachment, Step
from autoagents_studio.core.errors import BadInput


def ids(rows):
    return [row.id for row in rows]


def test_a_new_row_gets_a_free_id_and_its_place(design):
    assert ids(edits.add_step(design, {"title": "Draft!"}, after="facts").steps) == [
        "facts",
        "draft-2",
        "draft",
        "final",
    ]
    assert ids(edits.add_agent(design, {"name": "WRITER"}).agents)[-1] == "@writer-2"


def test_no_row_is_added_past_the_limit(design):
    with pytest.raises(BadInput, match="limit is 100"):
        edits.add_agent(design.but(agents=[Agent(id="@a")] * 100), {})
    with pytest.raises(BadInput, match="limit is 1,000"):
        edits.add_step(design.but(steps=[Step(id="s")] * 1000), {})


def test_steps_follow_a_renamed_agent_or_step(design):
    renamed = edits.change(edits.change(design, "@writer", {"name": "Author"}), "facts", {"id": "data"})
    draft = team_file.to_dict(renamed)["steps"][1]
    assert (draft["agents"], draft["needs"]) == (["Author"], ["data"])


def test_a_duplicate_stands_next_to_its_original_under_another_name(design):
    assert edits.duplicate(design, "@data analyst").agents[1] == design.agents[0].but(
        id="@data analyst 2", name="Data Analyst 2"
    )
    assert edits.duplicate(design, "draft").steps[2] == design.steps[1].but(id="draft-copy", title="Draft (copy)")


@pytest.mark.parametrize(("by", "position"), [(-5, 0), (-1, 0), (0, 1), (1, 2), (5, 2)])
def test_a_row_moves_no_further_than_the_ends(design, by, position):
    assert ids(edits.move(design, "draft", by).steps).index("draft") == position


def test_a_deleted_steps_inputs_pass_to_those_that_needed_it(design):
    assert edits.delete(design, "draft").steps[-1].needs == ("facts",)


def test_deleting_an_agent_leaves_empty_the_steps_that_were_foretold(design):
    assert [step.agents for step in edits.delete(design, "@writer").steps] == [
        ("@data analyst",),
        (),
        ("@data analyst",),
    ]


def test_an_attachment_fills_its_named_place_and_leaves_with_its_mentions(design):
    named = edits.change(material.attach(design, [Attachment(name="A.md")]), "facts", {"attachments": ["A.md"]})
    supplied = material.attach(named, [Attachment(name="a.MD", original="blob")])
    assert supplied.attachments == (Attachment(name="A.md", original="blob"),)
    assert material.detach(supplied, "A.md") == design
