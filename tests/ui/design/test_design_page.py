import json
import threading

import pytest
from streamlit.testing.v1 import AppTest

from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.actions.settings.configuration import Defaults
from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Attachment, Design
from autoagents_studio.core.documents.attachments import Upload
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.ui import routes, session
from autoagents_studio.ui.components.literal_text import literal
from support.endpoint import Say
from support.model import PLAN, TEAM, finding, objecting
from support.run_page import canvas
from support.teams import asked, statuses, team, until


@pytest.fixture(autouse=True)
def _app_has_the_studio(studio, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)


@pytest.fixture
def id_(actions):
    return actions.designs.create(team_file.from_dict(team({"a": "", "b": "a", "c": "b"})), "Created")


@pytest.fixture
def stored(actions, id_):
    return lambda: actions.designs.view(id_).design


class Page:
    """The Design page at one tab. `AppTest` forgets the open tab, so it is set for each run."""

    def __init__(self, id_, tab="Tables", selected="", part="Versions"):
        self.id, self.tab, self.part = id_, tab, part
        self.app = AppTest.from_file(routes.FOLDER / "design.py", default_timeout=60)
        self.app.query_params["id"] = id_
        self.run()
        if selected:
            self.app.session_state[f"editor {id_}"].select(selected)
            self.run()

    def run(self):
        self.app.session_state[f"{self.id} tab"] = self.tab
        self.app.session_state[f"{self.id} history"] = self.part
        assert not self.app.run().exception

    def widget(self, kind, label):
        (found,) = [widget for widget in getattr(self.app, kind) if widget.label == label]
        return found

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        self.run()

    def press(self, label):
        self.widget("button", label).click()
        self.run()

    def gesture(self, kind, **fields):
        self.app.session_state[f"editor {self.id}"].on_gesture(kind, fields)
        self.run()

    def says(self, text):
        shown = [*self.app.markdown, *self.app.caption, *self.app.error, *self.app.warning]
        return any(literal(text) in element.value for element in shown)

    @property
    def primary(self):
        return [button.label for button in self.app.button if button.proto.type == "primary"]


@pytest.fixture(autouse=True)
def visits(monkeypatch):
    """The other pages are not this file's to test, so the way to them is only noted."""
    visits = []
    monkeypatch.setattr(routes, "link", lambda name, *_, **query: visits.append((name, query)))
    monkeypatch.setattr(routes, "go", lambda name, **query: visits.append((name, query)))
    return visits


def test_an_unknown_design_says_so_and_leads_on(visits):
    page = Page("gone")
    assert page.says("There is no such design")
    assert [name for name, _ in visits] == ["library"]
    assert [button.label for button in page.app.button] == ["Start with a task"]


def test_a_blank_design_offers_a_draft_and_needs_a_task_for_it(actions):
    page = Page(actions.designs.create(Design(), "Created"))
    assert page.primary == ["Draft the team"]
    page.press("Draft the team")
    assert page.says("The task is empty")


def test_drafting_can_be_stopped(actions, model, endpoint):
    model.team = Say(json.dumps({"agents": TEAM}), hold=threading.Event())
    id_ = actions.designs.create(Design(task="Write."), "Created")
    actions.reviews.draft(id_)
    until(lambda: asked(endpoint, "team"))
    page = Page(id_)
    page.press("Stop")
    assert actions.reviews.latest_job(id_).status == "cancelled"
    assert page.primary == ["Draft the team"]


def test_the_planners_questions_can_be_skipped(actions, model):
    model.team = {"agents": TEAM, "questions": ["Who reads it?"]}
    id_ = actions.designs.create(Design(task="Write."), "Created")
    actions.headless.wait(job_id := actions.reviews.draft(id_, may_ask=True))
    page = Page(id_)
    assert page.primary == ["Answer and draft"]
    page.press("Skip the questions")
    actions.headless.wait(job_id)
    assert (actions.designs.view(id_).design.task, len(actions.designs.view(id_).design.steps)) == ("Write.", 3)


def test_accepted_findings_make_applying_them_the_next_action(actions, model, id_):
    model.plan_review = objecting(finding("unclear", "b", "Too vague."))
    actions.headless.wait(actions.reviews.review(id_))
    page = Page(id_)
    (shown,) = canvas(page.app)["editing"]["findings"]
    assert (page.primary, shown["target"], shown["problem"]) == (["Decide 1 finding"], "b", "Too vague.")
    page.gesture("accept_all", findings=[shown["id"]])
    page.gesture("criticise", target="@writer", problem="Too dry.", suggestion="")
    assert page.primary == ["Apply 2 accepted"]
    assert [(found.target, found.state) for found in actions.reviews.findings(id_)] == [
        ("b", "accepted"),
        ("@writer", "accepted"),
    ]


