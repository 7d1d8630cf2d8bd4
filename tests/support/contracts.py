"""Small contracts, a team that reviews them, and a scripted reader that answers from what it is shown."""

import re

from .model import prompt

CONTRACTS = {
    "acme.txt": "Supply agreement\n\nIt is governed by the laws of Ohio.\nThe fee is $1,200 a year.\n",
    "birch.txt": "Supply agreement\n\nIt is governed by the laws of Spain.\n",
}
FIELDS = {
    "law": {"type": "text", "question": "Which law governs it?"},
    "fee": {"type": "number", "question": "What is the fee?"},
}
PATTERNS = {"law": r"laws of (\w+)", "fee": r"fee is \$([\d,]+)", "kind": r"(\w+) agreement"}


def written(folder, texts=CONTRACTS):
    for name, text in texts.items():
        (folder / name).write_text(text)
    return [folder / name for name in texts]


def reviewing(fields=FIELDS, memo=False, **step):
    terms = {"id": "terms", "instruction": "Read it.", "agents": ["Lawyer"], "for_each": "attachments"}
    later = [{"id": "memo", "instruction": "Do memo.", "agents": ["Lawyer"], "needs": ["terms"]}] * memo
    return {
        "task": "Review them.",
        "agents": [{"name": "Lawyer"}],
        "steps": [terms | {"fields": fields} | step, *later],
    }


def asked_for(body):
    return body["response_format"]["json_schema"]["schema"]["properties"]


def shown(body):
    return "\n".join(re.findall(r"<attachment>\n(.*?)\n</attachment>", prompt(body), re.S))


def answer(name, text):
    found = re.search(PATTERNS[name], text)
    return {"quote": found and found[0], "value": found and found[1]}


def reader(**changes):
    """For `ScriptedModel.fields`. `changes` replace its answers, wherever the right one has a value."""

    def read(body):
        right = {name: answer(name, shown(body)) for name in asked_for(body)}
        return {name: one | changes.get(name, {}) if one["value"] else one for name, one in right.items()}

    return read
