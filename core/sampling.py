"""Types for the temperature and reasoning effort of an agent, or of a role in Settings."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from .text.strings import fold


def _normalise_cell(given: object) -> object:
    """Normalise a cell, which may be empty, in any letter case, or have a decimal comma."""
    return fold(given).replace(",", ".") or None if isinstance(given, str) else given


Reasoning = Literal["none", "minimal", "low", "medium", "high"]
"""How hard a model thinks before it replies."""
ChosenReasoning = Annotated[Reasoning | None, BeforeValidator(_normalise_cell)]
ChosenTemperature = Annotated[Annotated[float, Field(ge=0, le=2)] | None, BeforeValidator(_normalise_cell)]
