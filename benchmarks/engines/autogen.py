"""AutoGen's `GraphFlow`, which saves nothing."""

from functools import partial
from pathlib import Path

from autogen_agentchat.agents import AssistantAgent, MessageFilterAgent, MessageFilterConfig, PerSourceFilter
from autogen_agentchat.base import ChatAgent
from autogen_agentchat.teams import DiGraphBuilder, GraphFlow
from autogen_core.models import ChatCompletionClient, ModelInfo
from autogen_ext.models.cache import ChatCompletionCache
from autogen_ext.models.openai import OpenAIChatCompletionClient

from ..plans import Plan, Step
from .form import KEY, MODEL, ROLE, Form, Run


class Plain(Form):
    """Every agent hears every message."""

    def __init__(self, url: str, folder: Path) -> None:
        super().__init__(url, folder)
        abilities = ModelInfo(
            vision=False, function_calling=True, json_output=True, structured_output=True, family="unknown"
        )
        self._model = OpenAIChatCompletionClient(model=MODEL, base_url=url, api_key=KEY, model_info=abilities)

    def prepare(self, plan: Plan) -> Run:
        return self._flow(plan, self._model)

    async def close(self) -> None:
        await self._model.close()

    def _agent(self, step: Step, model: ChatCompletionClient) -> ChatAgent:
        return AssistantAgent(step.id, model, system_message=f"{ROLE} {step.instruction}")

    def _flow(self, plan: Plan, model: ChatCompletionClient) -> Run:
        builder = DiGraphBuilder()
        for step in plan.steps:
            builder.add_node(self._agent(step, model))
            for need in step.needs:
                builder.add_edge(need, step.id)
        return partial(GraphFlow(builder.get_participants(), builder.build()).run, task=plan.task)


class Best(Plain):
    """A filter tells each agent only its inputs, and a cache of replies serves an edit."""

    def prepare_edit(self, plan: Plan, edited: Plan) -> tuple[Run, Run]:
        cached = ChatCompletionCache(self._model)
        return self._flow(plan, cached), self._flow(edited, cached)

    def _agent(self, step: Step, model: ChatCompletionClient) -> ChatAgent:
        heard = [PerSourceFilter(source=source, position="last", count=1) for source in ("user", *step.needs)]
        return MessageFilterAgent(step.id, super()._agent(step, model), MessageFilterConfig(per_source=heard))
