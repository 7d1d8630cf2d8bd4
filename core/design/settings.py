"""How a design is drafted and run. An effort is only a preset of the other settings."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from ..errors import BadInput
from ..text.strings import fold, suggest
from ..values import Value
from .fields import explain

Effort = Literal["quick", "standard", "thorough"]

PRESETS: dict[str, dict[str, object]] = {
    "quick": {"review_rounds": 0, "verify": False, "step_rounds": 1, "plan_changes": 0, "dynamic_memory": "direct"},
    "standard": {},
    "thorough": {
        "review_rounds": 3,
        "review_in_turn": True,
        "step_rounds": 5,
        "self_critique": True,
        "dynamic_memory": "extract",
    },
}
NOMINAL_BUDGETS = {"memory_tokens": 8000, "output_tokens": 4000}
"""The settings that default to the model's profile, and the number used for each in a step's key if it does."""


def with_effort(values: Mapping[str, object], effort: str | None) -> dict[str, object]:
    """Merge a separate effort option into the values for `Settings.overridden`."""
    return {**({"effort": effort} if effort else {}), **values}


class Settings(Value):
    effort: Effort = Field("standard", title="Effort")
    parallel: int = Field(8, ge=1, le=256, title="Model calls at once")
    review_rounds: int = Field(2, ge=0, le=10, title="Rounds of review")
    review_in_turn: bool = Field(False, title="Review the team first, then the plan")
    verify: bool = Field(True, title="The Action Observer checks each step")
    step_rounds: int = Field(3, ge=1, le=20, title="Rounds per step")
    self_critique: bool = Field(False, title="Agents criticise their own draft first")
    collaborate: bool = Field(True, title="All of a step's agents take turns")
    plan_changes: int = Field(2, ge=0, le=50, title="Plan changes allowed in a run")
    dynamic_memory: Literal["direct", "digests", "extract"] = Field("digests", title="Dynamic memory")
    memory_tokens: int | None = Field(None, ge=100, le=1_000_000, title="Tokens of dynamic memory")
    output_tokens: int | None = Field(None, ge=16, le=200_000, title="Tokens per reply")
    """None, here and in `memory_tokens`, takes the value from the model's profile."""
    tool_turns: int = Field(12, ge=1, le=100, title="Tool turns per draft")

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        effort = fold(str(given.get("effort", "standard")))
        typed = {name: fold(value) if isinstance(value, str) else value for name, value in given.items()}
        return {**PRESETS.get(effort, {}), **typed, "effort": effort}

    @property
    def uses_action_observer(self) -> bool:
        return self.verify or self.dynamic_memory != "direct"

    def chosen(self) -> dict[str, Any]:
        """The effort, `parallel`, and whatever departs from the effort's preset."""
        preset = Settings(effort=self.effort)
        return {name: value for name, value in self if name in ("effort", "parallel") or value != getattr(preset, name)}

    def overridden(self, values: Mapping[str, object]) -> Self:
        try:
            return self.model_validate({**self.chosen(), **values})
        except ValidationError as error:
            detail = error.errors()[0]
            name = str(detail["loc"][0])
            if detail["type"] == "extra_forbidden":
                raise BadInput(f"There is no setting '{name}'. {suggest(name, Settings.model_fields)}") from None
            raise BadInput(f"The setting '{name}' is wrong: {explain(detail)}.") from None
