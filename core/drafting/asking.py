"""Asking the Planner or an observer for a decision, in a prompt that fits the model."""

from collections.abc import Callable

from ..llm.caller import Caller, Decision, Overflow
from ..llm.messages import Json, Message, Speaker
from ..llm.schema import Form
from .stages import StageInputs


async def decide(
    caller: Caller,
    speaker: Speaker,
    inputs: StageInputs,
    messages: Callable[[StageInputs], list[Message]],
    form: type[Form],
    schema: Json,
    use: Callable[[Form], Decision],
) -> Decision:
    """A prompt that is too long is asked again with fewer of the attachments' openings, for as long as it has any."""
    while True:
        try:
            return await caller.decide(speaker, messages(inputs), form, schema, use)
        except Overflow as overflow:
            if not inputs.openings:
                raise
            inputs = inputs.shortened_by(overflow.excess)
