import json
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from autoagents_studio.core.design import edits
from autoagents_studio.core.design.model import Design
from autoagents_studio.core.drafting.observers import AGENT_OBSERVER, PLAN_OBSERVER
from autoagents_studio.core.errors import BadInput
from autoagents_studio.core.llm.halts import Answer
from support.endpoint import Fail, Say, in_turn
from support.model import PLAN, TEAM, finding, objecting, prompt
from support.teams import asked, until

seeded = settings(
    max_examples=12, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
VAGUE = finding("incomplete", "Writer", "The goal is vague.")
UNCLEAR = finding("unclear", "angles", "How many angles?")


class Desk:
    """One design, with each drafting job awaited."""

    def __init__(self, actions):
        self.actions = actions
        self.id = actions.designs.create(Design(task="Write a launch note."), "Created")

    def work(self, goal, *arguments, **options):
        job_id = getattr(self.actions.reviews, goal)(self.id, *arguments, **options)
        self.actions.headless.wait(job_id)
        return job_id

    def ask_and_keep(self, words):
        self.work("request", words)
        self.actions.proposals.keep(self.actions.proposals.waiting(self.id))

    def edit(self, change):
        self.actions.designs.edit(self.id, self.actions.designs.view(self.id).version.number, change)

    def set(self, target, **fields):
        self.edit(lambda design: edits.change(design, target, fields))

    def findings(self, *states):
        return [found for found in self.actions.reviews.findings(self.id) if not states or found.state in states]

    @property
    def design(self):
        return self.actions.designs.view(self.id).design

    @property
    def job(self):
        return self.actions.reviews.latest_job(self.id)


@pytest.fixture
def desk(actions):
    return Desk(actions)


def test_one_planner_call_applies_the_accepted_findings_only(desk, actions, model, endpoint):
    model.team_review, model.plan_review = in_turn(objecting(VAGUE), None), objecting(UNCLEAR)
    desk.work("draft")
    vague, unclear = desk.findings("open")
    with pytest.raises(BadInput, match="No finding is accepted"):
        desk.work("apply_accepted")
    actions.findings.reword(desk.id, vague, "Name the readers.", "")
    actions.findings.add(desk.id, "facts", "Cite the sources.")
    desk.work("apply_accepted")

    (revision,) = map(prompt, asked(endpoint, "revision"))
    assert "Name the readers." in revision
    assert "Cite the sources." in revision
    assert unclear.problem not in revision
    assert [(found.round, found.state) for found in desk.findings()] == [
        (1, "applied"),
        (1, "lapsed"),
        (1, "unapplied"),
        (2, "open"),
    ]
    assert actions.designs.history(desk.id)[0].author == "Planner"


def test_the_loop_runs_by_itself_until_nothing_is_found(desk, model):
    desk.work("draft")
    model.team_review = in_turn(objecting(VAGUE), None)
    desk.work("settle")
    assert [found.state for found in desk.findings()] == ["applied"]
    assert desk.design.agents[1].goal == "Deliver a sharp text."


@pytest.mark.parametrize(
    ("keep", "steps"), [(True, ["facts", "angles", "legal", "text"]), (False, ["facts", "angles", "text"])]
)
def test_a_request_changes_nothing_until_it_is_kept(desk, actions, keep, steps):
    desk.work("draft")
    desk.work("request", "Add a legal reviewer")
    desk.set("facts", title="Edited meanwhile")
    proposal = actions.proposals.waiting(desk.id)
    assert "Added the step 'Legal review'" in [change.summary for change in proposal.changes]
    assert len(desk.design.steps) == 3

    (actions.proposals.keep if keep else actions.proposals.discard)(proposal)
    assert [step.id for step in desk.design.steps] == steps
    assert desk.design.steps[0].title == "Edited meanwhile"
    assert actions.proposals.waiting(desk.id) is None


@pytest.mark.parametrize(
    ("answer", "task"), [("Nurses.", "Write a launch note.\n\nNurses."), ("", "Write a launch note.")]
)
def test_up_to_three_questions_are_answered_or_skipped(desk, actions, model, answer, task):
    model.team = {"agents": TEAM, "questions": ["Who?", "When?", "Why?", "Where?"]}
    job_id = desk.work("draft", may_ask=True)
    (question,) = actions.control.progress(job_id).questions
    assert question.detail["questions"] == ["Who?", "When?", "Why?"]
    actions.control.answer(job_id, question.id, Answer(text=answer))
    actions.headless.wait(job_id)
    assert (desk.job.status, desk.design.task, len(desk.design.steps)) == ("done", task, 3)


def test_a_failed_draft_goes_on_without_repeating_a_call(desk, actions, model, endpoint):
    model.plan = in_turn(Fail(401, {"error": {"message": "Wrong key."}}), None)
    job_id = desk.work("draft")
    assert desk.job.status == "failed"
    actions.control.resume(job_id)
    actions.headless.wait(job_id)
    assert (len(desk.design.steps), len(asked(endpoint, "team"))) == (3, 1)


def test_an_edit_made_while_the_planner_works_is_kept_and_no_second_job_starts(desk, actions, model, endpoint):
    desk.work("draft")
    hold, reply = threading.Event(), {"agents": [{"name": "Writer", "goal": "Theirs", "profile": "Theirs"}]}
    model.revision = Say(json.dumps(reply), hold=hold)
    actions.findings.add(desk.id, "@writer", "Sharpen it.")
    job_id = actions.reviews.apply_accepted(desk.id)
    until(lambda: asked(endpoint, "revision"))
    desk.set("@writer", goal="Mine")
    with pytest.raises(BadInput, match="still at work"):
        actions.reviews.review(desk.id)
    hold.set()
    actions.headless.wait(job_id)
    assert (desk.design.agents[1].goal, desk.design.agents[1].profile) == ("Mine", "Theirs")


def test_what_cannot_be_worked_on_is_refused(desk, actions):
    with pytest.raises(BadInput, match="no team and plan"):
        desk.work("review")
    with pytest.raises(BadInput, match="request is empty"):
        desk.work("request", " ")
    with pytest.raises(BadInput, match="finding is empty"):
        actions.findings.add(desk.id, "", " ")


TOPICS = {"Researcher": "sources", "Writer": "tone", "facts": "dates", "angles": "count", "text": "length"}


def subjects(critic, targets):
    pairs = st.tuples(st.sampled_from(critic.kinds), st.sampled_from(targets))
    return st.lists(pairs, min_size=1, max_size=3, unique_by=lambda pair: pair[1])


@seeded
@given(
    subjects(AGENT_OBSERVER, ["Researcher", "Writer", "all"]),
    subjects(PLAN_OBSERVER, [*(step["id"] for step in PLAN), "all"]),
    st.lists(st.sampled_from(["review", "settle"]), min_size=1, max_size=2),
    st.data(),
)
def test_overridden_findings_do_not_return(actions, model, of_team, of_plan, goals, data):
    def insist(words, spelt):
        model.team_review, model.plan_review = (
            objecting(
                *(
                    finding(kind, spelt(target), words.format(topic), role=spelt(f"{topic} expert"))
                    for kind, target in found
                    for topic in [TOPICS.get(target, whole)]
                )
            )
            for found, whole in ((of_team, "size"), (of_plan, "order"))
        )

    def subject(found):
        return found.kind, found.target, found.role.lower()

    desk = Desk(actions)
    insist("Its {} will not do.", str)
    desk.work("draft")
    first = desk.findings()
    overridden = data.draw(st.lists(st.sampled_from(first), min_size=1, unique=True))
    for found in overridden:
        actions.findings.decide(desk.id, found, "overridden")
    insist("Something is amiss with its {}.", str.upper)
    for goal in goals:
        desk.work(goal)

    returned = {subject(found) for found in desk.findings() if found.round > 1 and found.state != "held_back"}
    assert returned == {subject(found) for found in first if found not in overridden}
    assert {found.id for found in desk.findings("overridden")} == {found.id for found in overridden}


CELLS = [
    *((f"@{agent['name'].lower()}", field) for agent in TEAM for field in ("goal", "profile")),
    *((step["id"], field) for step in PLAN for field in ("title", "instruction", "expected_output")),
]


@seeded
@given(
    st.lists(
        st.tuples(
            st.sets(st.sampled_from(CELLS), min_size=1, max_size=4),
            st.sampled_from(["", *sorted({target for target, _ in CELLS})]),
            st.sampled_from(["apply_accepted", "request"]),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_the_persons_edits_survive_revisions_that_are_not_about_them(actions, model, rounds):
    desk, mine = Desk(actions), set()
    desk.work("draft")
    for number, (cells, about, goal) in enumerate(rounds):
        for target, field in sorted(cells):
            desk.set(target, **{field: "Mine"})
        theirs = f"Theirs {number}"
        model.revision = {
            "agents": [{"name": agent["name"], "goal": theirs, "profile": theirs} for agent in TEAM],
            "steps": [{"id": s["id"], "title": theirs, "instruction": theirs, "expected_output": theirs} for s in PLAN],
        }
        if goal == "request":
            model.request = model.revision | {"about": [about.lstrip("@")]}
            desk.ask_and_keep("Rewrite it.")
        else:
            actions.findings.add(desk.id, about, "Rewrite its goal, profile, title, instruction, expected output.")
            desk.work(goal)
            if withheld := actions.proposals.waiting(desk.id):
                actions.proposals.discard(withheld)

        mine = {cell for cell in mine | cells if cell[0] != about}
        rows = desk.design.agents_by_id() | desk.design.steps_by_id()
        assert {cell: getattr(rows[cell[0]], cell[1]) for cell in CELLS} == {
            cell: "Mine" if cell in mine else theirs for cell in CELLS
        }


def test_answers_join_a_task_that_the_person_has_edited(desk, actions, model):
    model.team = in_turn({"agents": TEAM, "questions": ["Who reads it?"]}, None)
    desk.edit(lambda design: design.but(task="Write a note."))
    job_id = desk.work("draft", may_ask=True)
    desk.edit(lambda design: design.but(task="Write a short note."))

    actions.control.answer(job_id, actions.control.progress(job_id).questions[0].id, Answer(text="For nurses."))
    actions.headless.wait(job_id)

    assert desk.design.task == "Write a short note.\n\nFor nurses."


def test_a_request_brings_back_what_the_person_had_deleted(desk, actions):
    desk.work("draft")
    desk.ask_and_keep("Add a legal review.")
    desk.edit(lambda design: edits.delete(edits.delete(design, "legal"), design.agents[-1].id))

    desk.ask_and_keep("Add a legal review.")

    assert (desk.design.agents[-1].name, "legal" in desk.design.steps_by_id()) == ("Legal Reviewer", True)
