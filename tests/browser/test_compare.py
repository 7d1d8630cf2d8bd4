import re

import pytest
from playwright.sync_api import expect

from support.model import prompt
from support.run_page import settled
from support.teams import asked, for_step, team

pytestmark = pytest.mark.browser


def prefers_roses(body):
    roses_first = prompt(body).index("Roses.") < prompt(body).index("Tulips.")
    return {"reasons": "It smells better.", "score_a": 9 if roses_first else 4, "score_b": 4 if roses_first else 9}


def test_a_double_click_on_the_single_call_leads_to_one_comparison(page, actions, endpoint):
    page.goto(f"/compare?a={settled(actions, team({'a': ''}))}")
    page.get_by_role("button", name="Compare with a single call").dblclick(delay=80)
    expect(page.get_by_text("Which is better?")).to_be_visible()
    assert len(asked(endpoint, "single")) == 1


def test_a_single_call_is_voted_on_blind_and_then_judged(page, actions, model, endpoint):
    model.draft, model.single, model.judge = for_step("b", "Roses."), "Tulips.", prefers_roses
    run_id = settled(actions, team({"a": "", "b": "a"}))
    page.goto(f"/run?id={run_id}")
    page.get_by_role("button", name="Compare with a single call").click()

    columns = page.get_by_test_id("stColumn")
    expect(page.get_by_text("Which is better?")).to_be_visible()
    expect(columns).to_have_text([re.compile(rf"^Result {number}\s*(Roses|Tulips)\.\s*$") for number in (1, 2)])
    expect(page.get_by_test_id("stMain")).not_to_contain_text(re.compile("single|team|calls|tokens", re.I))
    assert len(asked(endpoint, "single")) == 1

    tulips = columns.filter(has_text="Tulips.").get_by_role("heading").inner_text()
    page.get_by_role("button", name=tulips).click()
    expect(page.get_by_text("Voting blind, you preferred the single call.")).to_be_visible()
    expect(columns.filter(has_text="Roses.").filter(has_text="Calls")).to_contain_text(
        re.compile(r"the team.*Calls\s*2", re.S)
    )

    page.get_by_role("button", name="Ask a judge").click()
    expect(page.get_by_text("The judge prefers the team")).to_be_visible()
    page.reload()
    expect(page.get_by_text("mean scores 9.0 and 4.0 of 10")).to_be_visible()
    expect(page.get_by_text("you preferred the single call")).to_be_visible()
    assert len(asked(endpoint, "judge")) == 6
