"""Findings do what they say."""

import json
import threading

import pytest

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.actions.designs.gestures import AddStep, Delete, Move
from autoagents_studio.core.design.files.importing import load
from support.editors import importing
from support.endpoint import Say, in_turn
from support.model import finding, objecting
from support.teams import asked, until

AUDIENCE = finding("incomplete", "Writer", "The goal names no audience.", "Say that it is for nurses.")
SEARCH = finding("incomplete", "Writer", "It cannot look up the prices.", "Give it web search.")
LENGTH = finding("unclear", "text", "It sets no length.", "Ask for 200 words.")
LAWYER = finding("missing_role", "all", "Nobody checks the claims.", role="Legal Reviewer")


@pytest.fixture
def review(tab, model):
    """Gives the findings that then wait for the person."""

    def review(*found):
        model.team_review = objecting(*(one for one in found if one["kind"] not in ("unclear", "gap")))
        model.plan_review = objecting(*(one for one in found if one["kind"] in ("unclear", "gap")))
        tab.work("review")
        model.team_review = model.plan_review = None
        return tab.pending

    return review


@pytest.fixture
def apply(tab, model, actions):
    def apply(**reply):
        actions.findings.accept_all(tab.id, tab.pending)
        model.revision = reply
        tab.work("apply_accepted")

    return apply


def write(tab, target, **fields):
    assert tab.edit(editing.change([(target, fields)]))


def states(tab):
    tab.load()
    return [found.state for found in tab.findings]


def shown(changes):
    return [(change.target, change.field) for change in changes]


def test_each_applied_finding_shows_its_own_changes_and_one_without_any_is_not_applied(tab, review, apply):
    review(AUDIENCE, LENGTH, finding("unclear", "angles", "How many?"))
    apply(agents=[{"name": "Writer", "goal": "Reach nurses."}], steps=[{"id": "text", "instruction": "200 words."}])
    assert [(found.state, shown(found.changes)) for found in tab.findings] == [
        ("applied", [("@writer", "goal")]),
        ("applied", [("text", "instruction")]),
        ("unapplied", []),
    ]
    assert [found.problem for found in tab.pending] == ["How many?"]


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_finding_on_the_whole_design_replaces_edits_only_by_choice(tab, review, apply, actions, is_kept):
    write(tab, "text", instruction="Mine.")
    review(finding("gap", "all", "Nothing covers the price."))
    apply(steps=[{"id": "text", "instruction": "Cover the price."}])
    assert (states(tab), tab.stored.result_step.instruction) == (["unapplied"], "Mine.")
    assert (tab.proposal.replaces_edits, tab.proposal.changes[0].before) == (True, "Mine.")
    assert len(tab.reviewed) == 1

    (actions.proposals.keep if is_kept else actions.proposals.discard)(tab.proposal)
    assert states(tab) == ["applied" if is_kept else "unapplied"]
    assert [change.after for change in tab.findings[0].changes] == ["Cover the price."] * is_kept
    assert (tab.stored.result_step.instruction == "Mine.", tab.proposal) == (not is_kept, None)


@pytest.mark.parametrize(
    "edit",
    [
        editing.change([("text", {"needs": ["angles", "facts"]})]),
        Move(target="facts", to="angles").edit,
        AddStep(text="Polish").edit,
    ],
)
@pytest.mark.parametrize("is_wired", [True, False])
def test_a_step_for_a_missing_role_reaches_the_result_whatever_the_person_edited(
    tab, review, apply, model, edit, is_wired
):
    tab.edit(edit)
    review(LAWYER)
    last, reply = tab.design.result_step, model.request({})
    reply["steps"] += [{"id": last.id, "needs": [*last.needs, "legal"]}] * is_wired
    apply(**reply)
    assert tab.stored.result_step.needs == (*last.needs, "legal")
    assert shown(tab.findings[0].changes) == [
        ("@legal reviewer", "presence"),
        ("legal", "presence"),
        (last.id, "needs"),
    ]
    assert tab.proposal is None