def test_a_proposal_can_be_discarded(actions):
    id_ = actions.designs.create(Design(task="Write."), "Created")
    actions.headless.wait(actions.reviews.draft(id_))
    actions.headless.wait(actions.reviews.request(id_, "Add a legal reviewer"))
    page = Page(id_)
    assert page.primary == ["Keep the change"]
    page.press("Discard")
    assert (page.primary, len(actions.designs.view(id_).design.agents)) == (["Approve and run"], 2)


def test_an_agent_is_edited_saved_and_deleted_with_a_word_on_its_steps(actions, id_, stored):
    page = Page(id_, selected="@writer")
    page.set("text_input", "Model", "large")
    page.set("multiselect", "Tools", ["read_file"])
    page.press("Save to Library")
    assert [(agent.model, agent.tools) for agent in actions.library.saved_agents()] == [("large", ("read_file",))]
    page.set("text_input", "Model", "")
    assert stored().agents[0].model is None
    page.press("Delete")
    assert all("It has no agents" in str(node["lines"]) for node in canvas(page.app)["picture"]["nodes"])
    assert (stored().agents, stored().steps[0].agents) == ((), ())


def test_keeping_theirs_drops_the_edit_and_shows_their_text(actions, id_, stored):
    page = Page(id_, selected="b")
    actions.designs.edit(id_, 1, lambda design: edits.change(design, "b", {"instruction": "Theirs"}))
    page.set("text_area", "Instruction", "Mine")
    assert page.primary == ["Keep mine"]
    page.press("Keep theirs")
    assert stored().steps[1].instruction == page.widget("text_area", "Instruction").value == "Theirs"


def test_a_task_past_the_limit_is_refused_and_stays_in_its_field(id_, stored):
    page = Page(id_)
    page.set("text_area", "Task", "x" * 100_001)
    assert page.says("the limit is 100,000")
    assert (stored().task, len(page.widget("text_area", "Task").value)) == ("Write a note.", 100_001)


def test_an_effort_presets_the_settings_but_for_those_that_the_person_set(actions, id_, stored):
    page = Page(id_, "Settings")
    page.set("number_input", "Tokens per reply", 500)
    page.set("radio", "Effort", "thorough")
    page.set("text_input", "Title", "Launch")
    assert stored().settings.chosen() == {"effort": "thorough", "parallel": 8, "output_tokens": 500}
    assert page.widget("number_input", "Rounds per step").value == 5
    assert actions.designs.view(id_).row.title == "Launch"


def test_a_step_gets_only_some_attachments_and_removing_its_last_one_asks_first(actions, id_, stored):
    uploads = [Upload("one.txt", b"First."), Upload("two.txt", b"Second.")]
    actions.designs.edit(id_, 1, lambda design: actions.designs.with_uploads(design, uploads))
    Page(id_, selected="a").set("multiselect", "Attachments that it gets", ["one.txt"])
    page = Page(id_, "Attachments")
    assert page.says("for b, c")
    assert page.says("would then get all the others: a.")
    page.press("Remove it anyway")
    assert [item.name for item in stored().attachments] == ["two.txt"]


def test_a_step_that_gets_no_attachments_is_not_listed_as_getting_one(actions, id_):
    def change(design):
        first, *others = design.steps
        design = design.but(steps=[first.but(no_attachments=True), *others])
        return actions.designs.with_uploads(design, [Upload("one.txt", b"First.")])

    actions.designs.edit(id_, 1, change)
    assert Page(id_, "Attachments").says("for b, c")


def test_an_attachment_that_is_only_named_blocks_the_run(actions, id_):
    actions.designs.edit(id_, 1, lambda design: design.but(attachments=[Attachment(name="data.csv")]))
    page = Page(id_)
    assert page.says("The team expects the attachment 'data.csv'")
    assert page.widget("button", "Approve and run").disabled


def test_a_saved_team_is_not_blamed_for_the_values_that_it_gets_when_used(actions, visits):
    design = team_file.from_dict(team({"a": ""}) | {"task": "Rate {{firm}}.", "parameters": [{"name": "firm"}]})
    page = Page(id_ := actions.library.save_team(design, "Raters"))
    assert (page.says("has no value"), page.says("Fix 1 error"), visits[-1]) == (False, False, ("use", {"team": id_}))


