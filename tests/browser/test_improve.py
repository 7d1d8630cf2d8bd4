from playwright.sync_api import expect

from autoagents_studio.core.actions.headless import Order
from autoagents_studio.core.store.job_store import Caps
from support.grid import cell
from support.hidden_rule import CASES, RULE, TEAM, follow_hidden_rule
from support.screen import at_rest, press, strip


def test_a_hidden_rule_comes_back_as_a_finding_with_its_evidence(page, actions, model):
    follow_hidden_rule(model)
    team_id = actions.library.save_team(actions.headless.checked(TEAM), "Letters")
    page.goto(f"/design?id={team_id}")
    at_rest(page)
    press(page, "Review")
    page.get_by_role("menuitem", name="Improve it on your cases").click()
    expect(page.get_by_role("heading", name="Improve a team")).to_be_visible()
    at_rest(page)
    page.locator("input[type=file]").set_input_files(
        {"name": "c.csv", "mimeType": "text/csv", "buffer": CASES.encode()}
    )
    expect(page.get_by_text("Estimate for 10 cases, 4 of them held out")).to_be_visible()
    page.get_by_role("button", name="Start").dblclick(delay=80)
    expect(page.get_by_text("the team scores 0% as it was, and 100% with the changes")).to_be_visible()
    assert len(actions.improvements.listed()) == 1

    press(page, "Accept or override them")
    strip(page, "The replies lack a sign-off.").click()
    finding = page.locator(".st-key-row")
    expect(finding).to_contain_text("Fixes 6 cases, breaks none")
    expect(finding.locator("ins")).to_contain_text("Kind regards")
    at_rest(page)
    press(page, "Accept")
    expect(cell(page, "plan", 1, "Instruction")).to_have_text(f"Write the reply. {RULE}")


def test_a_corrected_result_is_saved_as_a_case_without_leaving_its_field(page, actions):
    actions.headless.wait(run_id := actions.headless.start_run(Order(team=TEAM, parameters={"sender": "Ann"}), Caps()))
    page.goto(f"/run?id={run_id}")
    at_rest(page)
    press(page, "More")
    press(page, "Save as a case")
    page.get_by_label("Words that a result must contain").fill("kind regards")
    page.get_by_label("The right result").fill("Dear Ann. Kind regards")
    press(page, "Save the case")
    expect(page.get_by_text("Saved to 'My cases', which has 1 case.")).to_be_visible()
    (case,) = actions.saved_cases.cases("My cases").values()
    assert ("Dear Ann. Kind regards" in case.rubric, case.expected) == (True, (("kind regards",),))
    page.goto("/library?shelf=Cases")
    expect(page.get_by_text("kind regards · graded against your result")).to_be_visible()
