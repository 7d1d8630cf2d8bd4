"""The Agent Observer and the Plan Observer."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from autoagents_studio.prompts import render

from ..design.model import Design
from ..design.revision import ReplyModel, rows_named
from ..llm.caller import Caller
from ..llm.messages import Json, Speaker, system, user
from ..llm.purposes import Purpose
from ..llm.schema import schema_of
from ..text.strings import fold
from . import survey
from .findings import Finding, ObserverName, without_repeats
from .stages import Review, StageInputs, decide

WHOLE_DESIGN = "all"


class Criticism(ReplyModel):
    kind: str
    target: str = WHOLE_DESIGN
    role: str = Field("", description="the job title that is missing, or empty")
    problem: str = Field(description="one sentence")
    suggestion: str = Field("", description="one sentence")


class Critique(ReplyModel):
    check: str = ""
    """Never read. Asked for its verdict first, a model passes a design without having looked at it."""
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
        design, speaker = inputs.design, Speaker("observer", self.name, self.purpose)
        if inputs.sizes:
            ask = survey.of_team if self.subject == "team" else survey.of_plan
            raised, says_pass = await ask(caller, speaker, self.name, design), False
        else:
            critique = await self._criticise(caller, speaker, inputs)
            raised = [self._finding(criticism, design) for criticism in critique.findings if criticism.problem]
            says_pass = critique.verdict == "pass"
        found = without_repeats((one for one in raised if not _is_refuted(one, design)), inputs.findings, design)
        passed = says_pass or not any(finding.is_pending for finding in found)
        return Review(observers=(self.name,), findings=tuple(found), passed=passed)

    async def _criticise(self, caller: Caller, speaker: Speaker, inputs: StageInputs) -> Critique:
        design = inputs.design
        targets = [agent.name for agent in design.agents] if self.subject == "team" else list(design.steps_by_id())
        narrowed: dict[str, Json | None] = {
            "check": {"description": self.check},
            "findings.kind": {"enum": list(self.kinds)},
            "findings.target": {"enum": list(dict.fromkeys([*targets, WHOLE_DESIGN]))},
            "findings.role": None if self.subject == "plan" else {},
        }
        overridden = [finding for finding in inputs.findings_in_state("overridden") if finding.observer == self.name]
        ask = render(f"drafting/{self.purpose}", design=design, overridden=overridden, inputs=inputs)
        return await decide(
            caller,
            speaker,
            inputs,
            lambda shown: [system(render("drafting/observer", inputs=shown, design=design)), user(ask)],
            Critique,
            schema_of(Critique, narrowed),
            lambda critique: critique,
        )

    def _finding(self, criticism: Criticism, design: Design) -> Finding:
        kind = fold(criticism.kind).replace(" ", "_")
        missing = kind == "missing_role"
        named = [criticism.target]
        rows = rows_named(design, named, ()) if self.subject == "team" else rows_named(design, (), named)
        return Finding(
            observer=self.name,
            kind=kind if kind in self.kinds else self.kinds[0],
            target="" if missing else next(iter(rows), ""),
            role=(criticism.role or criticism.target) if missing else "",
            problem=criticism.problem,
            suggestion=criticism.suggestion,
        )


def _is_refuted(finding: Finding, design: Design) -> bool:
    if finding.kind == "missing_role":
        wanted = set(fold(finding.role).split())
        return any(wanted <= set(fold(agent.name).split()) for agent in design.agents)
    if finding.kind == "redundant":
        return len(design.agents) == 1
    return False


AGENT_OBSERVER = Observer(
    "Agent Observer",
    "team",
    Purpose.TEAM_REVIEW,
    ("unfit", "incomplete", "redundant", "missing_role"),
    "what a good result needs, and who covers each part, in a few sentences",
)
PLAN_OBSERVER = Observer(
    "Plan Observer",
    "plan",
    Purpose.PLAN_REVIEW,
    ("unclear", "inconsistent", "wrong_agent", "gap", "unchecked"),
    "each thing that the task asks for, and the step that delivers it, in a few sentences",
)
