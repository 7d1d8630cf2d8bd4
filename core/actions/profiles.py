"""What the models in use can do, as far as the app knows, and the user's corrections of that."""

from dataclasses import dataclass

from ..design.settings import Settings
from ..errors import BadInput
from ..llm.connections import ChosenModel
from ..llm.endpoint import MAIN, Endpoint
from ..llm.presets import BUILT_IN_MODEL
from ..llm.profile import Budgets, ModelProfile, ProfileNotes
from .context import ActionContext


@dataclass(frozen=True)
class ProfileView:
    model: str
    connection: str
    label: str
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
        return [_view(model) for model in self._preferences.connections().in_use()]

    def of(self, model: str, connection: str = MAIN) -> ProfileView:
        return _view(ChosenModel(self._endpoint(connection), model))

    def unset_budget(self, settings: Settings, name: str) -> int | None:
        """What the budget `name` would be if these settings left it unset. None while no model is chosen."""
        try:
            connections = self._preferences.connections()
        except BadInput:
            return None
        return int(getattr(connections.budgets(settings.but(**{name: None})), name))

    def correct(self, model: str, corrections: ModelProfile, connection: str = MAIN) -> None:
        """They take the place of the earlier ones. Steps that have begun keep their budgets."""
        self._context.require_admin()
        context, fixed = corrections.context_tokens, BUILT_IN_MODEL.context_tokens
        if context and fixed and context > fixed and self._endpoint(connection).is_built_in:
            raise BadInput(
                f"The built-in model's context is fixed at {fixed:,} tokens, so it cannot be {context:,}. "
                "For a larger one, connect another model."
            )
        context, reply = context or self.of(model, connection).found.context_tokens, corrections.reply_tokens
        if context and reply and reply > context:
            raise BadInput(
                f"A reply of {reply:,} tokens does not fit in a context of {context:,}. "
                "Lower the longest reply, or correct the context."
            )
        self._change(model, connection, corrected=corrections)

    def forget_refusals(self, model: str, connection: str = MAIN) -> None:
        """For when the server has been set up anew."""
        self._context.require_admin()
        self._change(model, connection, learnt=ModelProfile())

    def _endpoint(self, connection: str) -> Endpoint:
        return self._preferences.connections().named(connection)

    def _change(self, model: str, connection: str, **layers: ModelProfile) -> None:
        address = self._endpoint(connection).address
        self._preferences.change_notes(address, [model], lambda _, notes: notes.but(**layers))


def _view(model: ChosenModel) -> ProfileView:
    endpoint, budgets = model.endpoint, Budgets.of([model.profile], Settings())
    found, notes = endpoint.uncorrected_profile(model.name), endpoint.notes.get(model.name, ProfileNotes())
    return ProfileView(model.name, endpoint.name, model.label, found, notes, budgets)
