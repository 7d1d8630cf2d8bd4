"""Tasks that are made from a seed and scored by code. A recipe must give the same task in every release."""

from ...batches.parent_plan import Recipe
from .documents import DocumentsTask
from .limits import LimitsTask
from .programs import ProgramTask
from .tables import TableTask
from .task import WorkTask

FAMILIES: dict[str, type[WorkTask]] = {
    "documents": DocumentsTask,
    "tables": TableTask,
    "programs": ProgramTask,
    "limits": LimitsTask,
}


def task_for(recipe: Recipe) -> WorkTask:
    return FAMILIES[recipe.family](recipe)