@pytest.mark.parametrize(("choice", "titles"), [("Replace it", ["Ours"]), ("Keep both", ["Ours (2)", "Ours"])])
def test_saving_under_another_teams_name_asks_first(actions, id_, stored, choice, titles):
    actions.library.save_team(stored().but(task="Sing."), "Ours")
    page = Page(id_, "Reuse and export")
    page.widget("text_input", "Its name in the Library").set_value("Ours")
    page.press("Save team")
    assert page.says("Not saved yet")
    page.press(choice)
    teams = actions.library.designs("team")[0]
    assert ([row.title for row in teams], actions.library.content(teams[0]).task) == (titles, "Write a note.")


def test_a_team_is_saved(actions, id_):
    page = Page(id_, "Reuse and export")
    page.widget("text_input", "Its name in the Library").set_value("Note writers")
    page.press("Save team")
    assert [row.title for row in actions.library.designs("team")[0]] == ["Note writers"]


def test_the_run_gets_the_chosen_options_and_the_default_caps(actions, id_, visits):
    actions.configuration.set_defaults(Defaults(caps=Caps(calls=40)))
    page = Page(id_)
    page.set("segmented_control", "How to run", "To breakpoints")
    page.set("multiselect", "Pause before", ["b"])
    page.press("Approve and run")
    (run,) = actions.library.runs_of(id_)
    actions.headless.wait(run.id)
    assert visits == [("run", {"id": run.id})]
    assert (run.caps.calls, run.spec.person, run.spec.plan_changes_wait) == (40, "present", True)
    assert statuses(actions.exports.report(run.id)) == {"a": "done", "b": "waiting", "c": "pending"}


def test_a_cap_on_cost_without_a_price_is_refused_on_the_page(actions, id_):
    page = Page(id_)
    page.widget("text_input", "Cap on cost, $").set_value("1")
    page.press("Approve and run")
    assert "price" in page.app.error[0].value
    assert actions.library.runs_of(id_) == []


@pytest.mark.parametrize(("afresh", "drafts"), [(False, 5), (True, 6)])
def test_a_second_run_redoes_what_the_page_said(actions, endpoint, id_, visits, afresh, drafts):
    Page(id_).press("Approve and run")
    actions.headless.wait(visits[-1][1]["id"])
    page = Page(id_, selected="b")
    page.set("text_area", "Instruction", "Do it again.")
    page.set("toggle", "Run every step afresh", afresh)
    assert page.says("its input 'b' is redone") != afresh
    page.press("Approve and run")
    actions.headless.wait(visits[-1][1]["id"])
    assert len(asked(endpoint, "draft")) == drafts

    visits.clear()
    Page(id_, "History", part="Runs")
    assert visits == [("run", {"id": run.id}) for run in actions.library.runs_of(id_)]


@pytest.fixture
def corrected_run(actions, id_):
    actions.headless.wait(run_id := actions.runs.approve(id_, 1, RunOptions(breakpoints={"b"})))
    return actions.steering.edit_step(run_id, "c", {"instruction": "Do it better."})


@pytest.mark.usefixtures("corrected_run")
def test_a_correction_made_in_the_run_is_offered_and_joins_the_persons_other_edits(actions, id_, stored):
    actions.designs.edit(id_, 1, lambda design: edits.change(design, "b", {"instruction": "Do it soon."}))
    page = Page(id_)
    page.press("Take over")
    assert [step.instruction for step in stored().steps] == ["Do a.", "Do it soon.", "Do it better."]
    assert "Take over" not in [button.label for button in page.app.button]


def test_edit_and_rerun_makes_a_version_of_the_same_design_unless_that_was_edited(actions, id_, stored, corrected_run):
    assert actions.runs.reopen(corrected_run) == id_
    assert stored().steps[2].instruction == "Do it better."
    actions.designs.edit(id_, 2, lambda design: design.but(task="Write a poem."))
    copy = actions.designs.view(actions.runs.reopen(corrected_run))
    assert (copy.row.title, stored().task) == ("Write a note. (as it ran)", "Write a poem.")


