"""An agent during its turn: the calls that it makes to its model, and the values in their prompts."""

from functools import partial
from typing import Literal

from pydantic import BaseModel

from ..design.model import Agent
from ..documents.file_types import MARKED_FORMATS, suffix
from ..llm.messages import Json, Reply, Speaker
from ..llm.models.profile import ModelProfile
from ..llm.purposes import Purpose
from ..llm.schema import sizes_for
from ..text.matching import find_phrases
from ..tools.tool import Tool
from .active_step import ActiveStep
from .memory.short_term import Entry
from .verification.checking import words_to_add, words_to_aim_at

FRESH_TEMPERATURE = 0.9


def warmer(agent: Agent) -> Agent:
    """For a fresh try, which should differ from the last. A temperature that the user chose stays."""
    return agent.but(temperature=FRESH_TEMPERATURE) if agent.temperature is None else agent


class ActiveAgent:
    def __init__(self, step: ActiveStep, agent: Agent) -> None:
        self.step = step
        self.agent = agent
        self.partners = [other.name for other in step.assignment.agents if other.id != agent.id]
        self.is_out_of_tool_turns = False
        self.is_inspecting = False
        """It is using its tools on another agent's draft, before its review."""

    @property
    def tools(self) -> dict[str, Tool]:
        """The agent's tools. They can grow during a turn: a truncated prompt adds the tool that reads the rest."""
        return self.step.tools.tools_of(self.agent)

    @property
    def takes_notes(self) -> bool:
        """Whether to ask for notes first. A non-reasoning model otherwise copies whatever looks like an answer."""
        item = self.step.assignment.item
        return bool(item and item.attachments) and self._profile().thinks is False

    def stop_at(self, end: str) -> str | None:
        """A model that does not think beforehand goes on after its answer, with second thoughts that cost minutes."""
        return end if self._profile().thinks is False else None

    def sees_pictures(self) -> bool:
        return bool(self._profile().sees_pictures)

    def speaker(self, purpose: Purpose) -> Speaker:
        return Speaker("agent", self.agent.name, purpose, self.agent)

    async def write(self, purpose: Purpose) -> Reply:
        write = partial(self.step.caller.write, self.speaker(purpose))
        return await self.step.prompts.ask(purpose, write, self.template_values, sees_pictures=self.sees_pictures)

    async def decide(self, purpose: Purpose, form: type[BaseModel], schema: Json, **values: object) -> Json:
        decide = partial(
            self.step.caller.decide, self.speaker(purpose), form=form, schema=schema, use=BaseModel.model_dump
        )
        ending = partial(self.template_values, **values)
        return await self.step.prompts.ask(purpose, decide, ending, sees_pictures=self.sees_pictures)

    def note(self, kind: Literal["thought", "critique"], text: str) -> None:
        if text.strip():
            self.step.short_term_memory.add(Entry(kind=kind, speaker=self.agent.name, text=text.strip()))

    def template_values(self, **values: object) -> dict[str, object]:
        """The values for the template that ends the agent's prompt."""
        step = self.step
        attachments = [item.name for item in step.assignment.attachments if not item.is_reference]
        checks, draft, failures = step.checks, step.short_term_memory.draft, step.short_term_memory.failures
        is_small = sizes_for(step.context.budgets) is not None
        return {
            "agent": self.agent,
            "partners": self.partners,
            "revising": draft is not None,
            "reviewing": self.is_inspecting,
            "computes": "run_python" in self.tools,
            "has_files": bool(step.workspace.own_files and self.tools),
            "informed": bool(step.prompts.dynamic_memory),
            "attachments": attachments,
            "has_pages": any(suffix(name) in MARKED_FORMATS for name in attachments),
            # A small model heeds only what it read last.
            "failed_checks": [
                one.text for one in failures if one.kind == "check" or (is_small and one.kind == "verdict")
            ],
            "words_to_write": 0 if checks.files else words_to_aim_at(checks),
            "is_small": is_small,
            "words_to_add": words_to_add(checks, draft.text) if draft and checks else 0,
            "forbidden": sorted(find_phrases(draft.text, checks.excludes)) if draft and checks.excludes else [],
            "takes_notes": self.takes_notes,
            "native": False,
            "out_of_tool_turns": self.is_out_of_tool_turns,
        } | values

    def _profile(self) -> ModelProfile:
        return self.step.caller.profile(self.speaker(Purpose.DRAFT))
