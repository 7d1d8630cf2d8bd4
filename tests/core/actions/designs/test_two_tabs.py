"""One design is open twice. `stale` does not see what `tab` does."""

import json
import threading

import pytest

from autoagents_studio.core.actions.designs import editing
from autoagents_studio.core.actions.designs.gestures import AddAgent, Delete, Duplicate, Move
from autoagents_studio.core.design import material
from autoagents_studio.core.design.model import Attachment, Design
from autoagents_studio.core.store.blobs import hash_of
from support.editors import importing
from support.endpoint import Fail, Say
from support.model import finding, objecting
from support.teams import asked, until


def setting(target, **fields):
    return editing.change([(target, fields)])


def attaching(name, content=b"one"):
    return lambda design: material.attach(design, [Attachment(name=name, original=hash_of(content))])


@pytest.fixture(autouse=True)
def _attachments_are_stored(store):
    store.blobs.put(b"one")
    store.blobs.put(b"other")


def choosing(**settings):
    return lambda design: design.but(settings=design.settings.overridden(settings))


@pytest.fixture
def stale(tab, open_tab):
    return open_tab(tab.id)


@pytest.fixture
def vague(tab, stale, model):
    model.team_review = objecting(finding("incomplete", "Writer", "The goal is vague."))
    tab.work("review")
    stale.load()
    model.team_review = None
    return stale.findings[0]


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        (attaching("a.md"), attaching("b.md")),
        (choosing(effort="thorough"), choosing(parallel=3)),
        (lambda design: design.but(task="Another."), Move(target="facts", to="angles").edit),
        (Delete(target="@spare").edit, setting("text", title="Mine")),
        (AddAgent(text="Editor").edit, AddAgent(text="Lawyer").edit),
        (setting("@writer", goal="Theirs"), lambda design: importing(design, "Writer", "Author")(design)),
    ],
)
def test_changes_to_different_things_merge(tab, stale, theirs, mine):
    both = mine(theirs(tab.design))
    assert tab.edit(theirs)
    assert stale.edit(mine)
    assert tab.stored == both


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        pytest.param(Delete(target="@spare").edit, setting("facts", agents=["@spare"]), id="a deleted agent returns"),
        pytest.param(setting("facts", agents=["@spare"]), Delete(target="@spare").edit, id="a step loses its agent"),
        pytest.param(Delete(target="@writer").edit, Duplicate(target="text").edit, id="a copy brings an agent back"),
        pytest.param(setting("angles", needs=["facts"]), Delete(target="facts").edit, id="a step loses its input"),
        pytest.param(setting("angles", needs=["facts"]), setting("facts", needs=["angles"]), id="a cycle"),
        pytest.param(setting("@spare", name="Editor"), AddAgent(text="Editor").edit, id="one name twice"),
        pytest.param(attaching("a.md"), attaching("a.md", b"other"), id="one attachment twice"),
        pytest.param(Move(target="facts", to="angles").edit, Move(target="text", to="angles").edit, id="two orders"),
    ],
)
def test_a_change_that_would_undo_or_break_the_other_waits_for_the_person(tab, stale, theirs, mine):
    tab.edit(theirs)
    before = tab.stored
    assert not stale.edit(mine)
    assert tab.stored == before

    [unsaved] = stale.conflicts
    stale.resolve(unsaved, keep=True)
    assert tab.actions.designs.differences(before, tab.stored) == list(unsaved.clash.changes)


def test_a_first_edit_that_merges_does_not_let_the_second_overwrite_unseen(tab, stale):
    tab.edit(setting("text", title="Theirs"))
    assert stale.edit(setting("facts", title="Mine"))
    assert stale.edit(setting("facts", title="Mine again"))
    assert not stale.edit(setting("text", title="Mine"))
    stale.attempt(stale.undo)
    assert [step.title for step in tab.stored.steps] == ["Mine again", "Find angles", "Theirs"]


def test_keeping_mine_asks_again_if_theirs_has_changed_once_more(tab, stale):
    tab.edit(setting("text", title="Shown"))
    stale.edit(setting("text", title="Mine"))
    tab.edit(setting("text", title="Not shown"))
    stale.resolve(stale.conflicts[0], keep=True)
    assert tab.stored.result_step.title == stale.conflicts[0].clash.changes[0].before == "Not shown"


def test_a_new_title_is_replaced_only_by_choice(tab, stale, actions):
    tab.rename("Theirs")
    stale.rename("Mine")
    assert actions.designs.view(tab.id).title == "Theirs"
    stale.resolve(stale.conflicts[0], keep=True)
    assert actions.designs.view(tab.id).title == "Mine"


