"""What the models in use can do, as far as the app knows, and the user's corrections of that."""

from dataclasses import dataclass

from ..design.settings import Settings
from ..errors import BadInput
from ..llm.presets import BUILT_IN_MODEL
from ..llm.profile import Budgets, ModelProfile, ProfileNotes
from .context import ActionContext


@dataclass(frozen=True)
class ProfileView:
    model: str
    found: ModelProfile
    """From the model's preset, the endpoint's list and its refusals."""
    notes: ProfileNotes
    budgets: Budgets
    """For a design that sets none of its own."""

    @property
    def in_force(self) -> ModelProfile:
        return self.found.overlaid(self.notes.corrected)


class Profiles:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._preferences = context.store.preferences

    def in_use(self) -> list[ProfileView]:
        """Of the models that serve a role."""
        return [self.of(model) for model in self._preferences.endpoint().models()]

    def of(self, model: str) -> ProfileView:
        endpoint = self._preferences.endpoint()
        notes = endpoint.notes.get(model, ProfileNotes())
        return ProfileView(model, endpoint.uncorrected_profile(model), notes, endpoint.budgets(Settings(), [model]))

    def unset_budget(self, settings: Settings, name: str) -> int | None:
        """What the budget `name` would be if these settings left it unset. None while no model is chosen."""
        try:
            endpoint = self._preferences.endpoint()
        except BadInput:
            return None
        return int(getattr(endpoint.budgets(settings.but(**{name: None})), name))

    def correct(self, model: str, corrections: ModelProfile) -> None:
        """They take the place of the earlier ones. Steps that have begun keep their budgets."""
        self._context.require_admin()
        context, fixed = corrections.context_tokens, BUILT_IN_MODEL.context_tokens
        if context and fixed and context > fixed and self._preferences.endpoint().is_built_in:
            raise BadInput(
                f"The built-in model's context is fixed at {fixed:,} tokens, so it cannot be {context:,}. "
                "For a larger one, connect another model."
            )
        context, reply = context or self.of(model).found.context_tokens, corrections.reply_tokens
        if context and reply and reply > context:
            raise BadInput(
                f"A reply of {reply:,} tokens does not fit in a context of {context:,}. "
                "Lower the longest reply, or correct the context."
            )
        self._change(model, corrected=corrections)

    def forget_refusals(self, model: str) -> None:
        """For when the server has been set up anew."""
        self._context.require_admin()
        self._change(model, learnt=ModelProfile())

    def _change(self, model: str, **layers: ModelProfile) -> None:
        self._preferences.change_notes(
            self._preferences.endpoint().address, [model], lambda _, notes: notes.but(**layers)
        )
