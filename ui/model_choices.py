"""What a role in Settings and an agent's row offer for connection, temperature and reasoning effort."""

from typing import Any, get_args

from autoagents_studio.core.views import MAIN, Reasoning

from .session import actions

TEMPERATURES = [tenths / 10 for tenths in (*range(11), 12, 15, 20)]


def options_for(field: str, saved: Any, unset: str) -> dict[Any, str]:
    """Values with their labels. None comes first, and a saved value stays even if it is no usual one."""
    if field == "connection":
        usual: list[Any] = [name for name in actions().configuration.names() if name != MAIN]
    else:
        usual = TEMPERATURES if field == "temperature" else list(get_args(Reasoning))
    values = [value for value in (*usual, saved) if value is not None]
    labels = {value: f"{value:g}" if isinstance(value, float) else value for value in values}
    return {None: MAIN if field == "connection" else unset, **labels}
