"""An agent's tool calls and their results, as the messages that go back to a model with native tools."""

from collections.abc import Sequence

from ..llm.messages import Message, tool_result
from ..text import clip, clip_all, tokens
from .carry_over import ASK_USER

OLD_RESULT_SHARE = 1 / 100
"""Of the budget, for the opening of each result that no longer fits whole."""


class ToolHistory:
    def __init__(self) -> None:
        self._turns: list[tuple[Message, Sequence[str]]] = []

    def add(self, calls: Message, results: Sequence[str]) -> None:
        self._turns.append((calls, results))

    def fitted(self, budget: int) -> list[Message]:
        """The newest results and the person's answers stay whole. Older results keep only their opening.

        That opening has a fixed length. Were the budget shared out anew on each turn, every message would change each
        time, which no provider could cache and the journal would have to store again.
        """
        messages: list[Message] = []
        left = budget
        for calls, results in reversed(self._turns):
            left -= sum(map(tokens, results))
            if not messages:
                results = clip_all(list(results), budget)
            elif left < 0:
                opening = int(budget * OLD_RESULT_SHARE)
                results = [
                    text if call.name == ASK_USER else clip(text, opening)
                    for call, text in zip(calls.tool_calls, results, strict=True)
                ]
            messages[:0] = calls, *map(tool_result, calls.tool_calls, results)
        return messages
