"""What the benchmark asks of one way to use an engine."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from pathlib import Path

from ..plans import Items, Plan

MODEL = "scripted"
KEY = "none"
ROLE = "You are a writer. Write well."

Run = Callable[[], Awaitable[object]]


class Form(ABC):
    def __init__(self, url: str, folder: Path) -> None:
        self.url = url
        self.folder = folder

    @abstractmethod
    def prepare(self, plan: Plan) -> Run:
        """Build the graph and its agents. Only the run that this returns is timed."""

    def prepare_edit(self, plan: Plan, edited: Plan) -> tuple[Run, Run]:
        """A run of the plan, and then one of the edited plan that reuses what this form can."""
        return self.prepare(plan), self.prepare(edited)

    def prepare_items(self, items: Items) -> Run:
        raise NotImplementedError

    async def close(self) -> None:  # noqa: B027 - most forms hold nothing open
        pass
