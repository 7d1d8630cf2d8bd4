"""CrewAI, with nothing saved but what it saves by default."""

import asyncio
import logging
import types
from collections.abc import Callable
from pathlib import Path

from crewai import LLM, Agent, Crew, Task
from crewai.flow.flow import Flow, and_, listen, start

from ..plans import Plan, Step
from .form import KEY, MODEL, ROLE, Form, Run

logging.getLogger("crewai.llms.base_llm").setLevel(logging.ERROR)  # it warns at each call that the model is unknown


class Plain(Form):
    """A `Crew`. Tasks that can overlap are asynchronous, and the others get the default context."""

    def __init__(self, url: str, folder: Path) -> None:
        super().__init__(url, folder)
        self._model = LLM(model=MODEL, provider="openai", base_url=url, api_key=KEY, context_window_size=1_000_000)

    def prepare(self, plan: Plan) -> Run:
        return self._crew(plan, lambda step: step.instruction).akickoff

    def prepare_edit(self, plan: Plan, edited: Plan) -> tuple[Run, Run]:
        """`replay` refuses a task whose text changed, so the instructions are the crew's inputs."""
        crew = self._crew(plan, lambda step: f"{{{step.id}}}")
        before, after = ({step.id: step.instruction for step in one.steps} for one in (plan, edited))
        first = next(task for task, id_ in zip(crew.tasks, before, strict=True) if before[id_] != after[id_])
        return lambda: crew.akickoff(before), lambda: asyncio.to_thread(crew.replay, str(first.id), after)

    def _crew(self, plan: Plan, describe: Callable[[Step], str]) -> Crew:
        tasks: dict[str, Task] = {}
        under_way: set[str] = set()
        for step, following in zip(plan.steps, (*plan.steps[1:], None), strict=True):
            # The next task that is not asynchronous waits for all that are.
            beside_next = following is not None and step.id not in following.needs
            overlaps = under_way.isdisjoint(step.needs) and (bool(under_way) or beside_next)
            under_way = under_way | {step.id} if overlaps else set()
            tasks[step.id] = Task(
                description=describe(step),
                expected_output="A short text.",
                agent=Agent(role=f"Writer {step.id}", goal=plan.task, backstory=ROLE, llm=self._model),
                async_execution=overlaps,
                **({"context": [tasks[need] for need in step.needs]} if overlaps else {}),
            )
        return Crew(agents=[task.agent for task in tasks.values()], tasks=list(tasks.values()))


class Best(Plain):
    """A `Flow` whose methods listen for their own inputs and call the model directly. An edit replays a `Crew`."""

    def prepare(self, plan: Plan) -> Run:
        def method(step: Step) -> object:
            async def write(flow: Flow, _latest: object = None) -> None:
                material = "\n\n".join([plan.task, *(flow.state[need] for need in step.needs)])
                flow.state[step.id] = await self._model.acall(
                    [{"role": "system", "content": f"{ROLE} {step.instruction}"}, {"role": "user", "content": material}]
                )

            write.__name__ = step.id
            return (listen(and_(*step.needs)) if step.needs else start())(write)

        methods = {"__module__": __name__} | {step.id: method(step) for step in plan.steps}
        flow = types.new_class("Report", (Flow,), exec_body=lambda body: body.update(methods))
        return flow(suppress_flow_events=True).kickoff_async
