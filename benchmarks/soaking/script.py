"""The model that the soak runs against, and what a sound run of it ends with."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tests.support.endpoint import Say
from tests.support.model import CONTENT, PLAN, TEAM, ScriptedModel, finding, instruction, objecting, prompt

Json = dict[str, Any]

SHARP = "Deliver a sharp text."
FACTS = PLAN[0] | {"fields": [{"name": "topics", "type": "list"}]}
STUDY = {"id": "study", "instruction": "Study it.", "agents": ["Researcher"], "needs": ["facts"]}
STUDY |= {"for_each": "facts.topics", "checks": {"contains": ["Mended"]}}
TERMS = {"id": "terms", "instruction": "Read it.", "agents": ["Researcher"], "needs": [], "for_each": "attachments"}
LAW = {"type": "text", "question": "Which law governs it?"}
TITLE = {"id": "title", "instruction": "Name it.", "agents": ["Researcher"], "needs": []}
TITLE |= {"checks": {"excludes": ["Rough"]}}
TEXT = PLAN[2] | {"needs": ["study", "angles", "terms", "title"]}
CHECK = {"id": "check", "instruction": "Check it.", "agents": ["Researcher", "Writer"], "needs": ["text"]}


def question(body: Json) -> str:
    """Names what is asked. Asking again, mending a reply and continuing one all leave it the same."""
    messages = body["messages"]
    told = [message["content"] for message in messages[:2]], sum(message["role"] == "tool" for message in messages)
    return hashlib.sha256(json.dumps(told).encode()).hexdigest()[:12]


def outcome(report: Json) -> Json:
    """What no kill and no fault may change. Each output names its prompt, so this holds all that steps were told."""
    rows = {name: report["design"][name] for name in ("agents", "steps")}
    return {name: report[name] for name in ("status", "result", "verified", "files", "steps")} | {"design": rows}


def task(number: object) -> str:
    return f"Write note {number}, have each study say Mended, and keep Rough out of the title."


TASK = re.compile(task(r"\d+"))


def attachments(folder: Path) -> list[Path]:
    for place in ("Ohio", "Peru"):
        (folder / f"{place}.txt").write_text(f"It is governed by the laws of {place}.")
    return sorted(folder.glob("*.txt"))


def _unsaid(body: Json, text: str) -> str:
    """The rest of a reply that was cut off, or else all of it."""
    roles = [message["role"] for message in body["messages"][-2:]]
    return text.removeprefix(body["messages"][-2]["content"]) if roles == ["assistant", "user"] else text


class Eventful(ScriptedModel):
    """Each run has a finding and a revision, parallel steps, items that fail a check, a sentence edited, tries that all
    fail, a table with evidence, tools, two agents and a new plan."""

    def __init__(self, name: Callable[[Json], str] = question) -> None:
        self._name = name

    def fields(self, body: Json) -> Json:
        if instruction(body) == TERMS["instruction"]:
            law = re.search(r"laws of (\w+)", prompt(body))
            return {"law": {"quote": law[0], "value": law[1]}}
        return {"topics": ["one", "two"]}

    def edit(self, body: Json) -> Say:
        return Say(_unsaid(body, "Write the note, have each study say Mended, and keep the title plain."))

    def team(self, body: Json) -> Json:
        return {"agents": [agent | {"tools": ["write_file"] * (agent["name"] == "Writer")} for agent in TEAM]}

    def plan(self, body: Json) -> Json:
        steps = FACTS, PLAN[1], STUDY, TERMS | {"fields": [{"name": "law"} | LAW]}, TITLE, TEXT, CHECK
        return {"steps": [step | {"expected_output": "A short text."} for step in steps]}

    def team_review(self, body: Json) -> Json:
        vague = objecting(finding("incomplete", "Writer", "The Writer's goal is vague."))
        return CONTENT if SHARP in prompt(body) else vague

    def revision(self, body: Json) -> Json:
        return {"reason": "Sharpened a goal.", "agents": [{"name": "Writer", "goal": SHARP}]}

    def draft(self, body: Json) -> Say:
        last, text = body["messages"][-1], f"Output {self._name(body)} for '{instruction(body)}'"
        # A table's row gets no sentence edits. Outside the title they would not help, and look like repeated calls.
        text = f"{TASK.search(prompt(body))[0] if instruction(body) == TITLE['instruction'] else '|'} {text}"
        text += " Mended" * ("A check by code failed" in body["messages"][1]["content"])
        if body.get("tools") and last["role"] == "user" and len(body["messages"]) == 2:
            return Say(tool_calls=[("write_file", {"path": f"{self._name(body)}.md", "content": text})])
        return Say(_unsaid(body, text))

    def verdict(self, body: Json) -> Json:
        passing = {"verdict": "pass", "feedback": "", "digest": f"Digest {self._name(body)}", "plan": "keep"}
        if instruction(body) == "List the angles.":
            return passing | {"verdict": "revise", "feedback": "Give one more angle."}
        return passing | {"plan": "change"} if instruction(body) == "Write it." else passing

    def adaptation(self, body: Json) -> Json:
        return {"reason": "The text needs care.", "steps": [{"id": "check", "instruction": "Check it twice."}]}

    def say(self, body: Json) -> Say:
        reply = self(body)
        return reply if isinstance(reply, Say) else Say(json.dumps(reply))


TEAM_OF_BATCH = {
    "task": task("{{number}}"),
    "parameters": [{"name": "number"}],
    "agents": Eventful().team({})["agents"],
    "steps": [
        FACTS | {"fields": {"topics": "list"}},
        PLAN[1],
        STUDY,
        TERMS | {"fields": {"law": LAW}},
        TITLE,
        TEXT,
        CHECK,
    ],
    "attachments": ["*"],
}
