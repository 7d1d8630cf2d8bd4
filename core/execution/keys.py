"""A step's key: a hash of each thing that it is told. Stored results, questions and the person's edits hang on it.

So the hashing never changes. The fields of release 0.1.0 are listed here and always enter. A field that was added
since enters only where it is set, which leaves the key of every step that does not use it as it was.
"""

from collections.abc import Collection, Sequence
from typing import Any

from ..design.model import Agent, Attachment, Step
from ..design.settings import FORMER_BUDGETS, Settings
from ..values import Value, fingerprint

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
        """A revision that an earlier release stored is bound to the settings too."""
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
    """A budget that follows from the model's profile is hashed as release 0.1.0's default, whatever it comes to."""
    budgets = {name: getattr(settings, name) or former for name, former in FORMER_BUDGETS.items()}
    return fingerprint(_hashed_fields(settings, SETTINGS, but=SETTINGS_THAT_REACH_NO_STEP) | budgets)


def steering_hash(steering: Value) -> str:
    return fingerprint(_hashed_fields(steering, STEERING))


def _hashed_fields(value: Value, released: Sequence[str], but: Collection[str] = ()) -> dict[str, Any]:
    later = vars(value).keys() - {*released, *but}
    added = value.model_dump(include=later, exclude_defaults=True) if later else {}
    return {name: getattr(value, name) for name in released} | dict(sorted(added.items()))
