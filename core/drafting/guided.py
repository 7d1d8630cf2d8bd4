"""Drafting for the built-in model, whose server can hold a reply to a pattern.

Left free, a small model copies the prompt into the fields, hands out every tool, writes the result into the plan and
needs steps that do not exist. So it gets sentences to complete and a fixed shape of plan, and code does the wiring.
"""

import re
from collections.abc import Sequence

from ..design.model import Design
from ..design.notes import NOTES_ONLY
from ..design.revision import AgentDraft, Form, StepDraft
from ..llm.messages import Json
from ..llm.schema import sentence
from ..text import FILE_NAME, file_names
from .findings import Finding
from .papers import Papers

Narrowed = dict[str, Json | None]

TOOL_HINTS = {
    rf"\bfiles?\b|{FILE_NAME}": ("read_file", "write_file"),
    r"\b(python|pytest)\b": ("read_file", "write_file", "run_python"),
    r"https?://": ("fetch_page",),
    r"\b(web|online|internet)\b": ("web_search", "fetch_page"),
}
SHORT_TASK = 300
"""Up to so many characters, the task itself is the last step's instruction. Put in other words, it often gets lost."""

JOB_TITLE: Json = {"pattern": "^[A-Z][a-z]{1,20}( [A-Z][a-z]{1,20}){0,2}$"}
AGENT: Narrowed = {
    "agents.name": JOB_TITLE,
    "agents.profile": sentence("An expert in", about="their expertise"),
    "agents.goal": sentence("Write", about="what they must write"),
    "agents.constraints": sentence("Keep", "Use", about="a rule for their writing"),
    "agents.description": sentence("Provides", "Writes", "Checks", about="their part in the team"),
    "agents.tools": None,
    "agents.suggestions": sentence(about="a tip"),
}
TEAM: Narrowed = AGENT | {"agents": {"minItems": 2, "maxItems": 2}, "agents.goal": None, "agents.description": None}
PARTS = (
    {"goal": "Collect the facts that the task needs.", "description": "Takes the notes."},
    {"goal": "Write what the task asks for.", "description": "Writes the finished text."},
)
"""An agent follows its goal rather than its step, and a goal that the model wrote is often for another text."""
CRITIQUE: Narrowed = {
    "findings": {"maxItems": 1},
    "findings.problem": sentence("It does not say"),
    "findings.suggestion": sentence("Say", "Add", "Mention"),
}


class Outline(Form):
    """Offered several steps of notes, a small model splits the subject badly and answers the same thing in each."""

    first_instruction: str
    last_instruction: str = ""

    def steps(self, design: Design) -> list[StepDraft]:
        """The team's first agent knows the subject, and its last one writes, into a file if the task names one."""
        team, attached = design.agents, {item.name for item in design.attachments}
        saving = [f"Save it as {name}." for name in file_names(design.task) if name not in attached][:1]
        notes = StepDraft(
            id="notes",
            title="Notes",
            instruction=f"{self.first_instruction} {NOTES_ONLY}",
            agents=[team[0].name],
            expected_output="Short notes.",
        )
        last = StepDraft(
            id="finished-text",
            title="Finished text",
            instruction=design.task if len(design.task) <= SHORT_TASK else " ".join([self.last_instruction, *saving]),
            agents=[team[-1].name],
            needs=[notes.id],
            expected_output="The finished text that the task asks for.",
        )
        return [notes, last]


def with_parts(team: Sequence[AgentDraft]) -> list[AgentDraft]:
    return [agent.model_copy(update=part) for agent, part in zip(team, PARTS, strict=False)]


def outline_limits(task: str) -> Narrowed:
    """Left to word the notes' step, a small model keeps one of several questions, or makes up its own."""
    # After a colon it starts a numbered list, and the full stop of "1." ends the sentence.
    listing = sentence("List the", about="which facts to collect", without=":")
    restated = sentence("Write", about="what the task asks for, in its own words", without=":")
    return {
        "first_instruction": {"enum": ["Answer each question in the task."]} if task.count("?") > 1 else listing,
        "last_instruction": None if len(task) <= SHORT_TASK else restated,
    }


def revision_limits(papers: Papers, findings: Sequence[Finding]) -> Narrowed:
    """Reword what the findings are about, and leave the wiring alone. Any other change is left as free as a request."""
    design, targets = papers.design, {finding.target for finding in findings}
    agents = [agent.name for agent in design.agents if agent.id in targets]
    steps = [step.id for step in design.steps if step.id in targets]
    if "" in targets or any(finding.kind in ("redundant", "wrong_agent", "own") for finding in findings):
        return {}
    return {
        **AGENT,
        **dict.fromkeys(
            ("remove_agents", "remove_steps", "steps.title", "steps.agents", "steps.needs", "steps.inputs")
        ),
        "reason": sentence(),
        "agents": {"minItems": 1, "maxItems": len(agents)} if agents else None,
        "agents.name": {"enum": agents},
        "steps": {"minItems": 1, "maxItems": len(steps)} if steps else None,
        "steps.id": {"enum": steps},
        "steps.instruction": sentence("Write", "List", "Answer", "Work out", "Explain"),
        "steps.expected_output": sentence("A", "The"),
    }


def hinted_tools(task: str) -> list[str]:
    """The tools that the task's own words call for."""
    return [tool for hint, tools in TOOL_HINTS.items() if re.search(hint, task, re.I) for tool in tools]
