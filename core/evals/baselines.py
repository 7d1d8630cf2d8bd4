"""The baselines that a team is measured against: one call, an AgentVerse-style loop, and one agent with tools."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from autoagents_studio.prompts import render

from ..design.model import Agent, Design, Step
from ..design.parameters import filled
from ..design.revision import ReplyModel
from ..design.settings import Settings
from ..execution.memory.long_term import Result
from ..execution.memory.short_term import Entry, Trace
from ..execution.verification.draft_inspection import CUT_OFF
from ..llm.caller import Caller
from ..llm.messages import Message, ModelOverrides, Speaker, user
from ..llm.purposes import Purpose
from ..llm.schema import schema_of
from .study import ONE_AGENT, SINGLE_CALL, TITLES

EXPERTS = 2
ROUNDS = 3
MAX_TOOL_TURNS = 100


class Expert(ReplyModel):
    name: str = Field(description="job title")
    expertise: str = Field(description="in one sentence")


class Panel(ReplyModel):
    experts: list[Expert] = Field(min_length=1)


class Evaluation(ReplyModel):
    advice: str = Field(description="in at most three sentences")
    verdict: Literal["pass", "revise"]


class AgentVerse:
    """Recruits experts, discusses, acts, evaluates and repeats."""

    title = TITLES["agentverse"]

    async def solve(
        self, caller: Caller, task: str, documents: Mapping[str, str], own: ModelOverrides
    ) -> tuple[Result, Trace]:
        task = render("evals/single", task=task, documents=documents)
        entries: list[Entry] = []
        remarks: list[tuple[str, str]] = []
        answer = advice = ""

        def messages(template: str, **more: object) -> list[Message]:
            return [user(render(f"evals/{template}", task=task, answer=answer, advice=advice, remarks=remarks, **more))]

        for round_ in range(1, ROUNDS + 1):
            remarks.clear()
            recruiter = Speaker("planner", "Recruiter", Purpose.RECRUIT)
            schema = schema_of(Panel, {"experts": {"maxItems": EXPERTS}})
            panel = await caller.decide(recruiter, messages("recruit", number=EXPERTS), Panel, schema, lambda it: it)
            for expert in panel.experts[:EXPERTS]:
                remark = await caller.write(
                    Speaker("agent", expert.name, Purpose.DISCUSS, own), messages("discuss", expert=expert)
                )
                remarks.append((expert.name, remark.text))
                entries.append(Entry(kind="thought", speaker=expert.name, text=remark.text, round=round_))
            reply = await caller.write(Speaker("agent", "Solver", Purpose.ANSWER, own), messages("act"))
            answer, is_complete = reply.text.strip(), reply.finish != "length"
            entries.append(Entry(kind="draft", speaker="Solver", text=answer, ok=is_complete, round=round_))
            evaluator, schema = Speaker("observer", "Evaluator", Purpose.EVALUATE), schema_of(Evaluation)
            evaluation = await caller.decide(evaluator, messages("evaluate"), Evaluation, schema, lambda it: it)
            advice, passed = evaluation.advice, evaluation.verdict == "pass"
            entries.append(Entry(kind="verdict", speaker="Evaluator", text=advice, ok=passed, round=round_))
            if passed:
                break
        return Result(output=answer, flags=() if is_complete else (CUT_OFF,)), Trace(entries=tuple(entries))


@dataclass(frozen=True)
class OneCall:
    title: str
    template: str
    profiles: bool = False
    """For SPP: the model describes each persona before it speaks."""

    async def solve(
        self, caller: Caller, task: str, documents: Mapping[str, str], own: ModelOverrides
    ) -> tuple[Result, Trace]:
        prompt = render(f"evals/{self.template}", task=task, documents=documents, profiles=self.profiles)
        reply = await caller.write(Speaker("agent", self.title, Purpose.ANSWER, own), [user(prompt)])
        draft = Entry(kind="draft", speaker=self.title, text=reply.text, ok=reply.finish != "length", round=1)
        return Result(output=reply.text.strip(), flags=() if draft.ok else (CUT_OFF,)), Trace(entries=(draft,))


BASELINES: dict[str, OneCall | AgentVerse] = {
    SINGLE_CALL: OneCall(TITLES[SINGLE_CALL], "single"),
    "cot": OneCall(TITLES["cot"], "cot"),
    "spp-profile": OneCall(TITLES["spp-profile"], "spp", profiles=True),
    "spp": OneCall(TITLES["spp"], "spp"),
    "agentverse": AgentVerse(),
}


def one_agent_design(design: Design, tools: Iterable[str], like: Agent) -> Design:
    """The one-agent baseline: the team's tools, attachments and budgets, with no Planner, observer or check.

    `like` supplies the model. The agent gets as many tool turns as a team's step has in all its rounds.
    """
    turns = min(MAX_TOOL_TURNS, design.settings.tool_turns * design.settings.step_rounds)
    kept = design.settings.model_dump(include={"parallel", "memory_tokens", "output_tokens"})
    agent = like.but(id="agent", name=TITLES[ONE_AGENT], goal="Do the task well.", tools=list(dict.fromkeys(tools)))
    step = Step(id="answer", title=TITLES[ONE_AGENT], instruction="Do the task.", agents=(agent.id,))
    settings = Settings(effort="quick", tool_turns=turns, **kept)
    return filled(design).but(agents=[agent], steps=[step], settings=settings)
