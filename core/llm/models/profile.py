"""Model capabilities, and the prompt budgets derived from them. The engine checks these, never a model's name."""

from collections.abc import Iterable
from typing import Literal, Protocol, Self

from pydantic import Field

from ...values import Value

MIN_CONTEXT_TOKENS = 1024
MAX_CONTEXT_TOKENS = 100_000_000
DEFAULT_MEMORY_TOKENS = 8000
DEFAULT_OUTPUT_TOKENS = 4000
# A request reserves its whole limit against the caps, so even a model that could write more starts with this.
LONG_OUTPUT_TOKENS = 16_000
PROMPT_RESERVE_TOKENS = 800
"""Kept free in a prompt for the task, the agent's role and the instruction."""
TIGHT_OUTPUT_TOKENS = 2000
TOKENS_PER_WORD = 2.4
"""Deliberately high, since models overshoot a requested length."""


class ModelProfile(Value):
    """A model's limits and capabilities. None means unknown."""

    context_tokens: int | None = Field(None, ge=MIN_CONTEXT_TOKENS, le=MAX_CONTEXT_TOKENS, title="Context, in tokens")
    reply_tokens: int | None = Field(None, ge=16, le=10_000_000, title="Longest reply, in tokens")
    calls_at_once: int | None = Field(None, ge=1, le=10_000, title="Calls at once")
    tools: Literal["native", "decisions"] | None = Field(None, title="Takes tools")
    """With `decisions`, the agent chooses a tool and its arguments in JSON replies."""
    decisions: Literal["grammar", "schema", "prompt"] | None = Field(None, title="Takes decisions")
    """With `grammar`, the server also enforces a schema's limits on counts. With `prompt`, it is sent no schema."""
    thinks: bool | None = Field(None, title="Thinks before it replies")
    sees_pictures: bool | None = Field(None, title="Sees pictures")
    takes_temperature: bool | None = Field(None, title="Takes a temperature")
    takes_reasoning: bool | None = Field(None, title="Takes a reasoning effort")

    def overlaid(self, *others: "ModelProfile") -> Self:
        """Merges profiles. A later profile's known values override earlier ones."""
        known = {name: value for other in others for name, value in other if value is not None}
        return self.model_copy(update=known) if known else self


class ProfileNotes(Value):
    """What is stored about one model at one endpoint. The profiles are laid over its preset, in this order."""

    listed: ModelProfile = ModelProfile()
    """From the endpoint's list of models."""
    listed_at: float | None = None
    """When a job last asked for that list, since nothing else gave the model's context."""
    learnt: ModelProfile = ModelProfile()
    """From requests that the endpoint refused."""
    corrected: ModelProfile = ModelProfile()
    """The user's corrections in Settings."""
    token_ratio: float | None = None
    """The ratio of reported to estimated prompt tokens, in the latest job."""


class ChosenBudgets(Protocol):
    @property
    def memory_tokens(self) -> int | None: ...

    @property
    def output_tokens(self) -> int | None: ...


class Budgets(Value):
    memory_tokens: int
    """For a step's dynamic memory. Its attachments get as much again."""
    output_tokens: int
    prompt_tokens: int | None = None
    """The tokens available for material in one prompt, if the context length is known."""

    @property
    def most_words(self) -> int | None:
        """The word limit to ask for, if a reply of natural length might be truncated."""
        return round(self.output_tokens / TOKENS_PER_WORD) if self.output_tokens < TIGHT_OUTPUT_TOKENS else None

    @classmethod
    def of(cls, profiles: Iterable[ModelProfile], chosen: ChosenBudgets) -> "Budgets":
        """Budgets that suit all of these models. Values that the user has chosen take precedence."""
        each = [_budgets(profile, chosen) for profile in profiles]
        return cls(
            memory_tokens=min(budgets.memory_tokens for budgets in each),
            output_tokens=min(budgets.output_tokens for budgets in each),
            prompt_tokens=min((budgets.prompt_tokens for budgets in each if budgets.prompt_tokens), default=None),
        )


def _budgets(profile: ModelProfile, chosen: ChosenBudgets) -> Budgets:
    context = profile.context_tokens
    default = LONG_OUTPUT_TOKENS if profile.thinks or profile.reply_tokens else DEFAULT_OUTPUT_TOKENS
    output = chosen.output_tokens or (min(default, context // 5) if context else default)
    output = min(output, profile.reply_tokens or output)
    if context is None:
        return Budgets(memory_tokens=chosen.memory_tokens or DEFAULT_MEMORY_TOKENS, output_tokens=output)
    available = max(context - output - PROMPT_RESERVE_TOKENS, context // 4)
    # A revision's prompt also contains the last draft. Attachments and dynamic memory share what is left.
    memory = max(available - output, available // 2) // 2
    return Budgets(memory_tokens=chosen.memory_tokens or memory, output_tokens=output, prompt_tokens=available)
