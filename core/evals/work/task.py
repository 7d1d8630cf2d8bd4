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
    """Roughly how many tokens of its files a model has to read."""
    computed_tokens = 0
    """The remaining tokens, which code can process."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def files(self) -> dict[str, str]:
        """Generated on demand, since they may be large."""
        return {}

    def rng(self, purpose: str) -> Random:
        return Random(f"{self.recipe.seed} {self.recipe.family} {self.recipe.number} {purpose}")

    def pick_variant(self, variants: Sequence[Variant]) -> Variant:
        """Cycles through the variants in a seeded order, so that each appears once before any repeats."""
        order = Random(f"{self.recipe.seed} {self.recipe.family}").sample(variants, len(variants))
        return order[self.recipe.number % len(order)]


class TextScoredTask(WorkTask, ABC):
    """A task that is scored from the result's text, without running any code."""

    @abstractmethod
    def score(self, result: str) -> TaskScore: ...
