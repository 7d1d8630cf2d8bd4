import re

import pytest
from playwright.sync_api import expect

from autoagents_studio.core.design.files import team_file, team_tables
from autoagents_studio.core.design.model import Agent
from autoagents_studio.core.documents.attachments import Upload
from autoagents_studio.examples import EXAMPLES
from support.screen import node
from support.teams import team

pytestmark = pytest.mark.browser

DESIGN = team_file.from_dict(team({"a": "", "b": "a"}))
ODD = '{"a": {b}} $5 and $10 <script>x</script> ![i](x.png) :smile: a_b_c'


def opened_design(page, actions):
    page.wait_for_url(re.compile(r"/design\?.*id=\w+"))
    return actions.designs.view(re.search(r"id=(\w+)", page.url)[1])


def choose(page, title, choice):
    row = page.locator('[class*="st-key-list-row-"]').filter(has=page.get_by_text(title, exact=True))
    row.get_by_role("button", name="More").click()
    page.get_by_role("menuitem", name=choice).click()
    return page.get_by_role("dialog")


def upload(place, files):
    given = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    place.locator("input[type=file]").set_input_files(given)


def test_a_typed_task_survives_another_page_is_drafted_and_is_listed_as_typed(page, actions):
    page.goto("/")
    page.get_by_label("What should the team deliver?").fill(ODD)
    page.get_by_text("Quick", exact=True).click()
    expect(page.get_by_text("The fewest calls")).to_be_visible()
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("heading", name="Settings")).to_be_visible()
    page.get_by_role("link", name="Home").click()
    expect(page.get_by_label("What should the team deliver?")).to_have_value(ODD)
    expect(page.get_by_text("The fewest calls")).to_be_visible()
    page.get_by_role("button", name="Draft a team").click()

    expect(node(page, "Write the text")).to_be_visible()
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    page.get_by_role("link", name="Home").click()
    expect(page.get_by_role("link", name=ODD)).to_be_visible()
    expect(page.get_by_label("What should the team deliver?")).to_have_value("")


def test_an_example_is_opened_and_then_found_by_a_search(page, actions):
    example = EXAMPLES[0]
    actions.designs.create(DESIGN, "Created")
    page.goto("/")
    page.locator(f".st-key-example-{example.key} button").click()
    assert opened_design(page, actions).can_run
    page.get_by_role("link", name="Library").click()
    expect(page.get_by_role("link", name=DESIGN.task)).to_be_visible()
    page.get_by_label("Search designs").fill(example.title.upper())
    expect(page.get_by_text("1 design", exact=True)).to_be_visible()
    expect(page.get_by_role("link", name=example.title)).to_be_visible()


def test_a_run_is_renamed_copied_and_deleted_only_when_confirmed(page, studio):
    studio.run("Count the bees.", team=team({"a": ""}))
    page.goto("/library?shelf=Runs")
    dialog = choose(page, "Count the bees.", "Rename")
    dialog.get_by_label("Name", exact=True).fill("Bees")
    dialog.get_by_role("button", name="Rename").click()
    choose(page, "Bees", "Duplicate")
    choose(page, "Bees (copy)", "Delete").get_by_role("button", name="Keep it").click()
    choose(page, "Bees", "Delete").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("1 run", exact=True)).to_be_visible()
    assert [run["title"] for run in studio.runs()] == ["Bees (copy)"]

    dialog = choose(page, "Bees (copy)", "Export")
    with page.expect_download() as download:
        dialog.get_by_role("button", name="Result (Markdown)").click()
    assert download.value.path().read_text().startswith("Output for 'Do a.'")


def test_a_team_is_exported_in_every_format_and_used_on_a_new_task(page, actions):
    actions.library.save_team(DESIGN, "Note writers")
    page.goto("/library?shelf=Teams")
    dialog, saved = choose(page, "Note writers", "Export"), []
    for label in ("JSON", "YAML", "Excel", "Team table", "Plan table"):
        with page.expect_download() as download:
            dialog.get_by_role("button", name=label).click()
        saved.append(Upload(download.value.suggested_filename, download.value.path().read_bytes()))
    assert [actions.imports.read([file]).design for file in saved[:3]] == [DESIGN] * 3
    assert actions.imports.read(saved[3:]).design.steps == DESIGN.steps

    dialog.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Use on a new task").click()
    page.get_by_label("What should the team deliver?").fill("Thank the volunteers.")
    page.get_by_role("button", name="Use this team").click()
    assert opened_design(page, actions).design == DESIGN.but(task="Thank the volunteers.")


def test_a_plan_alone_is_explained_and_with_its_team_imported(page, actions):
    page.goto("/library")
    page.get_by_role("button", name="Import").click()
    dialog = page.get_by_role("dialog")
    upload(dialog, {"plan.csv": team_tables.to_csv(DESIGN, "plan")})
    expect(dialog.get_by_role("alert")).to_contain_text("Writer")
    upload(dialog, {"team.csv": team_tables.to_csv(DESIGN, "team")})
    expect(dialog).to_contain_text("Found 1 agent and 2 steps")
    dialog.get_by_role("button", name="Open as a design").click()
    assert opened_design(page, actions).design.steps == DESIGN.steps


def test_an_import_is_saved_as_one_team_however_often_it_is_clicked(page, actions):
    page.goto("/library?shelf=Runs")
    page.get_by_role("button", name="Import").click()
    upload(page.get_by_role("dialog"), {"Night shift.yaml": team_file.dumps(DESIGN, "yaml").encode()})
    page.get_by_role("button", name="Save as a team").dblclick(delay=60)
    expect(page.get_by_role("link", name="Night shift")).to_be_visible()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert actions.library.designs("team", "Night shift")[1] == 1


def test_no_table_offers_the_csv_file_in_which_a_cell_could_run_as_a_formula(page, actions):
    page.goto(f"/design?id={actions.designs.create(DESIGN, 'Typed')}")
    page.get_by_role("tab", name="History").click()
    table = page.get_by_test_id("stDataFrame").first
    table.hover()
    expect(table.get_by_role("button", name="Search")).to_be_visible()
    expect(table.get_by_role("button", name="Download as CSV")).to_have_count(0)


def test_a_saved_agent_is_opened_and_changed(page, actions):
    actions.library.save_agent(Agent(id="@a", name="Lawyer", tools=["gone__tool"]))
    page.goto("/library?shelf=Agents")
    page.get_by_role("button", name="Open", exact=True).click()
    page.get_by_label("Profile").fill("Knows contracts.")
    actions.library.change_agent("Lawyer", {"goal": "From another tab."})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert actions.library.saved_agents() == [
        Agent(id="@a", name="Lawyer", profile="Knows contracts.", goal="From another tab.", tools=["gone__tool"])
    ]
