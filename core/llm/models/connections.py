"""The named connections, the choice of model for a role or an agent, and the cost of tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from ...errors import BadInput
from ...sampling import ChosenReasoning, ChosenTemperature, Reasoning
from ...text.strings import fold, one_line, suggest
from ...values import Value
from ..messages import ModelOverrides, Reply, Role, Usage
from . import catalogue
from .endpoint import Endpoint
from .profile import Budgets, ChosenBudgets, ModelProfile


class RoleChoice(Value):
    connection: str | None = None
    """None for the main connection. Agents always use that, unless their own row names another."""
    temperature: ChosenTemperature = None
    reasoning: ChosenReasoning = None


class Roles(Value):
    planner: RoleChoice = RoleChoice()
    observer: RoleChoice = RoleChoice()
    agent: RoleChoice = RoleChoice()


@dataclass(frozen=True)
class ChosenModel:
    endpoint: Endpoint
    name: str
    temperature: float | None = None
    reasoning: Reasoning | None = None

    @property
    def place(self) -> tuple[str, str]:
        """The connection's name and the model's. One model's prices and limits may differ between connections."""
        return self.endpoint.name, self.name

    @property
    def label(self) -> str:
        return self.name if self.endpoint.is_main else f"{self.name} at {self.endpoint.name}"

    @property
    def identity(self) -> object:
        """The model's part of a step's cache key. It is hashed and stored, so its form must not change."""
        is_plain = self.endpoint.is_main and self.temperature is None and self.reasoning is None
        return self.name if is_plain else [*self.place, self.temperature, self.reasoning]

    @property
    def profile(self) -> ModelProfile:
        return self.endpoint.profile(self.name)

    @property
    def has_price(self) -> bool:
        return self.cost(Usage(prompt_tokens=1, completion_tokens=1)) is not None

    def cost(self, usage: Usage) -> float | None:
        return cost(self.endpoint, self.name, usage)


@dataclass(frozen=True)
class Connections:
    main: Endpoint
    others: Sequence[Endpoint] = ()
    roles: Roles = Roles()  # noqa: RUF009 - it is immutable

    def all(self) -> list[Endpoint]:
        return [self.main, *self.others]

    def named(self, name: str | None) -> Endpoint:
        if not name:
            return self.main
        for endpoint in self.all():
            if fold(endpoint.name) == fold(name):
                return endpoint
        raise BadInput(no_such_connection(name, (endpoint.name for endpoint in self.all())))

    def model_for(self, role: Role, own: ModelOverrides | None = None) -> ChosenModel:
        """An agent's own settings override those that Settings has for its role."""
        default: RoleChoice = getattr(self.roles, role)
        if own is None:
            endpoint = self.named(default.connection)
            return ChosenModel(endpoint, endpoint.model_for(role), default.temperature, default.reasoning)
        endpoint = self.named(own.connection or default.connection)
        temperature = default.temperature if own.temperature is None else own.temperature
        return ChosenModel(
            endpoint, endpoint.model_for(role, own.model), temperature, own.reasoning or default.reasoning
        )

    def serving_roles(self) -> list[ChosenModel]:
        return distinct(self.model_for(role) for role in reversed(get_args(Role)))

    def in_use(self) -> list[ChosenModel]:
        """The models that serve a role, and those that an agent gets by naming a connection."""
        return distinct([*self.serving_roles(), *(ChosenModel(one, one.model_for("agent")) for one in self.others)])

    def budgets(self, chosen: ChosenBudgets, models: Iterable[ChosenModel] = ()) -> Budgets:
        """Prompt budgets that suit all of `models`, which default to the models that serve a role."""
        return Budgets.of((model.profile for model in distinct(models) or self.serving_roles()), chosen)

    def steps_at_once(self, wanted: int, agents: Iterable[ModelOverrides] = ()) -> int:
        """The highest concurrency among the agents' connections. Calls to a connection with a lower one queue."""
        names = {agent.connection for agent in agents} or {None}
        return max(self.named(name).calls_at_once(wanted) for name in names)


def no_such_connection(name: str, known: Iterable[str]) -> str:
    return f"There is no connection '{one_line(name, 40)}'. {suggest(name, known)} Or add it in Settings."


def distinct(models: Iterable[ChosenModel]) -> list[ChosenModel]:
    return list({model.place: model for model in models}.values())


def cost_of_reply(endpoint: Endpoint, model: str, reply: Reply) -> float | None:
    """Uses the user's own price, else what the endpoint billed, else the list price. None if unknown, never zero."""
    if reply.cost is not None and model not in endpoint.connection.prices:
        return reply.cost
    return cost(endpoint, model, reply.usage) if reply.usage else None


def cost(endpoint: Endpoint, model: str, usage: Usage) -> float | None:
    if price := endpoint.connection.prices.get(model):
        return (usage.prompt_tokens * price.prompt + usage.completion_tokens * price.completion) / 1_000_000
    return catalogue.list_price(endpoint.connection.url, model, usage)
