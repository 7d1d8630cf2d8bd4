"""LangGraph, always with its SQLite checkpointer."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from operator import add
from pathlib import Path
from typing import Annotated, Any, TypedDict
from uuid import uuid4

import aiosqlite
from langchain_openai import ChatOpenAI
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.pregel import Pregel
from langgraph.types import CachePolicy, Send

from ..plans import Items, Plan, Step
from .form import KEY, MODEL, ROLE, Form, Run


class Plain(Form):
    """A `StateGraph` whose nodes share one list of messages."""

    streams = False

    def __init__(self, url: str, folder: Path) -> None:
        super().__init__(url, folder)
        self._model = ChatOpenAI(
            model=MODEL, base_url=url, api_key=KEY, streaming=self.streams, stream_usage=self.streams
        )
        self._saver = AsyncSqliteSaver(aiosqlite.connect(folder / "checkpoints.db"))

    def prepare(self, plan: Plan) -> Run:
        async def node(step: Step, state: MessagesState) -> dict[str, Any]:
            reply = await self._model.ainvoke([("system", f"{ROLE} {step.instruction}"), *state["messages"]])
            return {"messages": [reply]}

        return _invoking(self._graph(plan, MessagesState, node), {"messages": [("user", plan.task)]})

    async def close(self) -> None:
        await self._saver.conn.close()

    def _graph(self, plan: Plan, state: type, node: Callable[[Step, Any], Awaitable[object]]) -> Pregel:
        graph = StateGraph(state)
        for step in plan.steps:
            graph.add_node(step.id, partial(node, step))
            graph.add_edge(list(step.needs) if len(step.needs) > 1 else (*step.needs, START)[0], step.id)
        return graph.compile(checkpointer=self._saver)


class Latest(TypedDict):
    output: str


class Gathered(TypedDict):
    listed: str
    outputs: Annotated[list[str], add]


class Best(Plain):
    """The functional API, where a step awaits only its own inputs and is told only those."""

    def prepare(self, plan: Plan) -> Run:
        return self._wired(plan, None)

    def prepare_edit(self, plan: Plan, edited: Plan) -> tuple[Run, Run]:
        cache = InMemoryCache()
        return self._wired(plan, cache), self._wired(edited, cache)

    def prepare_items(self, items: Items) -> Run:
        async def listing(state: Gathered) -> dict[str, Any]:
            return {"listed": await self._write(items.listing.instruction, items.task)}

        async def each(material: str) -> dict[str, Any]:
            return {"outputs": [await self._write(items.each.instruction, material)]}

        def spread(state: Gathered) -> list[Send]:
            return [Send("each", f"{items.task}\n\nItem {n}") for n in range(items.count)]

        graph = StateGraph(Gathered).add_node(listing).add_node(each).add_edge(START, "listing")
        graph.add_conditional_edges("listing", spread)
        return _invoking(graph.compile(checkpointer=self._saver), {"outputs": []}, max_concurrency=items.parallel)

    async def _write(self, instruction: str, material: str) -> str:
        return (await self._model.ainvoke([("system", f"{ROLE} {instruction}"), ("user", material)])).text

    def _wired(self, plan: Plan, cache: InMemoryCache | None) -> Run:
        @task(cache_policy=CachePolicy() if cache else None)
        async def write(instruction: str, material: str) -> str:
            return await self._write(instruction, material)

        @entrypoint(checkpointer=self._saver, cache=cache)
        async def workflow(goal: str) -> str:
            outputs: dict[str, asyncio.Task[str]] = {}

            async def when_ready(step: Step) -> str:
                inputs = [await outputs[need] for need in step.needs]
                return await write(step.instruction, "\n\n".join([goal, *inputs]))

            for step in plan.steps:
                outputs[step.id] = asyncio.create_task(when_ready(step))
            return await outputs[plan.steps[-1].id]

        return _invoking(workflow, plan.task)


class Streaming(Best):
    """It streams each reply, as this engine does to show work as it is written."""

    streams = True


class Lean(Best):
    def prepare(self, plan: Plan) -> Run:
        async def node(step: Step, state: Latest) -> Latest:
            return {"output": await self._write(step.instruction, f"{plan.task}\n\n{state['output']}")}

        return _invoking(self._graph(plan, Latest, node), {"output": ""})


def _invoking(graph: Pregel, given: object, **config: object) -> Run:
    return partial(graph.ainvoke, given, {"configurable": {"thread_id": uuid4().hex}, **config})
