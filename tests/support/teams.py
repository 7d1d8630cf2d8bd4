"""Small teams for tests, and ways to wait for their runs."""

import time

from .model import instruction, kind

PATIENCE_SECONDS = 60


def team(plan, effort="quick", tools=(), **settings):
    """`plan` maps each step's id to the ids that it needs, as one string. A step's instruction is `Do ID.`"""
    return {
        "task": "Write a note.",
        "agents": [{"name": "Writer", "goal": "Write well.", "tools": list(tools)}],
        "steps": [
            {"id": id_, "instruction": f"Do {id_}.", "agents": ["Writer"], "needs": needs.split()}
            for id_, needs in plan.items()
        ],
        "settings": {"effort": effort, **settings},
    }


def asked(endpoint, of_kind=None, step=None):
    """The requests of one kind, or for one step of `team`."""
    return [
        body
        for body in endpoint.requests
        if of_kind in (None, kind(body)) and (step is None or instruction(body) == f"Do {step}.")
    ]


def for_step(step, reply):
    """For a role of `ScriptedModel`: reply so for one step of `team`, and as usual for the others."""
    return lambda body: (reply(body) if callable(reply) else reply) if instruction(body) == f"Do {step}." else None


def statuses(report):
    return {step["id"]: step["status"] for step in report["steps"]}


def outputs(report):
    return {step["id"]: step["output"] for step in report["steps"]}


def until(condition):
    """The first true value of `condition()`. The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "What the test waits for never happened."
        time.sleep(0.02)
    return value


def reviewed(effort):
    plan = team({"a": ""}, effort)
    plan["agents"].append({"name": "Reviewer"})
    plan["steps"][0]["agents"].append("Reviewer")
    return plan
