"""The Agent Observer and the Plan Observer."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from autoagents_studio.prompts import render

from ..design.revision import Form
from ..llm.caller import Caller
from ..llm.messages import Json, Speaker, system, user
from ..llm.purposes import Purpose
from ..llm.schema import schema_of
from ..text import fold
from .findings import Finding, ObserverName, worth_raising
from .stages import Review, StageInputs

WHOLE = "all"


class Criticism(Form):
    kind: str
    target: str = WHOLE
    role: str = Field("", description="the job title that is missing, or empty")
    problem: str = Field(description="one sentence")
    suggestion: str = Field("", description="one sentence")


class Critique(Form):
    check: str = ""
    """Never read. Asked for its verdict first, a small model passes a design without having looked at it."""
    verdict: Literal["pass", "revise"] = "revise"
    findings: list[Criticism] = Field([])


@dataclass(frozen=True)
class Observer:
    name: ObserverName
    subject: Literal["team", "plan"]
    purpose: Purpose
    kinds: tuple[str, ...]
    check: str

    async def review(self, caller: Caller, inputs: StageInputs) -> Review:
        design = inputs.design
        if self.subject == "team":
            targets = {agent.name: agent.id for agent in design.agents}
        else:
            targets = {step.id: step.id for step in design.steps}
        narrowed: dict[str, Json | None] = {
            "check": {"description": self.check},
            "findings.kind": {"enum": list(self.kinds)},
            "findings.target": {"enum": list(dict.fromkeys([*targets, WHOLE]))},
            "findings.role": None if self.subject == "plan" else {},
        }
        overridden = [finding for finding in inputs.findings_that_are("overridden") if finding.observer == self.name]
        ask = render(f"drafting/{self.purpose}", design=design, overridden=overridden)
        critique = await caller.decide(
            Speaker("observer", self.name, self.purpose),
            [system(render("drafting/observer", inputs=inputs, design=design)), user(ask)],
            Critique,
            schema_of(Critique, inputs.sizes.limits() if inputs.sizes else {}, narrowed),
            lambda critique: critique,
        )
        ids = {fold(name): id_ for name, id_ in targets.items()}
        found = worth_raising(
            (self._finding(criticism, ids) for criticism in critique.findings), design, inputs.findings
        )
        return Review(observers=(self.name,), findings=tuple(found), passed=critique.verdict == "pass" or not found)

    def _finding(self, criticism: Criticism, ids: dict[str, str]) -> Finding:
        kind = fold(criticism.kind).replace(" ", "_")
        missing = kind == "missing_role"
        return Finding(
            observer=self.name,
            kind=kind if kind in self.kinds else self.kinds[0],
            target="" if missing else ids.get(fold(criticism.target), ""),
            role=(criticism.role or criticism.target) if missing else "",
            problem=criticism.problem,
            suggestion=criticism.suggestion,
        )


AGENT_OBSERVER = Observer(
    "Agent Observer",
    "team",
    Purpose.TEAM_REVIEW,
    ("unfit", "incomplete", "redundant", "missing_role"),
    "each agent's expertise, in a few words",
)
PLAN_OBSERVER = Observer(
    "Plan Observer",
    "plan",
    Purpose.PLAN_REVIEW,
    ("unclear", "inconsistent", "wrong_agent", "gap"),
    "what the last step is told to do, in its own words",
)