def test_a_title_that_only_followed_the_task_is_no_clash(tab, stale, actions):
    tab.edit(lambda design: design.but(task="Write a poem."))
    stale.rename("Mine")
    assert actions.designs.view(tab.id).title == "Mine"


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        (("decide", "overridden", "It is fine."), ("decide", "accepted")),
        (("decide", "overridden", "It is fine."), ("decide", "overridden", "Another reason.")),
        (("decide", "overridden"), ("reword", "My words.")),
        (("reword", "Their words."), ("reword", "My words.")),
        (("reword", "Their words."), ("decide", "overridden")),
    ],
)
def test_a_decision_on_a_finding_is_replaced_only_by_choice(tab, stale, vague, actions, theirs, mine):
    getattr(tab, theirs[0])(vague, *theirs[1:])
    before = actions.reviews.findings(tab.id)
    assert not getattr(stale, mine[0])(vague, *mine[1:])
    actions.findings.accept_all(tab.id, stale.findings)
    assert actions.reviews.findings(tab.id) == before

    stale.resolve(stale.conflicts[0], keep=True)
    [after] = actions.reviews.findings(tab.id)
    assert mine[-1] in (after.state, after.problem, after.reason)


def test_accepting_keeps_the_other_tabs_words(tab, stale, vague, actions):
    tab.reword(vague, "Their words.")
    assert stale.decide(vague, "accepted")
    assert [found.problem for found in actions.reviews.findings(tab.id)] == ["Their words."]


def test_accept_all_leaves_findings_that_the_tab_never_showed(tab, stale, vague, model, actions):
    model.plan_review = objecting(finding("unclear", "text", "How long?"))
    tab.work("review")
    actions.findings.accept_all(tab.id, stale.findings)
    assert actions.reviews.findings(tab.id)[-1].state == "open"


def test_accepting_a_finding_on_a_deleted_agent_does_not_bring_it_back(tab, stale, vague):
    tab.edit(Delete(target="@writer").edit)
    stale.decide(vague, "accepted")
    stale.work("apply_accepted")
    assert "No finding is accepted" in stale.error


@pytest.fixture
def proposal(tab, stale):
    tab.work("request", "Add a legal reviewer")
    stale.load()
    return tab.proposal


def test_a_discarded_proposal_is_kept_only_by_choice(tab, stale, proposal, actions):
    actions.proposals.discard(proposal)
    assert not stale.keep()
    assert tab.stored == tab.design
    stale.resolve(stale.conflicts[0], keep=True)
    assert tab.stored == proposal.design


def test_a_kept_proposal_counts_once_and_is_not_said_to_be_discarded(tab, stale, proposal, actions):
    assert (tab.keep(), stale.keep(), len(actions.designs.history(tab.id))) == (True, True, 2)
    stale.attempt(actions.proposals.discard, proposal)
    assert "was kept elsewhere" in stale.error


def test_a_proposal_is_not_kept_over_an_edit_that_it_did_not_show(tab, stale, model):
    model.request = {"steps": [{"id": "text", "title": "The Planner's"}]}
    stale.work("request", "Retitle the last step")
    tab.edit(setting("text", title="Theirs"))
    assert not stale.keep()
    assert tab.stored.result_step.title == "Theirs"


def test_new_work_does_not_displace_a_proposal_that_the_tab_never_showed(tab, stale):
    tab.work("request", "Add a legal reviewer")
    stale.work("review")
    assert ("Keep or discard" in stale.error, stale.proposal.request) == (True, "Add a legal reviewer")


@pytest.mark.parametrize(
    ("work", "purpose"),
    [(["review"], "plan_review"), (["apply_accepted"], "revision"), (["request", "Add a lawyer"], "request")],
)
def test_work_is_paid_for_once_on_a_double_click_and_from_two_tabs(tab, stale, actions, endpoint, work, purpose):
    actions.findings.add(tab.id, "@writer", "The goal is vague.")
    tab.start(getattr(actions.reviews, work[0]), *work[1:])
    tab.work(*work)
    stale.work(*work)
    assert (len(asked(endpoint, purpose)), tab.error, stale.error) == (1, "", "")


def test_a_team_is_drafted_once(open_tab, actions, endpoint):
    first = open_tab(actions.designs.create(Design(task="Write."), "Created"))
    second = open_tab(first.id)
    first.work("draft")
    second.work("draft")
    first.work("draft")
    assert (len(asked(endpoint, "team")), second.error, "a plan already" in first.error) == (1, "", True)


@pytest.mark.parametrize("is_stopped", [True, False])
def test_the_words_of_a_stopped_or_failed_request_are_kept(tab, actions, model, endpoint, is_stopped):
    model.request = Say(json.dumps({}), hold=threading.Event()) if is_stopped else Fail(401)
    job_id = actions.reviews.request(tab.id, "Add a lawyer")
    until(lambda: asked(endpoint, "request"))
    if is_stopped:
        actions.control.cancel(job_id)
    actions.headless.wait(job_id)
    tab.load()
    assert tab.stopped_request == "Add a lawyer"

    model.request = None
    tab.work("request", tab.stopped_request)
    assert (tab.stopped_request, tab.proposal.request) == ("", "Add a lawyer")
