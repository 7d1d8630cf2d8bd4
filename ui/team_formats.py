"""The files that a design can be taken away as."""

from collections.abc import Callable
from functools import partial

from autoagents_studio.core.design import tables, team_file
from autoagents_studio.core.design.model import Design

Format = tuple[str, Callable[[], str | bytes]]
"""How the file's name ends, and what makes its content."""

ABOUT_EXPORTS = "Attachments go by name only. The two CSV tables hold neither the task nor the settings."


def formats_of(design: Design) -> dict[str, Format]:
    return {
        "Team file (JSON)": (".json", partial(team_file.dumps, design, "json")),
        "Team file (YAML)": (".yaml", partial(team_file.dumps, design, "yaml")),
        "Workbook (Excel)": (".xlsx", partial(tables.to_xlsx, design)),
        "Team table (CSV)": ("-team.csv", partial(tables.to_csv, design, "team")),
        "Plan table (CSV)": ("-plan.csv", partial(tables.to_csv, design, "plan")),
    }
