"""Ways to do a task without a team, to measure one against."""

from collections.abc import Mapping
from dataclasses import dataclass

from autoagents_studio.prompts import render

from ..execution.memory.long_term import Result
from ..execution.memory.short_term import Entry, Trace
from ..execution.verification.inspection import CUT_OFF
from ..llm.caller import Caller
from ..llm.messages import OwnModel, Speaker, user
from ..llm.purposes import Purpose
from .agentverse import AgentVerse
from .methods import SINGLE_CALL, TITLES


@dataclass(frozen=True)
class OneCall:
    title: str
    template: str
    profiles: bool = False
    """Where the model plays several people: it describes each before they speak."""

    async def solve(
        self, caller: Caller, task: str, documents: Mapping[str, str], own: OwnModel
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
