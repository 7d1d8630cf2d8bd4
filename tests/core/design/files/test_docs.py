import re

from autoagents_studio.core.design import rules
from autoagents_studio.core.design.files import importing, team_tables
from autoagents_studio.core.design.model import PREDEFINED_TOOLS
from autoagents_studio.core.design.settings import PRESETS, Settings
from support import paths

PAGE = (paths.ROOT / "docs" / "team-file.md").read_text(encoding="utf-8")


def test_the_pages_examples_can_run():
    blocks = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.S)
    as_yaml, as_json, team, plan = ((f"example.{kind}", text.encode()) for kind, text in blocks)
    designs = [
        importing.load([as_yaml]),
        importing.load([as_json]),
        importing.load([team, plan], importing.load([as_json])),
    ]
    assert [(len(design.steps), rules.errors(design)) for design in designs] == [(2, []), (1, []), (2, [])]


def test_the_page_names_every_field_and_tool():
    names = (*team_tables.COLUMNS["team"], *team_tables.COLUMNS["plan"], *PREDEFINED_TOOLS)
    assert [name for name in names if f"`{name}`" not in PAGE] == []


def test_the_page_gives_every_settings_range_and_presets():
    for name, field in Settings.model_json_schema()["properties"].items():
        if name != "effort":
            values, *presets = re.search(rf"^\| `{name}` \| (.*)", PAGE, re.M)[1].split(" | ")[:4]
            assert presets == [str(getattr(Settings(effort=effort), name)).lower() for effort in PRESETS]
            bounds = field.get("anyOf", [field])[0]
            assert "minimum" not in bounds or values == f"{bounds['minimum']} to {bounds['maximum']}"