def test_after_the_last_finding_the_planner_is_offered_and_its_change_is_shown(actions, id_, model):
    model.team_review = objecting(finding("incomplete", "Writer", "The goal is vague."))
    actions.headless.wait(actions.reviews.review(id_))
    page = Page(id_)
    page.gesture("decide", finding=actions.reviews.findings(id_)[0].id, state="accepted")
    page.press("Apply 1 accepted")
    actions.headless.wait(actions.reviews.latest_job(id_).id)
    page.run()
    assert any("Sharpened the Writer" in expander.label for expander in page.app.expander)
    assert canvas(page.app)["picture"]["cards"][0]["change"] == "changed"


def test_a_budget_can_be_emptied_again_and_the_diff_says_so_in_words(actions, id_, stored):
    page = Page(id_, "Settings")
    page.set("number_input", "Tokens per reply", 500)
    assert not page.widget("number_input", "Tokens per reply").proto.HasField("default")
    page.set("number_input", "Tokens per reply", None)
    assert stored().settings.output_tokens is None
    assert [(change.before, change.after) for change in actions.designs.changes(id_, 2, 3)] == [
        ("500", "From the model")
    ]


@pytest.mark.parametrize("moves_on_by", ["editing", "running"])
def test_a_repair_shows_by_the_plan_until_the_person_moves_on_and_then_under_reviews(actions, model, moves_on_by):
    model.plan = {"steps": [*PLAN[:2], PLAN[2] | {"needs": ["facts"]}]}
    id_ = actions.designs.create(Design(task="Write a note."), "Typed the task")
    actions.headless.wait(actions.reviews.draft(id_))
    page, repair = Page(id_), "did not reach the last step. 'Write the text' now gets it."
    assert page.says(repair)
    assert not any("change" in expander.label for expander in page.app.expander)

    if moves_on_by == "editing":
        page.set("text_area", "Task", "Write a short note.")
    else:
        actions.headless.wait(actions.runs.approve(id_, 2, RunOptions()))
        page.run()
    assert not page.says(repair)
    reviews = Page(id_, "History", part="Reviews")
    assert [reviews.says(words) for words in (repair, "Suggestion", "Before review")] == [True, False, False]


def test_a_limit_may_be_typed_with_its_unit(id_, stored):
    Page(id_, selected="a").set("text_input", "Most words", "200 words")
    assert stored().steps[0].checks.max_words == 200


def test_refused_text_stays_with_its_reason_and_blocks_the_run_until_it_is_settled(id_, stored):
    page = Page(id_, selected="a")
    page.set("text_input", "Most words", "two pages")
    page.set("text_input", "Title", "Begin")
    assert page.says("'Most words' cannot be 'two pages'")
    assert (page.widget("button", "Approve and run").disabled, stored().steps[0].title) == (True, "Begin")

    page.press("Close")
    page.press("Correct it")
    assert page.widget("text_input", "Most words").value == "two pages"
    page.press("Discard it")
    assert (page.widget("text_input", "Most words").value, page.says("cannot be")) == ("", False)
    assert not page.widget("button", "Approve and run").disabled


def test_fields_are_edited_as_a_table_and_a_bad_name_loses_nothing(id_, stored):
    page = Page(id_, selected="a")
    page.set("text_input", "Question of a new field", "What is its status?")
    page.set("selectbox", "Type of field 1", "choice")
    page.set("text_input", "Choices of field 1", "paid; not paid")
    page.set("selectbox", "Pass on", "is its status")
    page.set("text_input", "is", "not paid")
    page.set("text_input", "Name of field 1", "a.b")
    assert (page.widget("text_input", "Name of field 1").value, page.says("cannot be called")) == ("a.b", True)

    page.set("text_input", "Name of field 1", "status")
    page.set("text_input", "Name of a new field", "total")

    step = stored().steps[0]
    assert list(map(str, step.fields)) == ["status: paid or not paid (What is its status?)", "total: text"]
    assert step.keep == (("status", "not paid"),)
    next(one for one in page.app.button if one.label == ":material/close:").click()
    page.run()
    assert ([field.name for field in stored().steps[0].fields], stored().steps[0].keep) == (["total"], ())


def test_drafting_keeps_to_the_default_cap_and_goes_on_when_it_is_raised(actions):
    actions.configuration.set_defaults(Defaults(caps=Caps(calls=1)))
    id_ = actions.designs.create(Design(task="Write a note."), "Typed")
    actions.headless.wait(job := actions.reviews.draft(id_))

    page = Page(id_)
    assert page.says("It has reached its cap of 1 call.")
    next(one for one in page.app.text_input if one.label == "Cap on calls" and job in one.key).set_value("9 calls")
    page.press("Resume")
    actions.headless.wait(job)
    assert actions.control.progress(job).job.status == "done"
