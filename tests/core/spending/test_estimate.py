import pytest

from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.llm.models.connections import Connections
from autoagents_studio.core.llm.models.endpoint import Connection, Endpoint
from autoagents_studio.core.spending.estimate import estimate
from support.teams import team


def test_many_steps_are_not_priced_at_the_rate_for_one_long_prompt():
    endpoint = Endpoint(Connection(url="https://api.anthropic.com/v1", model="claude-sonnet-4-5"))

    def cost(steps):
        design = team_file.from_dict(team({f"s{number:03}": "" for number in range(steps)}, "standard"))
        return estimate(design, Connections(endpoint), {}).high.cost

    assert cost(100) == pytest.approx(100 * cost(1))
