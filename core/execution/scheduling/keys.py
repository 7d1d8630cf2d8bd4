"""A step's key: a hash of each thing that it is told. Stored results, questions and the person's edits hang on it.

So the hashing never changes. The fields that are listed here always enter. Any other field
enters only where it is set, which leaves the key of every step that does not use it as it was.
"""

from collections.abc import Collection, Sequence
from typing import Any

from ...design.model import Agent, Attachment, Step
from ...design.settings import NOMINAL_BUDGETS, Settings
from ...values import Value, fingerprint

STEP = ("id", "title", "instruction", "needs", "inputs", "expected_output")
AGENT = ("name", "profile", "goal", "constraints", "description", "tools", "suggestions", "model")
ATTACHMENT = ("name", "original", "text")
STEERING = ("basis", "memory", "output", "draft", "notes", "written", "sources", "ran_code")
HASHES = ("task", "row", "agents", "attachments", "settings", "inputs", "files", "steering")
SETTINGS = (
    "verify",
    "step_rounds",
    "self_critique",
    "collaborate",
    "dynamic_memory",
    "memory_tokens",
    "output_tokens",
    "tool_turns",
)
SETTINGS_THAT_REACH_NO_STEP = ("effort", "parallel", "review_rounds", "review_in_turn", "plan_changes")


class InputHashes(Value):
    """Set beside an earlier run's, they say why a step is redone."""

    task: str
    row: str
    agents: str
    attachments: str
    settings: str
    inputs: str
    files: str
    steering: str = ""

    @property
    def key(self) -> str:
        return self.hashed_with()

    @property
    def basis(self) -> str:
        """The key before the person steered the step. Their edits are bound to it."""
        return self.but(steering="").key

    @property
    def own_basis(self) -> str:
        """Only what the step itself says. A revision is bound to this, so it outlasts new inputs and settings."""
        return self.but(steering="", inputs="", files="", settings="").key

    def is_based_on(self, basis: str) -> bool:
        """The third form, with the settings, occurs in stored revisions. It is part of their keys, so it must stay."""
        return basis in (self.basis, self.own_basis, self.but(steering="", inputs="", files="").key)

    def hashed_with(self, *more: object) -> str:
        """An id for something that happens within the step, such as a question."""
        return fingerprint(_hashed_fields(self, HASHES), *more)


def row_hash(step: Step) -> str:
    """Its agents and attachments have hashes of their own."""
    return fingerprint(_hashed_fields(step, STEP, but=("agents", "attachments")))


def agents_hash(agents: Sequence[Agent]) -> str:
    return fingerprint([_hashed_fields(agent, AGENT, but=("id",)) for agent in agents])


def attachments_hash(attachments: Sequence[Attachment]) -> str:
    return fingerprint([_hashed_fields(attachment, ATTACHMENT) for attachment in attachments])


def settings_hash(settings: Settings) -> str:
    """An unset budget is hashed as its nominal figure. That figure, when it is given, is hashed as text to differ."""
    budgets = {
        name: str(nominal) if (given := getattr(settings, name)) == nominal else given or nominal
        for name, nominal in NOMINAL_BUDGETS.items()
    }
    return fingerprint(_hashed_fields(settings, SETTINGS, but=SETTINGS_THAT_REACH_NO_STEP) | budgets)


def steering_hash(steering: Value) -> str:
    return fingerprint(_hashed_fields(steering, STEERING))


def _hashed_fields(value: Value, always: Sequence[str], but: Collection[str] = ()) -> dict[str, Any]:
    later = vars(value).keys() - {*always, *but}
    added = value.model_dump(include=later, exclude_defaults=True) if later else {}
    return {name: getattr(value, name) for name in always} | dict(sorted(added.items()))
