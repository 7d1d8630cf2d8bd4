import pytest

from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.llm.models.connections import Connections
from autoagents_studio.core.llm.models.endpoint import Connection, Endpoint
from autoagents_studio.core.spending.estimate import RunFacts, estimate_run
from support.teams import team


def test_many_steps_are_not_priced_at_the_rate_for_one_long_prompt():
    endpoint = Endpoint(Connection(url="https://api.anthropic.com/v1", model="claude-sonnet-4-5"))

    def cost(steps):
        design = team_file.from_dict(team({f"s{number:03}": "" for number in range(steps)}, "standard"))
        return estimate_run(design, Connections(endpoint), RunFacts()).high.cost

    assert cost(100) == pytest.approx(100 * cost(1))
