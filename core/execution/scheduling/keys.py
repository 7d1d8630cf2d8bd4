"""Cache keys: hashes of everything a step receives. Stored results, questions and user edits are bound to them.

The hashing must therefore never change. The fields listed here are always hashed. Any other field is hashed only
when it is set, so adding a field leaves existing keys unchanged.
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
    """One hash per kind of input. Comparing them with an earlier run's shows why a step is redone."""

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
        """The key without the user's edits. Those edits are bound to it."""
        return self.but(steering="").key

    @property
    def own_basis(self) -> str:
        """The key of the step's own definition. Revisions are bound to it, so they survive new inputs and settings."""
        return self.but(steering="", inputs="", files="", settings="").key

    def is_based_on(self, basis: str) -> bool:
        """Whether edits bound to `basis` apply. Some stored revisions also depend on the settings, as the last does."""
        return basis in (self.basis, self.own_basis, self.but(steering="", inputs="", files="").key)

    def hashed_with(self, *more: object) -> str:
        """Derives an id for an event within the step, such as a question."""
        return fingerprint(_hashed_fields(self, HASHES), *more)


def step_hash(step: Step) -> str:
    """Hashes a step's definition. Its agents and attachments are hashed separately."""
    return fingerprint(_hashed_fields(step, STEP, but=("agents", "attachments")))


def agents_hash(agents: Sequence[Agent]) -> str:
    return fingerprint([_hashed_fields(agent, AGENT, but=("id",)) for agent in agents])


def attachments_hash(attachments: Sequence[Attachment]) -> str:
    return fingerprint([_hashed_fields(attachment, ATTACHMENT) for attachment in attachments])


def settings_hash(settings: Settings) -> str:
    """An unset budget is hashed as its nominal value. The same value set explicitly is hashed as text, to differ."""
    budgets = {
        name: str(nominal) if (value := getattr(settings, name)) == nominal else value or nominal
        for name, nominal in NOMINAL_BUDGETS.items()
    }
    return fingerprint(_hashed_fields(settings, SETTINGS, but=SETTINGS_THAT_REACH_NO_STEP) | budgets)


def steering_hash(steering: Value) -> str:
    return fingerprint(_hashed_fields(steering, STEERING))


def _hashed_fields(value: Value, always: Sequence[str], but: Collection[str] = ()) -> dict[str, Any]:
    unlisted = vars(value).keys() - {*always, *but}
    added = value.model_dump(include=unlisted, exclude_defaults=True) if unlisted else {}
    return {name: getattr(value, name) for name in always} | dict(sorted(added.items()))
