import pytest

from autoagents_studio import BadInput
from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.actions.runs.runs import RunOptions
from autoagents_studio.core.actions.settings.configuration import Defaults
from autoagents_studio.core.design.files.team_file import from_dict
from autoagents_studio.core.design.model import Agent
from autoagents_studio.core.llm.models.endpoint import Connection
from autoagents_studio.core.store.job_store import Caps
from autoagents_studio.core.views import Upload
from support.teams import team

DESIGN = from_dict(team({"a": ""}))


@pytest.fixture
def ann(studio):
    return studio.actions("ann@example.org", is_admin=False)


@pytest.fixture
def bob(studio):
    return studio.actions("bob@example.org", is_admin=False)


def work_of(person):
    run_id = person.headless.start_run(Order(team=team({"a": ""})), Caps())
    person.headless.wait(run_id)
    return person.designs.create(DESIGN, ""), run_id


def test_not_even_a_reader_or_an_administrator_can_act_on_anothers_work(studio, ann, bob):
    design, run = work_of(ann)
    ann.sharing.share("design", design, ["*"])
    ann.sharing.share("run", run, ["*"])
    for other in (bob, studio.actions("root@example.org")):
        for action, *arguments in (
            (other.designs.view, design),
            (other.designs.edit, design, 1, lambda design: design.but(task="Mine.")),
            (other.reviews.review, design),
            (other.findings.add, design, "", "Bad."),
            (other.runs.approve, design, 1, RunOptions()),
            (other.library.delete_design, design),
            (other.sharing.share, "design", design, []),
            (other.exports.zip, run),
            (other.exports.full_record, run),
            (other.inspection.calls, run),
            (other.runs.reopen, run),
            (other.runs.forecast, DESIGN, run),
            (other.steering.edit_output, run, "a", "Mine."),
            (other.comparisons.start_baseline, run),
            (other.control.cancel, run),
            (other.library.delete_run, run),
            (other.sharing.readers, "run", run),
        ):
            with pytest.raises(BadInput, match="There is no"):
                action(*arguments)
        assert other.library.runs() == other.library.designs() == ([], 0)


@pytest.mark.usefixtures("either_database")
def test_a_share_reaches_only_its_readers_and_only_while_it_lasts(studio, ann, bob):
    design, run = work_of(ann)
    assert bob.sharing.with_me("run", run) == []
    ann.sharing.share("run", run, [" Bob@Example.org "])
    (shared,) = bob.sharing.with_me("run")
    assert (shared.id, shared.owner) == (run, "ann@example.org")
    assert "Output for" in bob.sharing.html(shared)
    assert bob.designs.view(bob.sharing.copy(shared)).design.task == DESIGN.task
    assert studio.actions("eve@example.org").sharing.with_me("run") == bob.sharing.with_me("design", design) == []
    with pytest.raises(BadInput, match="'bob' is not an email address"):
        ann.sharing.share("run", run, ["bob"])
    ann.sharing.share("run", run, [])
    with pytest.raises(BadInput, match="no longer shared"):
        bob.sharing.zip(shared)


def test_a_reader_gets_an_attachment_only_while_the_design_is_shared(ann, bob):
    design = ann.designs.create(ann.designs.with_uploads(DESIGN, [Upload("plan.txt", b"Tuesday.")]), "")
    ann.sharing.share("design", design, ["*"])
    (shared,) = bob.sharing.with_me("design")
    assert bob.sharing.attachment(shared, "plan.txt") == b"Tuesday."
    ann.sharing.share("design", design, [])
    with pytest.raises(BadInput, match="no longer shared"):
        bob.sharing.attachment(shared, "plan.txt")


def test_only_an_administrator_changes_or_tries_out_the_servers_settings(ann, endpoint):
    settings, elsewhere = ann.configuration, Connection(url=endpoint.url, model="scripted")
    for action, *arguments in (
        (settings.connect, elsewhere),
        (ann.connection_tests.check_connection, elsewhere),
        (ann.connection_tests.list_models, elsewhere),
        (settings.add_connection, "Local", elsewhere),
        (settings.remove_connection, "Local"),
        (settings.set_roles, settings.roles()),
        (settings.forget_key, endpoint.url),
        (ann.prices.set_own, []),
        (ann.prices.unpriced_limits,),
        (ann.toolset.forget_tavily_key,),
        (settings.set_defaults, Defaults()),
        (settings.set_calls_at_once, 1),
        (ann.toolset.set_tools, ann.toolset.tools()),
        (ann.toolset.permit, "fetch_page", "allow"),
        (ann.toolset.set_mcp_servers, "{}"),
        (ann.accounts.allow, "ann@example.org", None, None),
        (ann.accounts.accounts,),
        (ann.accounts.adopt_unowned,),
    ):
        with pytest.raises(BadInput, match="Only an administrator"):
            action(*arguments)
    assert endpoint.requests == []


@pytest.mark.usefixtures("either_database")
def test_an_administrator_takes_over_the_work_from_before_sign_in(studio, actions):
    design, run = work_of(actions)
    actions.library.save_agent(Agent(id="@a", name="Old hand"))
    admin = studio.actions("root@example.org")
    assert admin.accounts.has_unowned()
    admin.accounts.adopt_unowned()
    assert (admin.designs.view(design).design, admin.exports.report(run)["status"]) == (DESIGN, "done")
    assert [agent.name for agent in admin.library.saved_agents()] == ["Old hand"]
    assert not admin.accounts.has_unowned()
