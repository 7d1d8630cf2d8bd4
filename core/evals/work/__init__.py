"""Tasks that are made from a seed and scored by code. A recipe must give the same task in every release."""

from ...batches.parent_plan import Recipe
from .programs import ProgramTask
from .scattered_facts import DocumentsTask
from .sheet_questions import TableTask
from .task import WorkTask
from .word_limits import LimitsTask

FAMILIES: dict[str, type[WorkTask]] = {
    "documents": DocumentsTask,
    "tables": TableTask,
    "programs": ProgramTask,
    "limits": LimitsTask,
}


def task_for(recipe: Recipe) -> WorkTask:
    return FAMILIES[recipe.family](recipe)
