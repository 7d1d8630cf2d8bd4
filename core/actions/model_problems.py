"""Checks designs and spending limits against the configured models and connections.

A limit in dollars stops every run on a model that has no price, so both Settings and new jobs reject that combination.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from ..design.model import Agent, Design
from ..design.rules import Problem, agent_problem
from ..errors import BadInput
from ..llm.models.connections import Connections, no_such_connection
from ..llm.models.endpoint import MAIN
from ..store import Store
from ..store.caps import EVERYONE, allowance_of, no_price_for
from ..store.job_store import Caps
from ..text.strings import fold, money, one_line
from .action_context import ActionContext


@dataclass(frozen=True)
class UnpricedLimit:
    limit: str
    model: str

    @property
    def notice(self) -> str:
        return (
            f"{self.limit} cannot be enforced without a price for '{one_line(self.model)}'. "
            "Give it one under Settings › Prices (0 if it is free), or limit tokens in place of dollars."
        )


def unpriced_limits(store: Store) -> list[UnpricedLimit]:
    limits = [
        f"The allowance of {money(caps.cost)} for {'everyone' if name == EVERYONE else name}"
        for name, caps in store.accounts.allowances().items()
        if caps.cost is not None
    ]
    if (cap := store.preferences.defaults().caps.cost) is not None:
        limits.append(f"The default cap of {money(cap)}")
    return [UnpricedLimit(limit, model) for limit in limits for model in _unpriced_models(store)]


@contextmanager
def refusing_unpriced_limits(store: Store) -> Iterator[None]:
    """Rolls back a change that leaves a dollar limit on an unpriced model.

    Existing cases, which a change of environment can cause, are ignored, so that they can be fixed one at a time.
    """
    with store.transaction():
        before = unpriced_limits(store)
        yield
        if added := [limit for limit in unpriced_limits(store) if limit not in before]:
            raise BadInput(f"Nothing was saved. {added[0].notice}")


def _unpriced_models(store: Store) -> list[str]:
    try:
        connections = store.preferences.connections()
    except BadInput:  # no model is chosen yet, and choosing one is checked
        return []
    return [model.label for model in connections.serving_roles() if not model.has_price]


def refuse_unpriced(context: ActionContext, design: Design, caps: Caps) -> None:
    """If a cap or the user's allowance is in dollars, each model that the design uses needs a price."""
    store, user = context.store, context.user
    if caps.cost is None and not (user and allowance_of(store.database, user).cost is not None):
        return
    connections = store.preferences.connections()
    models = [connections.model_for("observer"), *(connections.model_for("agent", own) for own in design.agents)]
    if not design.agents:  # they are still to be drafted
        models += connections.serving_roles()
    if unpriced := [model.label for model in models if not model.has_price]:
        raise BadInput(no_price_for(repr(unpriced[0])))


def unknown_connections(store: Store, design: Design) -> list[Problem]:
    """Finds agents whose connection does not exist. This blocks a run, but not an import from another machine."""
    known = {fold(name): name for name in (MAIN, *store.preferences.other_connections().by_name)}
    return [
        agent_problem(design, agent, f"it cannot run here. {no_such_connection(agent.connection, known.values())}")
        for agent in design.agents
        if agent.connection and fold(agent.connection) not in known
    ]


def ignored_choices(store: Store, design: Design) -> list[Problem]:
    if customised := [
        agent for agent in design.agents if agent.model or agent.reasoning or agent.temperature is not None
    ]:
        with suppress(BadInput):  # a connection that cannot be used has its own message
            connections = store.preferences.connections()
            return [
                agent_problem(design, agent, message, blocks=False)
                for agent in customised
                for message in _ignored_choice_messages(agent, connections)
            ]
    return []


def _ignored_choice_messages(agent: Agent, connections: Connections) -> Iterator[str]:
    model = connections.model_for("agent", agent)
    if agent.model and model.endpoint.is_built_in:
        yield "its own model is not used, since the built-in server holds only one."
    if agent.temperature is not None and model.profile.takes_temperature is False:
        yield f"its temperature is not sent, since {model.label} takes none."
    if agent.reasoning and model.profile.takes_reasoning is False:
        yield f"its reasoning effort is not sent, since {model.label} takes none."
