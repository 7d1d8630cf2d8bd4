"""The same job on other material: references, groups, updates, notes that lapse, and saved teams."""

from base64 import b64encode

import pytest

from autoagents_studio.core.actions.runs.saved_team_runs import RunOrder
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Design
from autoagents_studio.core.documents.attachments import Upload
from autoagents_studio.core.errors import BadInput
from support.command import reported
from support.contracts import CONTRACTS, reader, reviewing, shown
from support.model import PLAN, TEAM, prompt
from support.teams import asked, team

JOB = reviewing(memo=True, for_each="folders") | {"attachments": ["*"], "references": ["style.txt"]}
JOB["settings"] = {"effort": "quick"}
FIRST = {"acme/contract.txt": CONTRACTS["acme.txt"], "acme/rider.txt": "A rider.", "birch.txt": CONTRACTS["birch.txt"]}
FIRST |= {"cedar.txt": "Under the laws of Peru.", "style.txt": "Write under the laws of Style."}
NEXT = {name: FIRST[name] for name in ("acme/contract.txt", "acme/rider.txt")}
NEXT |= {"birch.txt": "Now under the laws of Chile.", "dune.txt": "Under the laws of Oman."}
CHANGES = {"added": ["dune.txt"], "changed": ["birch.txt"], "removed": ["cedar.txt"]}


