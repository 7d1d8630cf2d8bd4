"""The field for a numeric setting, on the Design page and among the defaults."""

from typing import Any

from autoagents_studio.core.views import NOMINAL_BUDGETS, Settings

from ..fields import number_field
from ..session import actions


def setting_input(settings: Settings, name: str, **options: Any) -> int | None:
    return number_field(Settings, name, getattr(settings, name), **hints(settings, name), **options)


def hints(settings: Settings, name: str, help: str = "") -> dict[str, Any]:
    """A budget can be left empty, and then shows the figure that follows from the model."""
    if name not in NOMINAL_BUDGETS:
        return {"help": help or None}
    figure = actions().profiles.unset_budget(settings, name)
    return {
        "placeholder": f"{figure:,}, from the model" if figure else "From the model",
        "help": f"{help} Empty follows the model's profile.".strip(),
    }
