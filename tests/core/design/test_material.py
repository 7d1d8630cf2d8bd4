import pytest

from autoagents_studio.core.design import edits, material, rules
from autoagents_studio.core.design.files import importing, team_file, team_tables
from autoagents_studio.core.design.model import Attachment
from autoagents_studio.core.errors import BadInput
from support.teams import team


def supplied(*names):
    return [Attachment(name=name, original=name, text=name) for name in names]


def design(**top):
    return team_file.from_dict(team({"a": "", "b": "a"}) | top)


def names(attachments):
    return [item.name for item in attachments]


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [("*", ["a/b/c.PDF", "[x]?.txt"]), ("*.pdf", ["a/b/c.PDF"]), ("[x]?*", ["[x]?.txt"]), ("?*", []), ("[a]*", [])],
)
def test_only_the_star_is_special_and_no_pattern_matches_a_reference(pattern, matched):
    files = material.attach(design(references=["form.pdf"]), supplied("form.pdf", "a/b/c.PDF", "[x]?.txt"))
    files = edits.change(files, "a", {"attachments": [pattern]})
    assert names(files.attachments_of(files.steps[0])) == [*matched, "form.pdf"]
    assert bool(rules.missing_inputs(files)) == (not matched)


def test_patterns_and_references_travel_in_a_team_file_and_a_workbook():
    written = design(attachments=["*"], references=["form, new.docx"])
    filled = material.attach(written, supplied("acme.txt", "form, new.docx"))
    assert team_file.from_dict(team_file.to_dict(filled)) == written
    assert importing.load([("team.xlsx", team_tables.to_xlsx(filled))]) == written
    with pytest.raises(BadInput, match="is a pattern"):
        design(references=["*.docx"])


def test_a_step_after_a_loop_gets_the_references_and_a_rule_catches_a_file_that_it_will_not_get():
    files = material.attach(design(references=["form.docx"]), supplied("form.docx", "x/acme.txt", "me.txt"))
    files = edits.change(files, "a", {"for_each": "folders"})
    files = edits.change(files, "b", {"instruction": "Fill in form.docx from ACME.txt."})
    assert names(files.attachments_of(files.steps[1])) == ["form.docx"]
    assert [(one.target, one.message[:22], one.blocks) for one in rules.files_out_of_reach(files)] == [
        ("b", "it names 'x/acme.txt',", False)
    ]
    assert not list(rules.files_out_of_reach(edits.change(files, "b", {"attachments": ["x/*"]})))


def test_a_saved_team_keeps_its_references_and_tests_and_asks_for_its_material():
    files = material.attach(
        design(references=["form.docx"]), supplied("form.docx", "acme.txt", "costs.csv", "test_it.py")
    )
    files = edits.change(files, "a", {"attachments": ["costs.csv"], "checks": {"tests": ["test_it.py"]}})
    saved = material.as_team(files)
    assert (saved.patterns, names(saved.references)) == (("*",), ["form.docx", "test_it.py"])
    assert (saved.material, material.as_team(saved)) == ([Attachment(name="costs.csv")], saved)


def test_a_lone_file_takes_the_place_of_the_one_that_a_step_names():
    files = edits.change(material.attach(design(), supplied("acme.txt")), "a", {"attachments": ["acme.txt"]})
    other = material.with_material(files, supplied("birch.txt"))
    assert (names(other.attachments), other.steps[0].attachments) == (["birch.txt"], ("birch.txt",))
