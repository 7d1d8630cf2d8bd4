"""Where an agent's row asks for something that this machine's Settings cannot give."""

from collections.abc import Iterator
from contextlib import suppress

from ..design.model import Agent, Design
from ..design.rules import Problem, agent_problem
from ..errors import BadInput
from ..llm.connections import Connections, no_such_connection
from ..llm.endpoint import MAIN
from ..store import Store
from ..text import fold


def unknown_connections(store: Store, design: Design) -> list[Problem]:
    """They block a run, not an import: a team file may come from a machine with other connections."""
    known = {fold(name): name for name in (MAIN, *store.preferences.other_connections().by_name)}
    return [
        agent_problem(design, agent, f"it cannot run here. {no_such_connection(agent.connection, known.values())}")
        for agent in design.agents
        if agent.connection and fold(agent.connection) not in known
    ]


def ignored_choices(store: Store, design: Design) -> list[Problem]:
    if choosers := [
        agent for agent in design.agents if agent.model or agent.reasoning or agent.temperature is not None
    ]:
        with suppress(BadInput):  # a connection that cannot be used has its own message
            connections = store.preferences.connections()
            return [
                agent_problem(design, agent, message, blocks=False)
                for agent in choosers
                for message in _ignored(agent, connections)
            ]
    return []


def _ignored(agent: Agent, connections: Connections) -> Iterator[str]:
    model = connections.model_for("agent", agent)
    if agent.model and model.endpoint.is_built_in:
        yield "its own model is not used, since the built-in server holds only one."
    if agent.temperature is not None and model.profile.takes_temperature is False:
        yield f"its temperature is not sent, since {model.label} takes none."
    if agent.reasoning and model.profile.takes_reasoning is False:
        yield f"its reasoning effort is not sent, since {model.label} takes none."
