"""How a model is asked to reply, as an agent's row or a role in Settings sets it."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from .text.strings import fold


def _as_typed(given: object) -> object:
    """A cell may be empty, in any letter case, or have a decimal comma."""
    return fold(given).replace(",", ".") or None if isinstance(given, str) else given


Reasoning = Literal["none", "minimal", "low", "medium", "high"]
"""How hard a model thinks before it replies."""
ChosenReasoning = Annotated[Reasoning | None, BeforeValidator(_as_typed)]
ChosenTemperature = Annotated[Annotated[float, Field(ge=0, le=2)] | None, BeforeValidator(_as_typed)]
