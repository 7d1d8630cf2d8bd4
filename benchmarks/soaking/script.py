"""The model that the soak runs against, and what a sound run of it ends with."""

import hashlib
import json
import re
from typing import Any

from tests.support.endpoint import Say
from tests.support.model import CONTENT, PLAN, TEAM, ScriptedModel, finding, instruction, objecting, prompt

Json = dict[str, Any]

SHARP = "Deliver a sharp text."
CHECK = {"id": "check", "instruction": "Check it.", "agents": ["Researcher", "Writer"], "needs": ["text"]}


def question(body: Json) -> str:
    """Names what is asked. Asking again, mending a reply and continuing one all leave it the same."""
    told = [
        message["content"] for index, message in enumerate(body["messages"]) if index < 2 or "tool_call_id" in message
    ]
    return hashlib.sha256(json.dumps(told).encode()).hexdigest()[:12]


def outcome(report: Json) -> Json:
    """What no kill and no fault may change. Each output names its prompt, so this holds all that steps were told."""
    return {name: report[name] for name in ("status", "result", "verified", "files", "design", "steps")}


class Eventful(ScriptedModel):
    """Each run has a finding and a revision, parallel steps, a draft sent back, tools, two agents and a new plan."""

    def team(self, body: Json) -> Json:
        return {"agents": [agent | {"tools": ["write_file"] * (agent["name"] == "Writer")} for agent in TEAM]}

    def plan(self, body: Json) -> Json:
        return {"steps": [step | {"expected_output": "A short text."} for step in (*PLAN, CHECK)]}

    def team_review(self, body: Json) -> Json:
        vague = objecting(finding("incomplete", "Writer", "The Writer's goal is vague."))
        return CONTENT if SHARP in prompt(body) else vague

    def revision(self, body: Json) -> Json:
        return {"reason": "Sharpened a goal.", "agents": [{"name": "Writer", "goal": SHARP}]}

    def draft(self, body: Json) -> Say:
        last, text = body["messages"][-1], f"Output {question(body)} for '{instruction(body)}'"
        if body.get("tools") and last["role"] == "user" and len(body["messages"]) == 2:
            return Say(tool_calls=[("write_file", {"path": f"{question(body)}.md", "content": text})])
        said = body["messages"][-2]
        return Say(
            text.removeprefix(said["content"]) if said["role"] == "assistant" and last["role"] == "user" else text
        )

    def verdict(self, body: Json) -> Json:
        passing = {"verdict": "pass", "feedback": "", "digest": f"Digest {question(body)}", "plan": "keep"}
        if instruction(body) == "List the angles." and not re.search("<criticism>", prompt(body)):
            return passing | {"verdict": "revise", "feedback": "Give one more angle."}
        return passing | {"plan": "change"} if instruction(body) == "Write it." else passing

    def adaptation(self, body: Json) -> Json:
        return {"reason": "The text needs care.", "steps": [{"id": "check", "instruction": "Check it twice."}]}

    def say(self, body: Json) -> Say:
        reply = self(body)
        return reply if isinstance(reply, Say) else Say(json.dumps(reply))
