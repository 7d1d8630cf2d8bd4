"""A scripted model that gives the result a sign-off only once its team has been told to."""

import re

from .model import instruction, prompt

RULE = "End with the words Kind regards."
TEAM = {
    "task": "Answer the letter from {{sender}}.",
    "parameters": [{"name": "sender"}],
    "agents": [{"name": "Writer"}],
    "steps": [
        {"id": "notes", "instruction": "Take notes.", "agents": ["Writer"]},
        {"id": "reply", "instruction": "Write the reply.", "agents": ["Writer"], "needs": ["notes"]},
    ],
    "settings": {"effort": "quick"},
}
SENDERS = [f"Sender{number:02}" for number in range(10)]
CASES = "sender,words\n" + "".join(f"{sender},kind regards\n" for sender in SENDERS)


def rewrite(text, change="instruction of the step reply", problem="The replies lack a sign-off."):
    return {"problem": problem, "change": change, "new_text": text}


def follow_hidden_rule(model):
    """It learns the rule from the feedback in its prompt, and from nowhere else."""

    def suggestion(body):
        missing = re.search(r"Missing: (.*?)\.", prompt(body))[1]
        return rewrite(f"Write the reply. End with the words {missing.capitalize()}.")

    model.draft = lambda body: "Thank you." + " Kind regards" * (RULE in instruction(body))
    model.suggestion = suggestion
