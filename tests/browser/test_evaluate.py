import json
import re

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.actions.evaluations.eval_orders import EvalOrder
from autoagents_studio.core.store.job_store import Caps

pytestmark = pytest.mark.browser

AWKWARD = '{"a": {b}} $5 and $10 <script>x</script> ![i](/never.png) :smile: www.example.com -> a_b_c'


def test_uploaded_cases_are_estimated_run_and_opened(page, model):
    model.single = "Red, of course."
    page.goto("/evaluate")
    page.get_by_text("Your own cases").click()
    expect(page.get_by_text("Your cases, as CSV")).to_be_visible()
    cases = {"name": "cases.csv", "mimeType": "text/csv", "buffer": b"Task;Words\nColours;red, blue\nOne;red\n"}
    page.locator("input[type=file]").set_input_files(cases)
    expect(page.get_by_text("Estimate for 2 tasks: 2 calls")).to_be_visible()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text("Done", exact=True)).to_be_visible()
    expect(page.locator("#glide-cell-2-0")).to_have_text("75.0")
    page.get_by_role("tab", name="Tasks").click()
    expect(page.locator("#glide-cell-2-0")).to_have_text("Colours")
    box = page.get_by_test_id("data-grid-canvas").bounding_box()
    with page.context.expect_page() as opened:
        page.mouse.move(box["x"] + 20, box["y"] + 52, steps=3)
        page.mouse.click(box["x"] + 22, box["y"] + 52, delay=100)
    expect(opened.value).to_have_url(re.compile(r"/run\?id=\w+"))
    expect(opened.value.get_by_text("Red, of course.").first).to_be_visible()


def test_a_capped_evaluation_is_resumed_and_judged_blind(page, actions, model):
    model.single, model.draft = "From one call.", "From the team."
    questions = "q.jsonl", json.dumps({"turns": [AWKWARD]}).encode()
    study = actions.eval_orders.study(EvalOrder("open", [questions], ["standard"], effort="quick"))
    eval_id = actions.evaluations.start(study, Caps(calls=2))
    actions.headless.wait(eval_id)
    page.goto(f"/evaluate?id={eval_id}")
    page.get_by_role("button", name="Raise the cap").click()
    page.get_by_label("Cap on calls").fill("50")
    page.get_by_label("Cap on calls").press("Enter")
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("Done", exact=True)).to_be_visible()
    page.get_by_role("tab", name="Judge blind").click()
    expect(page.get_by_text(AWKWARD, exact=True)).to_be_visible()
    expect(page.locator(".prose")).to_have_count(2)
    ours = page.locator(".prose").all_inner_texts().index("From the team.") + 1
    page.get_by_role("button", name=f"Answer {ours} is better").click()
    expect(page.get_by_text("You have judged every pair")).to_be_visible()
    assert [one.score for one in actions.evaluations.voted_scores(actions.evaluations.results(eval_id))] == [100]
