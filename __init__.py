"""AutoAgents Studio. The names in `__all__` are the whole public API; docs/python.md describes them."""

from typing import TYPE_CHECKING

from .core.errors import BadInput, StudioError

if TYPE_CHECKING:
    from .core.studio import Studio

__all__ = ["BadInput", "Studio", "StudioError"]


def __getattr__(name: str) -> object:
    # The engine's imports take a second, which `autoagents check` and the built-in model's process need not pay.
    if name == "Studio":
        from .core.studio import Studio

        return Studio
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
