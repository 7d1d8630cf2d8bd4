"""The tool calls that a step plainly calls for. Given the choice, a small model answers at once and makes none."""

import re
from collections.abc import Collection

from ..design.model import Step
from ..llm.messages import Json
from ..text import file_names

Duty = tuple[str, Json]
"""A tool, and those of its arguments that are settled."""


def duties(step: Step, tools: Collection[str], existing: Collection[str], must_search: bool) -> list[Duty]:
    due: list[Duty] = [("search_attachments", {})] if must_search else []
    due += [("write_file", {"path": name}) for name in file_names(step.instruction) if name not in existing][:1]
    due += [("run_python", {})] if re.search(r"\brun(_python)?\b", step.instruction, re.I) else []
    return [duty for duty in due if duty[0] in tools]
