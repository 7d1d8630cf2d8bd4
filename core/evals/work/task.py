"""What the families of generated tasks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import TypeVar

from ...batches.parent_plan import Recipe
from ..scoring.grades import TaskScore

Variant = TypeVar("Variant")


class WorkTask:
    title: str
    text: str
    reading_tokens = 0
    """About how much of its files a model has to read."""
    computed_tokens = 0
    """The rest, which code can go through."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def files(self) -> dict[str, str]:
        """Made only on request, since they may be large."""
        return {}

    def chance(self, purpose: str) -> Random:
        return Random(f"{self.recipe.seed} {self.recipe.family} {self.recipe.number} {purpose}")

    def in_turn(self, variants: Sequence[Variant]) -> Variant:
        """So that a short pass meets each variant once before it meets any twice."""
        order = Random(f"{self.recipe.seed} {self.recipe.family}").sample(variants, len(variants))
        return order[self.recipe.number % len(order)]


class ReadTask(WorkTask, ABC):
    """Its result is scored by reading it. A program's has to be run."""

    @abstractmethod
    def score(self, result: str) -> TaskScore: ...
