"""A plan that is a table over the attachments. A small model can fill in this form, and not a plan's whole schema."""

import re
from typing import Literal

from pydantic import Field

from ..design.revision import ReplyModel, StepDraft
from ..design.step_fields import ATTACHMENTS
from ..llm.messages import Json
from ..llm.schema import Unusable
from ..text.relevance import terms
from ..text.strings import fold

MAX_COLUMNS = 6
MAX_NAME = 64
SORTING_COLUMN = "status"
LIMITS: dict[str, Json | None] = {"table.columns": {"maxItems": MAX_COLUMNS}}


class Column(ReplyModel):
    name: str
    question: str
    type: Literal["text", "number", "date", "list"] = "text"


class Sorting(ReplyModel):
    wanted: str = Field(min_length=1)
    others: str = Field(min_length=1)


class TableForm(ReplyModel):
    kind: Literal["list", "facts"]
    thing: str
    only: Sorting | None = None
    columns: list[Column] = Field(min_length=1)
    then: str | None = None


class TablePlan(ReplyModel):
    table: TableForm | None = None


def steps_of(table: TableForm, agents: list[str], task: str, each: str = ATTACHMENTS) -> list[StepDraft]:
    """A model that is asked for only the wanted rows lists all. So it sorts every row, and code keeps the wanted."""
    columns = _columns_of_list(table, task) if table.kind == "list" else table.columns
    named = {" ".join(re.findall(r"\w+", column.name))[:MAX_NAME].strip(): column for column in columns}
    fields: list[Json] = [column.model_dump() | {"name": name} for name, column in named.items()]
    step: Json = {"id": "table", "title": table.thing.capitalize(), "agents": agents[:1], "for_each": each}
    step["instruction"] = f"Find every {table.thing}." if table.kind == "list" else f"Read this {table.thing}."
    if table.kind == "list":
        step["rows"] = f"each {table.thing}"
    if only := table.only:
        sorting = {"name": SORTING_COLUMN, "question": f"Is it {only.others} or {only.wanted} now?", "type": "choice"}
        fields = [field for field in fields if fold(field["name"]) != SORTING_COLUMN]
        fields.append(sorting | {"choices": [only.others, only.wanted]})
        step["keep"] = {"field": SORTING_COLUMN, "value": only.wanted}
    last = {"id": "result", "title": "The result", "instruction": table.then, "agents": agents[-1:], "needs": ["table"]}
    steps = [step | {"fields": fields}, *([last | {"expected_output": "The finished result."}] if table.then else [])]
    if not all(name and column.question for name, column in named.items()) or len(set(map(fold, named))) < len(named):
        raise Unusable("Give each column a name of its own, and a question.")
    return [StepDraft.model_validate(one) for one in steps]


def _columns_of_list(table: TableForm, task: str) -> list[Column]:
    """First the one that tells the rows apart. Others are asked for row by row, so only those that the task names."""
    first = max(table.columns, key=lambda one: len(terms(one.name) & terms(table.thing)))
    return [first, *(one for one in table.columns if one is not first and terms(one.name) <= terms(task))]
