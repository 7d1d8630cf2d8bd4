import pytest
from playwright.sync_api import expect

from autoagents_studio.core.actions.designs import editing
from support.editors import DESIGN
from support.grid import cell
from support.model import finding, objecting
from support.screen import at_rest, card, decide, node, press, saved, show_history, strip
from support.teams import asked

pytestmark = pytest.mark.browser


@pytest.fixture
def id_(actions, model):
    id_ = actions.designs.create(DESIGN, "Created")
    actions.designs.edit(id_, 1, editing.change([("text", {"instruction": "Write it warmly."})]))
    model.team_review = objecting(finding("incomplete", "Writer", "The goal names no audience."))
    model.plan_review = objecting(finding("gap", "all", "Nothing covers the price."))
    actions.headless.wait(actions.reviews.review(id_))
    model.team_review = model.plan_review = None
    return id_


def test_a_stale_tab_shows_the_override_that_it_would_undo(page, context, actions, id_):
    stale = context.new_page()
    for tab in (stale, page):
        tab.goto(f"/design?id={id_}")
        expect(tab.get_by_text("2 findings to review")).to_be_visible()
        at_rest(tab)
    strip(stale, "no audience").click()
    saved(stale)
    decide(page, "no audience", "Override")
    page.get_by_label("Reason").fill("It is for everyone.")
    press(page, "Override it")
    saved(page)

    stale.get_by_role("button", name="Accept", exact=True).click()
    expect(stale.locator("del", has_text="It is for everyone.")).to_be_visible()
    press(stale, "Keep theirs")
    expect(stale.get_by_text("Your edit is not saved yet")).to_have_count(0)
    assert actions.reviews.findings(id_)[0].state == "overridden"


def test_applied_shows_its_diff_and_the_persons_text_is_replaced_only_by_choice(page, model, endpoint, id_):
    model.revision = {
        "agents": [{"name": "Writer", "goal": "Reach nurses."}],
        "steps": [{"id": "text", "instruction": "Write it, with the price."}],
    }
    page.goto(f"/design?id={id_}")
    decide(page, "the price", "Accept all")
    page.get_by_role("button", name="Apply 2 accepted").dblclick()
    expect(page.get_by_text("The Planner would replace what you wrote")).to_be_visible()
    expect(node(page, "Write the text")).to_contain_text("Changed: instruction")
    expect(cell(page, "plan", 2, "Instruction")).to_have_text("Write it warmly.")
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    press(page, "Keep the change")
    expect(cell(page, "plan", 2, "Instruction")).to_have_text("Write it, with the price.")

    show_history(page, "Reviews")
    expect(card(page, "Nothing covers").locator("del").last).to_contain_text("warmly")
    press(page, "Undo")
    expect(card(page, "Nothing covers")).to_contain_text("Not applied")
    assert len(asked(endpoint, "revision")) == 1
