import importlib
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from autoagents_studio import core
from autoagents_studio.core.design.fields import with_fields_of
from autoagents_studio.core.design.files import team_file, team_tables
from autoagents_studio.core.design.model import Agent, Step
from autoagents_studio.core.errors import BadInput

NEW_FIELDS = """
    readers: Annotated[tuple[str, ...], FieldSpec("Who reads it", omit_default=True)] = ()
    pages: Annotated[int | None, FieldSpec("Most pages", omit_default=True)] = None
"""


@pytest.fixture
def extended(tmp_path, monkeypatch):
    """A copy of `core.design` whose only change is that `Step` declares two more fields."""
    copy = shutil.copytree(Path(team_file.__file__).parents[1], tmp_path / "core" / "extended")
    source = (copy / "model.py").read_text(encoding="utf-8")
    end_of_fields = source.index("\n    @property", source.index("class Step("))
    (copy / "model.py").write_text(source[:end_of_fields] + NEW_FIELDS + source[end_of_fields:], encoding="utf-8")
    monkeypatch.setattr(core, "__path__", [*core.__path__, str(copy.parent)])
    package = f"{core.__name__}.extended"
    modules = {
        "team_file": "files.team_file",
        "tables": "files.team_tables",
        "files": "files.importing",
        "edits": "edits",
        "diff": "diff",
    }
    yield SimpleNamespace(**{name: importlib.import_module(f"{package}.{path}") for name, path in modules.items()})
    for name in [name for name in sys.modules if name.startswith(package)]:
        del sys.modules[name]


def test_a_newly_declared_field_reaches_the_team_file_the_tables_and_the_diff(extended, document):
    plain = extended.team_file.from_dict(document)
    document["steps"][0] |= {"Readers": ["Ana", "Bo"], "pages": "0"}
    design = extended.team_file.from_dict(document)

    assert extended.team_file.to_dict(design)["steps"][0].items() >= {"readers": ["Ana", "Bo"], "pages": 0}.items()
    assert extended.files.load([("plan.csv", extended.tables.to_csv(design, "plan"))], plain) == design
    assert extended.files.load([("team.xlsx", extended.tables.to_xlsx(design))]) == design
    assert [(change.summary, change.after) for change in extended.diff.diff(plain, design)] == [
        ("Changed the step 'Facts': who reads it", "Ana, Bo"),
        ("Changed the step 'Facts': most pages", "0"),
    ]


def test_a_team_that_uses_no_new_field_exports_as_before(extended, document, design):
    same = extended.team_file.from_dict(document)
    assert extended.team_file.dumps(same) == team_file.dumps(design)
    assert extended.tables.to_csv(same, "plan") == team_tables.to_csv(design, "plan")


def test_a_wrong_value_in_a_new_field_is_refused_by_name(extended, document):
    document["steps"][1]["pages"] = "many"
    with pytest.raises(BadInput, match="Step 2, field 'pages'"):
        extended.team_file.from_dict(document)


def test_unused_attachments_have_a_column_but_no_field_in_the_team_file(design):
    assert "attachments" not in team_file.dumps(design)
    assert team_tables.to_csv(design, "plan").splitlines()[0].endswith(b'"expected_output","attachments"')


@pytest.mark.parametrize(
    ("row", "first", "not_asked"),
    [
        (Agent, "name", {"id", "model", "connection", "temperature", "reasoning"}),
        (Step, "id", {"no_attachments"}),
    ],
)
def test_the_planner_is_given_the_fields_that_ask_and_must_fill_in_only_the_first(row, first, not_asked):
    schema = with_fields_of(row, for_planner=True)(BaseModel).model_json_schema()
    assert list(schema["properties"]) == [name for name in row.model_fields if name not in not_asked]
    assert schema["required"] == [first]
    assert schema["properties"][first]["description"] in ("job title", "one word")