def test_a_finding_that_was_not_applied_is_not_listed_twice_and_is_tried_again(tab, review, apply, model):
    review(LENGTH)
    apply()
    assert [found.state for found in review(LENGTH)] == ["unapplied"]
    model.plan_review, model.revision = in_turn(objecting(LENGTH), None), {"steps": [{"id": "text", "title": "Short"}]}
    tab.work("settle")
    assert states(tab) == ["applied"]


def test_a_change_that_answers_a_finding_on_the_whole_is_not_shown_for_one_on_a_row(tab, review, apply):
    review(AUDIENCE, finding("gap", "all", "Nothing covers the price."))
    apply(steps=[{"id": "text", "instruction": "Cover the price."}])
    assert states(tab) == ["unapplied", "applied"]


def test_a_missing_role_is_not_applied_by_changes_to_other_rows(tab, review, apply):
    review(LAWYER)
    apply(agents=[{"name": "Writer", "goal": "Another."}])
    assert states(tab) == ["unapplied"]


def test_a_finding_on_a_row_replaces_only_the_edit_that_it_names(tab, review, apply):
    write(tab, "@writer", goal="My goal.", constraints="My limits.", tools=["read_file"])
    review(AUDIENCE)
    apply(agents=[{"name": "Writer", "goal": "Reach nurses.", "constraints": "Theirs.", "tools": []}])
    writer = tab.stored.agents[1]
    assert (writer.goal, writer.constraints, writer.tools) == ("Reach nurses.", "My limits.", ("read_file",))
    assert (states(tab), shown(tab.proposal.changes)) == (
        ["applied"],
        [("@writer", "constraints"), ("@writer", "tools")],
    )


def test_a_finding_that_names_no_field_is_about_the_only_one_that_the_planner_changes(tab, review, apply):
    write(tab, "text", instruction="Mine.", title="My title")
    review(LENGTH)
    apply(steps=[{"id": "text", "title": "My title", "instruction": "Mine, in 200 words."}])
    assert (tab.stored.result_step.instruction, tab.proposal) == ("Mine, in 200 words.", None)


def test_a_redundant_agent_is_removed_though_it_was_edited(tab, review, apply):
    write(tab, "@spare", goal="Mine.")
    review(finding("redundant", "Spare", "It has nothing to do."))
    apply(remove_agents=["Spare"])
    assert (states(tab), len(tab.stored.agents)) == (["applied"], 2)


@pytest.fixture
def meanwhile(tab, actions, model, endpoint):
    """Do something while the Planner writes this reply."""

    def meanwhile(reply, action):
        actions.findings.accept_all(tab.id, tab.pending)
        model.revision = Say(json.dumps(reply), hold=(hold := threading.Event()))
        job_id = actions.reviews.apply_accepted(tab.id)
        until(lambda: asked(endpoint, "revision"))
        tab.load()
        action()
        hold.set()
        actions.headless.wait(job_id)

    return meanwhile


def test_a_finding_that_is_overridden_while_the_planner_works_changes_nothing(tab, review, meanwhile):
    review(AUDIENCE, LENGTH)
    reply = {"agents": [{"name": "Writer", "goal": "Theirs."}], "steps": [{"id": "text", "instruction": "200 words."}]}
    meanwhile(reply, lambda: tab.decide(tab.findings[0], "overridden"))
    assert shown(tab.actions.designs.changes(tab.id, 1, 2)) == [("text", "instruction")]
    assert states(tab) == ["overridden", "applied"]


def test_a_revision_that_needs_an_agent_deleted_meanwhile_is_only_proposed(tab, review, meanwhile):
    review(LENGTH)
    meanwhile({"steps": [{"id": "text", "agents": ["Spare"]}]}, lambda: tab.edit(Delete(target="@spare").edit))
    assert (states(tab), tab.stored.result_step.agents) == (["unapplied"], ("@writer",))
    assert tab.keep()
    assert [agent.name for agent in tab.stored.agents_of(tab.stored.result_step)] == ["Spare"]