@pytest.fixture
def folder(tmp_path):
    def written(texts, name="next"):
        for path, text in texts.items():
            (file := tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return [tmp_path / name]

    return written


@pytest.fixture
def first(studio, model, folder):
    model.fields = reader()
    return studio.run(team=JOB, attach=folder(FIRST, "first"))


def laws(report):
    return {item["item"]: item["data"]["law"] for item in report["steps"][0]["items"]}


def test_a_folder_is_one_item_and_a_reference_is_none_but_reaches_every_step(first, endpoint):
    assert laws(first) == {"acme": "Ohio", "birch.txt": "Spain", "cedar.txt": "Peru"}
    assert sum("A rider." in shown(body) and "Ohio" in shown(body) for body in asked(endpoint, "fields")) == 1
    assert all("laws of Style" in prompt(body) for body in endpoint.requests)
    assert shown(asked(endpoint, "draft")[0]) == FIRST["style.txt"]
    assert "changes" not in first


def test_a_reference_is_no_evidence(studio, model, folder):
    model.fields = reader(law={"quote": "laws of Style", "value": "Style"})
    assert {row["law"]["state"] for row in studio.run(team=JOB, attach=folder(FIRST))["steps"][0]["evidence"]} == {
        "not_found"
    }


@pytest.mark.parametrize("way", ["from", "from with the team", "update"])
def test_next_month_costs_only_what_changed_and_a_file_that_is_gone_is_gone(
    studio, actions, first, endpoint, folder, way
):
    endpoint.requests.clear()
    if way == "update":
        report = studio.update(first["id"], attach=folder(NEXT))
    else:
        report = studio.run(team=JOB if "team" in way else None, from_run=first["id"], attach=folder(NEXT))
    assert laws(report) == {"acme": "Ohio", "birch.txt": "Chile", "dune.txt": "Oman"}
    assert (report["changes"], report["warnings"], len(endpoint.requests)) == (CHANGES, [], 3)
    changes = actions.inspection.changes(report["id"])
    assert [(one.row, one.field, one.before, one.after) for one in changes.rows] == [
        ("birch.txt", "law", "Spain", "Chile"),
        ("dune.txt", "", None, "law: Oman; fee: not stated"),
        ("cedar.txt", "", "law: Peru; fee: not stated", None),
    ]
    assert (changes.text, list(changes.files)) == ((first["result"], report["result"]), ["terms.csv"])


def test_with_nothing_supplied_the_material_carries_over(studio, first):
    report = studio.run(team=JOB, from_run=first["id"])
    assert (laws(report), report["usage"]["calls"], report["warnings"]) == (laws(first), 0, [])


def test_a_file_that_is_carried_over_beside_supplied_ones_is_named(studio, folder):
    earlier = studio.run(team=team({"a": ""}), attach=folder(CONTRACTS, "first"))
    (warning,) = studio.run(from_run=earlier["id"], attach=folder({"birch.txt": "New."}))["warnings"]
    assert warning.endswith("earlier copies were used: acme.txt.")


def test_a_scheduler_keeps_to_one_id_and_pays_from_the_latest_run(first, folder):
    arguments = "update", first["id"], "--attach", folder(NEXT)[0]
    assert reported(*arguments)["changes"] == CHANGES
    assert reported(*arguments)["usage"]["calls"] == 0


def test_an_update_needs_material(studio, first):
    with pytest.raises(BadInput, match="There is no material"):
        studio.update(first["id"], attach=[])


@pytest.mark.parametrize("permanent", [False, True])
def test_a_note_lapses_with_new_inputs_unless_it_is_made_permanent(studio, actions, first, endpoint, folder, permanent):
    revised = reported("revise", first["id"], "Leave the memo as it is.", *["--permanent"] * permanent)
    assert [step["reused"] for step in revised["steps"]] == [True, False]
    assert "Their note comes before" in prompt(asked(endpoint, "draft")[-1])
    (scope,) = map(prompt, asked(endpoint, "revision_scope"))
    assert all(words in scope for words in ("Read it.", "Which law governs it?", "| acme | Ohio |"))
    assert actions.updates.notes(revised["id"]) == [("memo", "Leave the memo as it is.")] * (not permanent)

    studio.update(revised["id"], attach=folder(NEXT))
    told = prompt(asked(endpoint, "draft")[-1])
    assert ("Leave the memo" in told, "Their note comes before" in told, revised["result"] in told) == (
        permanent,
        False,
        False,
    )


def test_a_team_that_was_saved_with_a_document_does_not_use_it_in_silence(actions, endpoint):
    design = actions.designs.with_uploads(team_file.from_dict(team({"a": ""})), [Upload("acme.txt", b"Acme's.")])
    actions.designs.create(design, "Saved by an earlier release", "Old", kind="team")
    actions.library.save_team(design, "New")

    def run(name, **files):
        sent = [{"name": file, "base64": b64encode(data).decode()} for file, data in files.items()]
        actions.headless.wait(run_id := actions.remote.start(RunOrder(team=name, attachments=sent)))
        return shown(endpoint.requests[-1]), actions.exports.report(run_id)["warnings"]

    assert run("Old", birch=b"Birch's.") == run("New", birch=b"Birch's.") == ("Birch's.", [])
    assert run("Old")[1][0].endswith("acme.txt.")
    with pytest.raises(BadInput, match="takes attachments like"):
        run("New")


def test_the_planner_proposes_references_groups_and_what_a_step_gets(actions, model, endpoint):
    uploads = [Upload(name, b"Text.") for name in ("form.txt", "acme.txt", "rider.txt", "birch.txt")]
    model.team = {
        "agents": TEAM,
        "references": ["FORM.txt", "none"],
        "groups": [{"name": "Acme", "attachments": ["acme.txt", "rider.txt"]}],
    }
    model.plan = {"steps": [PLAN[0] | {"for_each": "folders"}, PLAN[1] | {"attachments": ["Birch.txt"]}, PLAN[2]]}
    id_ = actions.designs.create(Design(task="Review."), "Typed")
    actions.designs.edit(id_, 1, lambda design: actions.designs.with_uploads(design, uploads))
    actions.headless.wait(actions.reviews.draft(id_))
    design = actions.designs.view(id_).design
    assert [(item.is_reference, item.group) for item in design.attachments] == [
        (True, ""),
        (False, "Acme"),
        (False, "Acme"),
        (False, ""),
    ]
    assert design.steps[1].attachments == ("birch.txt",)
    assert 'belong together, as "Acme": acme.txt, rider.txt' in prompt(asked(endpoint, "plan")[0])


def test_an_update_after_a_revision_is_labelled_by_its_attachments_alone(studio, actions, first, folder):
    report = studio.update(studio.revise(first["id"], "Shorter.")["id"], attach=folder(NEXT))
    assert actions.runs.labels([actions.runs.find(report["id"])]) == {report["id"]: "Run 3: attachments changed"}


def test_a_step_with_only_references_is_not_told_to_cite_them(first, endpoint):
    assert "square brackets" not in prompt(asked(endpoint, "draft")[0])
