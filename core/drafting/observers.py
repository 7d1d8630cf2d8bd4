"""The Agent Observer and the Plan Observer."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from ..design.revision import Form
from ..llm.caller import Caller
from ..llm.messages import Json, Speaker
from ..llm.schema import schema_of
from ..text import fold
from . import guided
from .findings import Finding, Observer, sift
from .papers import Papers, Review
from .planner import briefed

WHOLE = "all"


class Criticism(Form):
    kind: str
    target: str = WHOLE
    role: str = Field("", description="the job title that is missing, or empty")
    problem: str = Field(description="one sentence")
    suggestion: str = Field("", description="one sentence")


class Critique(Form):
    verdict: Literal["pass", "revise"] = "revise"
    findings: list[Criticism] = Field([])


@dataclass(frozen=True)
class Critic:
    name: Observer
    subject: Literal["team", "plan"]
    kinds: tuple[str, ...]

    async def review(self, caller: Caller, papers: Papers) -> Review:
        design = papers.design
        if self.subject == "team":
            targets = {agent.name: agent.id for agent in design.agents}
        else:
            targets = {step.id: step.id for step in design.steps}
        narrowed: dict[str, Json | None] = {
            **(guided.CRITIQUE if caller.small else {}),
            "findings.kind": {"enum": list(self.kinds)},
            "findings.target": {"enum": list(dict.fromkeys([*targets, WHOLE]))},
            "findings.role": None if self.subject == "plan" else guided.JOB_TITLE if caller.small else {},
        }
        overridden = [finding for finding in papers.findings_that_are("overridden") if finding.observer == self.name]
        critique = await caller.decide(
            Speaker("observer", self.name, f"Reviews the {self.subject}"),
            briefed(papers, f"review_{self.subject}", overridden=overridden),
            Critique,
            schema_of(Critique, narrowed),
            lambda critique: critique,
        )
        ids = {fold(name): id_ for name, id_ in targets.items()}
        found = sift((self._finding(criticism, ids) for criticism in critique.findings), design, papers.findings)
        return Review(observers=(self.name,), findings=tuple(found), content=critique.verdict == "pass" or not found)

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


AGENT_OBSERVER = Critic("Agent Observer", "team", ("unfit", "incomplete", "redundant", "missing_role"))
PLAN_OBSERVER = Critic("Plan Observer", "plan", ("unclear", "inconsistent", "wrong_agent", "gap"))