@pytest.mark.parametrize(
    ("overridden", "again"),
    [
        (AUDIENCE, AUDIENCE | {"kind": "unfit"}),
        (AUDIENCE, finding("unfit", "Writer", "The Writer's goal still lacks an audience.")),
        (AUDIENCE, finding("incomplete", "Writer", "It is unclear which audience should be reached.")),
        (AUDIENCE, AUDIENCE | {"problem": "Who will read this?"}),
        (AUDIENCE, AUDIENCE | {"target": "all"}),
        (AUDIENCE, AUDIENCE | {"kind": "gap", "target": "all"}),
        (LENGTH, LENGTH | {"target": "Write the text", "kind": "gap"}),
        (LAWYER, LAWYER | {"role": "Lawyer"}),
        (LAWYER, LAWYER | {"problem": "There is a risk of being sued."}),
        (
            finding("incomplete", "Writer", "目标没有说明读者。"),
            finding("unfit", "Writer", "目标仍然没有说明读者是谁。"),
        ),
    ],
)
def test_an_overridden_finding_does_not_return(tab, review, overridden, again):
    tab.decide(review(overridden)[0], "overridden")
    assert review(again) == []


def test_a_finding_that_was_reworded_and_then_overridden_does_not_return_in_its_first_words(tab, review):
    tab.reword(review(AUDIENCE)[0], "Something else.")
    tab.load()
    tab.decide(tab.findings[0], "overridden")
    assert review(AUDIENCE | {"kind": "unfit", "suggestion": ""}) == []


@pytest.mark.parametrize(("found", "name"), [(AUDIENCE, "Writer"), (LENGTH, "text")])
def test_an_override_stays_with_a_row_that_an_import_renames(tab, review, found, name):
    tab.decide(review(found)[0], "overridden")
    assert tab.edit(importing(tab.design, name, "Author"))
    assert review(found | {"target": "Author", "problem": "In quite other words."}) == []
    assert tab.findings[0].has_row_in(tab.design)


def test_an_agent_that_the_team_table_renames_keeps_its_steps(tab):
    table = b"name,profile\nResearcher,Finds the facts.\nAuthor,Writes plainly.\n"
    imported = load([("team.csv", table)], tab.design)
    assert [(agent.id, agent.name) for agent in imported.agents_of(imported.result_step)] == [("@writer", "Author")]


def test_what_only_seems_to_repeat_an_override_can_be_reopened(tab, review):
    tab.decide(review(AUDIENCE)[0], "overridden")
    review(finding("incomplete", "Writer", "The goal has no deadline."))
    assert states(tab) == ["overridden", "held_back"]
    tab.decide(tab.findings[1], "open")
    assert states(tab) == ["overridden", "open"]


def test_different_findings_of_one_kind_on_one_row_are_all_raised(tab, review):
    deadline = finding("incomplete", "Writer", "The goal names no deadline.")
    first, second = review(AUDIENCE, deadline, AUDIENCE | {"kind": "unfit"})
    assert (first.problem, second.problem) == (AUDIENCE["problem"], deadline["problem"])
    tab.decide(first, "overridden")
    assert [found.problem for found in review(AUDIENCE, deadline, SEARCH)] == [deadline["problem"], SEARCH["problem"]]


def test_a_finding_that_differs_in_one_short_word_is_raised_in_any_language(review):
    problem = "Der Text soll {}die Preise aller Filialen nennen."
    found = [finding("incomplete", "Writer", problem.format(word)) for word in ("", "nie ")]
    assert [one.problem for one in review(*found)] == [one["problem"] for one in found]


def test_an_accepted_finding_is_not_raised_twice_and_hides_no_other(tab, review):
    tab.decide(review(AUDIENCE)[0], "accepted")
    assert [found.state for found in review(AUDIENCE, SEARCH)] == ["accepted", "open"]


