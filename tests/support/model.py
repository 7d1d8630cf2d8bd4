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
# The date, where the step's output goes, and the reminder that depends on that.
OUTSIDE_THE_KEY = re.compile(
    r"\d{4}-\d\d-\d\d|^(?:Its output goes|This is the last step).*?\n|^(?:It must do all|Later steps do).*", re.M | re.S
)


def prompt(body):
    contents = (message["content"] or "" for message in body["messages"])
    return "\n".join(content if isinstance(content, str) else content[0]["text"] for content in contents)


def instruction(body):
    """Of the step that the request is about."""
    found = re.search(r"<instruction>\n(.*?)\n</instruction>", prompt(body), re.S)
    return found and found[1]


def kind(body):
    """Which of `ScriptedModel`'s methods answers the request. All that is asked outside a team goes to `single`."""
    return body.purpose if hasattr(ScriptedModel, str(body.purpose)) else "single"


def mark(body):
    """Differs whenever the prompt does, but for the context that a step is told outside its key."""
    told = [message | {"content": OUTSIDE_THE_KEY.sub("", str(message["content"]))} for message in body["messages"]]
    return hashlib.sha256(json.dumps(told).encode()).hexdigest()[:8]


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

    def table(self, body):
        return {"table": None}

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

    def parameters(self, body):
        return {"parameters": []}

    def draft(self, body):
        return f"Output for '{instruction(body)}' ({mark(body)})"

    def edit(self, body):
        """Copies what it is shown, which never helps."""
        return prompt(body).splitlines()[1]

    def review(self, body):
        return {"remarks": "", "choice": "rewrite"}

    def verdict(self, body):
        return {
            "verdict": "pass",
            "feedback": "",
            "digest": f"Digest of '{instruction(body)}' ({mark(body)})",
            "plan": "keep",
        }

    def adaptation(self, body):
        return {"reason": "Nothing needs to change."}

    def revision_scope(self, body):
        return {"reason": "Only its wording changes.", "touched": []}

    def fields(self, body):
        usual = {"string": "A text.", "number": 1, "boolean": True, "array": ["one", "two"]}
        wanted = body["response_format"]["json_schema"]["schema"]["properties"]
        return {name: usual[field["type"][0]] for name, field in wanted.items()}

    def merge(self, body):
        """Faithful to every FACT, and to nothing else."""
        return " ".join(["Merged.", *re.findall(r"FACT-\d+", prompt(body))])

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

    def code(self, body):
        return "```\nA.\n```"

    def judge(self, body):
        return {"reasons": "Both will do.", "score_a": 7, "score_b": 7}

    def suggestion(self, body):
        return {"problem": "It is vague.", "change": "constraints of the agent Writer", "new_text": f"Be {mark(body)}."}

    def single(self, body):
        return f"A single call's answer ({mark(body)})"
