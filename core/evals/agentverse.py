"""A baseline in the style of AgentVerse: recruit experts, discuss, act, evaluate, and repeat."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from autoagents_studio.prompts import render

from ..design.revision import Form
from ..execution.memory.long_term import Result
from ..execution.memory.short_term import Entry, Trace
from ..execution.verification.inspection import CUT_OFF
from ..llm.caller import Caller
from ..llm.messages import Message, OwnModel, Speaker, user
from ..llm.purposes import Purpose
from ..llm.schema import schema_of
from .methods import TITLES

EXPERTS = 2
ROUNDS = 3


class Expert(Form):
    name: str = Field(description="job title")
    expertise: str = Field(description="in one sentence")


class Panel(Form):
    experts: list[Expert] = Field(min_length=1)


class Evaluation(Form):
    advice: str = Field(description="in at most three sentences")
    verdict: Literal["pass", "revise"]


class AgentVerse:
    title = TITLES["agentverse"]

    async def solve(
        self, caller: Caller, task: str, documents: Mapping[str, str], own: OwnModel
    ) -> tuple[Result, Trace]:
        task = render("evals/single", task=task, documents=documents)
        entries: list[Entry] = []
        remarks: list[tuple[str, str]] = []
        answer = advice = ""

        def asking(template: str, **more: object) -> list[Message]:
            return [user(render(f"evals/{template}", task=task, answer=answer, advice=advice, remarks=remarks, **more))]

        for round_ in range(1, ROUNDS + 1):
            remarks.clear()
            recruiter = Speaker("planner", "Recruiter", Purpose.RECRUIT)
            schema = schema_of(Panel, {"experts": {"maxItems": EXPERTS}})
            panel = await caller.decide(recruiter, asking("recruit", number=EXPERTS), Panel, schema, lambda it: it)
            for expert in panel.experts[:EXPERTS]:
                said = await caller.write(
                    Speaker("agent", expert.name, Purpose.DISCUSS, own), asking("discuss", expert=expert)
                )
                remarks.append((expert.name, said.text))
                entries.append(Entry(kind="thought", speaker=expert.name, text=said.text, round=round_))
            reply = await caller.write(Speaker("agent", "Solver", Purpose.ANSWER, own), asking("act"))
            answer, whole = reply.text.strip(), reply.finish != "length"
            entries.append(Entry(kind="draft", speaker="Solver", text=answer, ok=whole, round=round_))
            evaluator, schema = Speaker("observer", "Evaluator", Purpose.EVALUATE), schema_of(Evaluation)
            evaluation = await caller.decide(evaluator, asking("evaluate"), Evaluation, schema, lambda it: it)
            advice, passed = evaluation.advice, evaluation.verdict == "pass"
            entries.append(Entry(kind="verdict", speaker="Evaluator", text=advice, ok=passed, round=round_))
            if passed:
                break
        return Result(output=answer, flags=() if whole else (CUT_OFF,)), Trace(entries=tuple(entries))