def test_undo_and_restore_take_the_findings_with_them(tab, review, apply, model, actions):
    audience, _ = review(AUDIENCE, LENGTH)
    tab.decide(audience, "accepted")
    model.team_review = objecting(SEARCH)
    tab.work("apply_accepted")
    assert states(tab) == ["applied", "lapsed", "open"]
    later = tab.findings[0].changes

    tab.undo()
    assert (states(tab), tab.findings[0].changes) == (["accepted", "open", "lapsed"], ())
    actions.designs.restore(tab.id, tab.seen, 2)
    assert (states(tab), tab.findings[0].changes) == (["applied", "lapsed", "open"], later)


def test_undo_keeps_what_the_person_decided_and_wrote_since(tab, review, actions):
    audience, length = review(AUDIENCE, LENGTH)
    write(tab, "facts", title="A slip")
    tab.decide(audience, "overridden")
    tab.reword(length, "My words.")
    actions.findings.add(tab.id, "", "My own.")
    tab.undo()
    assert (states(tab), tab.findings[1].problem) == (["overridden", "accepted", "accepted"], "My words.")
    assert actions.reviews.is_reviewed(tab.id)


def test_undo_does_not_bring_back_what_was_overridden_in_a_later_round(tab, review, apply):
    review(AUDIENCE)
    apply(agents=[{"name": "Writer", "goal": "Another."}])
    tab.decide(review(AUDIENCE)[0], "overridden")
    tab.undo()
    assert states(tab) == ["held_back", "overridden"]


def test_a_finding_goes_with_its_row_and_comes_back_with_it(tab, review):
    review(LENGTH)
    tab.edit(Delete(target="text").edit)
    assert states(tab) == ["lapsed"]
    tab.undo()
    assert states(tab) == ["open"]


@pytest.mark.parametrize("about", [[], ["Write the text"], ["text"], ["facts"]])
@pytest.mark.parametrize("named", [{"id": "text"}, {"id": "Write the text"}, {"id": "", "title": "Write the text"}])
def test_a_request_changes_the_edited_step_however_the_reply_names_it(tab, model, about, named):
    write(tab, "text", instruction="Mine.")
    model.request = {"steps": [named | {"instruction": "Shorter."}], "about": about}
    tab.work("request", "Make it shorter")
    assert tab.keep()
    assert [step.instruction for step in tab.stored.steps] == ["List the facts.", "List the angles.", "Shorter."]


@pytest.mark.parametrize("over_edits", [True, False])
def test_a_request_shows_apart_what_it_would_replace_in_other_rows(tab, model, over_edits):
    write(tab, "facts", instruction="Mine.")
    model.request = {"steps": [{"id": id_, "instruction": "Theirs."} for id_ in ("facts", "text")], "about": ["text"]}
    tab.work("request", "Make the last step shorter")
    assert (shown(tab.proposal.changes), shown(tab.proposal.over_edits)) == (
        [("text", "instruction")],
        [("facts", "instruction")],
    )
    tab.keep(over_edits)
    assert tab.stored.steps[0].instruction == ("Theirs." if over_edits else "Mine.")


def test_a_step_is_removed_by_its_title(tab, model):
    model.request = {"remove_steps": ["Find angles"]}
    tab.work("request", "Drop the angles")
    assert list(tab.proposal.design.steps_by_id()) == ["facts", "text"]


UNSAID = "The instruction does not say which {} to use for the quarterly revenue table in the memo."


@pytest.mark.parametrize(
    "pair",
    [
        [(UNSAID.format(word), f"Name the {word}.") for word in ("currency", "year")],
        [("The step must include prices.", "Add them."), ("The step must not include prices.", "Remove them.")],
    ],
)
def test_two_findings_that_differ_in_one_telling_word_are_both_kept(review, pair):
    assert len(review(*(finding("unclear", "text", *wording) for wording in pair))) == 2
