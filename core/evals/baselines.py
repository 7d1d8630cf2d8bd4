"""Ways to do a task without a team, to measure one against."""

from collections.abc import Mapping
from dataclasses import dataclass

from autoagents_studio.prompts import render

from ..execution.records import Entry, Result, Trace
from ..execution.refinement import CUT_OFF
from ..llm.caller import Caller
from ..llm.messages import Speaker, user
from ..llm.purposes import Purpose
from .agentverse import AgentVerse

SINGLE_CALL = "standard"


@dataclass(frozen=True)
class OneCall:
    title: str
    template: str
    profiles: bool = False
    """Where the model plays several people: it describes each before they speak."""

    async def solve(self, caller: Caller, task: str, documents: Mapping[str, str]) -> tuple[Result, Trace]:
        prompt = render(f"evals/{self.template}", task=task, documents=documents, profiles=self.profiles)
        reply = await caller.write(Speaker("agent", self.title, Purpose.ANSWER), [user(prompt)])
        draft = Entry(kind="draft", speaker=self.title, text=reply.text, ok=reply.finish != "length", round=1)
        return Result(output=reply.text.strip(), flags=() if draft.ok else (CUT_OFF,)), Trace(entries=(draft,))


BASELINES: dict[str, OneCall | AgentVerse] = {
    SINGLE_CALL: OneCall("Single call", "single"),
    "cot": OneCall("CoT", "cot"),
    "spp-profile": OneCall("SPP-Profile", "spp", profiles=True),
    "spp": OneCall("SPP", "spp"),
    "agentverse": AgentVerse(),
}
