import pytest

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.actions.designs.gestures import AddStep, Delete, Link, Move, Paste, SetText
from autoagents_studio.core.design import edits, rules
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.errors import BadInput
from autoagents_studio.ui import session
from support.editors import Tab
from support.model import finding, objecting
from support.teams import team

CHAIN = team_file.from_dict(team({"a": "", "b": "a", "c": "b"}))
LOOP = edits.change(edits.change(CHAIN, "a", {"fields": {"offers": "list"}}), "b", {"for_each": "a.offers"})
COLUMNS = ("title", "instruction", "agents", "needs")


def wiring(design):
    return [(step.id, " ".join(step.needs)) for step in design.steps]


@pytest.fixture
def tabs(studio, actions, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)
    id_ = actions.designs.create(CHAIN, "Created")
    return Tab(actions, id_), Tab(actions, id_)


def test_a_step_goes_on_an_edge_and_a_list_that_is_read_there_stays_an_input():
    insert = AddStep(text="Sort", after="a", before="b")
    assert wiring(insert.edit(CHAIN)) == [("a", ""), ("sort", "a"), ("b", "sort"), ("c", "b")]
    assert (wiring(insert.edit(LOOP))[2], rules.errors(insert.edit(LOOP))) == (("b", "a sort"), [])


def test_the_step_that_the_last_one_is_connected_to_gives_the_result():
    forked = AddStep(text="End", after="a").edit(CHAIN)
    assert (forked.result_step.id, Link(target="end", field="needs", value="c").edit(forked).result_step.id) == (
        "c",
        "end",
    )


@pytest.mark.parametrize("source", ["a", "c", "gone"])
def test_no_edge_makes_a_cycle_or_comes_from_nowhere(source):
    with pytest.raises(BadInput, match=r"cannot be its input|no longer in the design"):
        Link(target="a", field="needs", value=source).edit(CHAIN)


def test_a_row_takes_the_place_that_it_is_dropped_on():
    assert [[step.id for step in Move(target=row, to=to).edit(CHAIN).steps] for row, to in ("ac", "ca")] == [
        list("bca"),
        list("cab"),
    ]


def test_the_advice_for_a_deleted_list_can_be_followed():
    design = Delete(target="a").edit(LOOP)
    (error,) = rules.errors(design)
    assert error.message.endswith("there is no step 'a'. Change its 'for_each' (Runs).")
    assert "" in editing.reference_options(design, design.steps[0], "for_each")
    assert rules.errors(edits.change(design, "b", {"for_each": ""})) == []


def test_pasted_rows_fill_the_table_and_name_their_inputs_by_title():
    text = 'Cost, net\t"Add it up.\nTwice."\twriter\ta\r\n\t\t\t\r\nSend\tSend it.\tWriter\tCOST, NET, #1\r\n'
    design = Paste(table="plan", target="c", columns=COLUMNS, text=text).edit(CHAIN)
    assert [(step.label, step.instruction, step.needs) for step in design.steps[2:]] == [
        ("Cost, net", "Add it up.\nTwice.", ("a",)),
        ("Send", "Send it.", ("c", "a")),
    ]
    assert rules.errors(design) == []


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("One\n\nThree\n\n", ["One", "", "Three"]),
        ("Criteria\nScore\nRank", ["Criteria", "Score", "Rank"]),
        ('"Best" buy\n"Two\nTitle', ['"Best" buy', '"Two', "Title"]),
        ("Title\nOne", ["One", "", ""]),
    ],
)
def test_a_pasted_column_stays_in_step_with_its_rows(text, titles):
    assert [
        step.title for step in Paste(table="plan", target="a", columns=COLUMNS, text=text).edit(CHAIN).steps
    ] == titles


def test_a_new_author_keeps_the_steps_reviewers():
    design = edits.add_agent(edits.add_agent(CHAIN, {"name": "Ed"}), {"name": "Al"})
    design = Link(target="a", field="agents", value="@ed").edit(design)
    assert Link(target="a", field="agents", value="@al", how="replace").edit(design).steps[0].agents == ("@al", "@ed")


def test_undo_reopens_a_finding_before_it_takes_an_edit_back(tabs, model):
    tab, model.plan_review = tabs[0], objecting(finding("unclear", "b", "Too vague."))
    tab.perform(SetText(target="a", field="title", text="Begin", was=""))
    tab.work("review")
    tab.on_gesture("decide", {"finding": tab.findings[0].id, "state": "overridden"})
    tab.on_gesture("undo", {})
    assert (tab.findings[0].state, tab.stored.steps[0].title) == ("open", "Begin")
    tab.on_gesture("undo", {})
    assert tab.stored == CHAIN


def test_a_pasted_header_says_where_each_column_goes():
    text = "Goal\tNAME\tTools\tConstraints\nCheck.\tEd\tRead_File; run_python\tBe kind.\n"
    agent = Paste(table="team", target="", columns=("name",), text=text).edit(CHAIN).agents[1]
    assert (agent.name, agent.goal, agent.tools, agent.constraints) == (
        "Ed",
        "Check.",
        ("read_file", "run_python"),
        "Be kind.",
    )


def test_text_that_is_refused_stays_with_its_reason_whatever_follows(tabs):
    tab, _ = tabs
    tab.perform(Paste(table="plan", target="a", columns=("title",), text="One\tTwo"))
    tab.perform(SetText(target="gone", field="title", text="Mine", was=""))
    tab.perform(SetText(target="a", field="title", text="Begin", was=""))
    assert [(one.text, one.reason[:25]) for one in tab.refused.values()] == [
        ("One\tTwo", "The table has no place fo"),
        ("Mine", "That agent or step is no "),
    ]
    assert tab.stored == edits.change(CHAIN, "a", {"title": "Begin"})


def test_text_typed_over_an_older_value_clashes_even_if_the_page_has_been_redrawn(tabs):
    mine, theirs = tabs
    theirs.perform(SetText(target="b", field="instruction", text="Theirs", was="Do b."))
    mine.load()
    mine.perform(SetText(target="b", field="instruction", text="Mine", was="Do b."))
    assert mine.stored.steps[1].instruction == "Theirs"
    mine.resolve(mine.conflicts[0], keep=True)
    assert mine.stored.steps[1].instruction == "Mine"


def test_different_checks_of_one_step_merge_and_the_same_one_clashes(tabs):
    mine, theirs = tabs
    theirs.edit(editing.change([("a", {"checks.max_words": "200"})]))
    assert mine.edit(editing.change([("a", {"checks.contains": "Price"})]))
    assert mine.stored.steps[0].checks.chosen() == {"contains": ["Price"], "max_words": 200}
    assert not theirs.edit(editing.change([("a", {"checks.contains": "Date"})]))


def test_redo_retraces_each_undo_until_something_else_is_changed(tabs):
    tab, titles = tabs[0], []
    for was, text in (("", "One"), ("One", "Two")):
        tab.perform(SetText(target="a", field="title", text=text, was=was))
    for kind in ("undo", "undo", "redo", "redo", "redo", "undo"):
        tab.on_gesture(kind, {})
        titles.append(tab.stored.steps[0].title)
    assert (titles, tab.can_redo) == (["One", "", "One", "Two", "Two", "One"], True)
    tab.delete("c")
    assert not tab.can_redo
