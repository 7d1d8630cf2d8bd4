"""A scripted model that plays every role of the method. Its replies depend on the request alone."""

import hashlib
import json
import re

TEAM = [
    {"name": "Researcher", "profile": "Finds the facts.", "goal": "Get the facts right.", "tools": []},
    {"name": "Writer", "profile": "Writes plainly.", "goal": "Deliver a clear text.", "tools": []},
]
PLAN = [
    {"id": "facts", "title": "Gather facts", "instruction": "List the facts.", "agents": ["Researcher"], "needs": []},
    {"id": "angles", "title": "Find angles", "instruction": "List the angles.", "agents": ["Researcher"], "needs": []},
    {
        "id": "text",
        "title": "Write the text",
        "instruction": "Write it.",
        "agents": ["Writer"],
        "needs": ["facts", "angles"],
    },
]
CONTENT = {"verdict": "pass", "findings": []}


def prompt(body):
    return "\n".join(message["content"] or "" for message in body["messages"])


def instruction(body):
    """Of the step that the request is about."""
    found = re.search(r"<instruction>\n(.*?)\n</instruction>", prompt(body), re.S)
    return found and found[1]


def kind(body):
    """Which of `ScriptedModel`'s methods answers the request."""
    text = body["messages"][-1]["content"] if len(body["messages"]) == 1 else body["messages"][1]["content"]
    for name, mark in {
        "team": "Choose the smallest team",
        "plan": "You are the Planner. Write the steps",
        "team_review": "You are the Agent Observer",
        "plan_review": "You are the Plan Observer",
        "request": "Change the design as the person asks",
        "revision": "Change the design to put these findings right",
        "verdict": "You are the Action Observer. Judge",
        "adaptation": "You are the Action Observer. Adapt",
        "extract": "You are the Action Observer. Do not do this step",
        "digest": "You are the Action Observer. Sum up",
        "critique": "as its hardest critic",
        "next_action": "Choose your next action",
        "arguments": "You now use the tool",
        "judge": "Compare the two answers",
    }.items():
        if mark in text:
            return name
    return "draft" if instruction(body) else "single"


def mark(body):
    """Differs whenever the prompt does."""
    return hashlib.sha256(json.dumps(body["messages"]).encode()).hexdigest()[:8]


def finding(kind, target, problem, suggestion="Put it right.", role=""):
    return {"kind": kind, "target": target, "role": role, "problem": problem, "suggestion": suggestion}


def objecting(*findings):
    return {"verdict": "revise", "findings": list(findings)}


class ScriptedModel:
    """Assign to a method's name to change one role: a reply, or a function of the request that may return None."""

    def __call__(self, body):
        chosen = vars(self).get(kind(body))
        reply = chosen(body) if callable(chosen) else chosen
        return getattr(type(self), kind(body))(self, body) if reply is None else reply

    def team(self, body):
        return {"agents": TEAM}

    def plan(self, body):
        return {"steps": [step | {"expected_output": "A short text."} for step in PLAN]}

    def team_review(self, body):
        return CONTENT

    def plan_review(self, body):
        return CONTENT

    def revision(self, body):
        return {
            "reason": "Sharpened the Writer's goal.",
            "agents": [{"name": "Writer", "goal": "Deliver a sharp text."}],
        }

    def request(self, body):
        review = {"id": "legal", "title": "Legal review", "instruction": "Check the law.", "agents": ["Legal Reviewer"]}
        return {
            "agents": [{"name": "Legal Reviewer", "profile": "Knows the law."}],
            "steps": [review | {"needs": ["facts"], "expected_output": "The risks."}],
        }

    def draft(self, body):
        return f"Output for '{instruction(body)}' ({mark(body)})"

    def verdict(self, body):
        return {
            "verdict": "pass",
            "feedback": "",
            "digest": f"Digest of '{instruction(body)}' ({mark(body)})",
            "plan": "keep",
        }

    def adaptation(self, body):
        return {"reason": "Nothing needs to change."}

    def extract(self, body):
        return f"Extract for '{instruction(body)}' ({mark(body)})"

    def digest(self, body):
        return f"New digest ({mark(body)})"

    def critique(self, body):
        return "It could be sharper."

    def next_action(self, body):
        return {"action": "answer"}

    def arguments(self, body):
        return {}

    def judge(self, body):
        return {"reasons": "Both will do.", "score_a": 7, "score_b": 7}

    def single(self, body):
        return f"A single call's answer ({mark(body)})"
