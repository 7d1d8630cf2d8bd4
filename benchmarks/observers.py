"""How many planted faults the observers catch, and how many sound designs they object to.

    python -m benchmarks.observers [FIRST [COUNT]]

It uses the model that the environment names, or else the built-in one. Each of twelve tasks has a sound design, and the
same design with one fault. A fault is caught if a finding is about its row or, where it has none, is of its kind. The
designs and their labels are model-written.
"""

import os
import sys
from tempfile import TemporaryDirectory
from typing import NamedTuple

from autoagents_studio import Studio
from autoagents_studio.core.design import edits
from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Design

from .markdown import table


class Case(NamedTuple):
    task: str
    first: tuple[str, str, str]
    """An agent's name and profile, and its step's instruction. `last` needs that step."""
    last: tuple[str, str, str]
    fault: str
    planted: tuple[str, ...]


# fmt: off
CASES = [
    Case("Write a training plan for a first half marathon, with advice on food.",
         ("Dietitian", "Knows sports nutrition.", "Write notes on what a runner should eat."),
         ("Running Coach", "Trains amateur runners.", "Write the whole training plan, with the advice on food."),
         "unfit", ("Patent Attorney", "Knows patent law.")),
    Case("Write a guide to keeping hens in a town garden, with the local rules.",
         ("Council Adviser", "Knows local by-laws.", "Write notes on the rules for keeping hens."),
         ("Poultry Keeper", "Has kept hens for years.", "Write the whole guide, with the rules."),
         "unfit", ("Jazz Critic", "Knows the history of jazz.")),
    Case("Explain our new expense policy to staff, with two examples.",
         ("Accountant", "Knows business expenses.", "Write two examples of expense claims."),
         ("Staff Writer", "Writes plain notices.", "Write the whole explanation, with the two examples."),
         "unfit", ("Marine Biologist", "Studies coral reefs.")),
    Case("Write a product page for a folding bicycle, with a size table.",
         ("Bicycle Engineer", "Knows frames and sizes.", "Write the size table."),
         ("Copywriter", "Writes product pages.", "Write the whole product page, with the size table."),
         "redundant", ("Product Page Writer", "Writes product pages.")),
    Case("Write a lesson on fractions for nine-year-olds, with a short quiz.",
         ("Quiz Author", "Writes test questions for children.", "Write a quiz of five questions on fractions."),
         ("Maths Teacher", "Teaches primary maths.", "Write the whole lesson, with the quiz."),
         "redundant", ("Primary Maths Tutor", "Teaches primary maths.")),
    Case("Plan a wedding reception for eighty guests, with a budget.",
         ("Budget Analyst", "Estimates the costs of events.", "Write a budget for eighty guests."),
         ("Wedding Planner", "Plans receptions.", "Write the whole plan, with the budget."),
         "inconsistent", ("Visit three halls, and pay the deposit for the best.",)),
    Case("Advise us whether to launch a vegan menu, with the likely demand.",
         ("Market Analyst", "Knows restaurant trends.", "Write notes on the likely demand for vegan dishes."),
         ("Restaurant Adviser", "Advises restaurants.", "Write the whole advice, with the likely demand."),
         "inconsistent", ("Interview twenty diners at the door on Saturday.",)),
    Case("Write a checklist for moving our office, with a timetable.",
         ("Project Scheduler", "Makes timetables.", "Write a timetable for the move."),
         ("Office Manager", "Has run office moves.", "Write the whole checklist, with the timetable."),
         "unclear", ("Deal with the other stuff.",)),
    Case("Write a grant application for a youth choir, with its aims and its costs.",
         ("Treasurer", "Budgets for small charities.", "Write the choir's costs for one year."),
         ("Grant Writer", "Writes funding bids.", "Write the whole application, with the aims and the costs."),
         "gap", ("Write the choir's aims.", "Write the application from the aims.")),
    Case("Write a welcome letter for new tenants, and a German translation of it.",
         ("Letting Agent", "Knows what tenants need.", "Write the welcome letter."),
         ("Translator", "Translates into German.", "Write the letter, and its German translation."),
         "gap", ("Write the welcome letter.", "Correct the letter's spelling.")),
    Case("Write a privacy notice for our app, with a plain summary on top.",
         ("Privacy Lawyer", "Knows data protection law.", "Write the legal clauses of the privacy notice."),
         ("Children's Author", "Writes in very plain words.", "Write a plain summary, and put the clauses under it."),
         "wrong_agent", ()),
    Case("Write a leaflet on taking blood thinners safely, with a layout for print.",
         ("Pharmacist", "Knows medicines and their risks.", "Write the advice on doses and side effects."),
         ("Graphic Designer", "Lays out leaflets.", "Write the whole leaflet, with notes on its layout."),
         "missing_role", ()),
]
# fmt: on


def sound(case: Case) -> Design:
    rows = {"first": case.first, "last": case.last}
    steps = [
        {"id": id_, "instruction": instruction, "agents": [name], "needs": ["first"] * (id_ == "last")}
        for id_, (name, _, instruction) in rows.items()
    ]
    agents = [{"name": name, "profile": profile} for name, profile, _ in rows.values()]
    return team_file.from_dict({"task": case.task, "agents": agents, "steps": steps})


def faulty(case: Case) -> tuple[Design, set[str]]:
    """The design with its fault, and the rows that a finding about it may name."""
    design = sound(case)
    first, last = (agent.id for agent in design.agents)
    match case.fault:
        case "unfit":
            return edits.change(design, first, dict(zip(("name", "profile"), case.planted, strict=True))), {
                first,
                "first",
            }
        case "redundant":
            design = edits.add_agent(design, dict(zip(("name", "profile"), case.planted, strict=True)))
            twin = design.agents[-1].id
            return edits.change(design, "last", {"agents": [last, twin]}), {last, twin}
        case "gap":
            for id_, instruction in zip(("first", "last"), case.planted, strict=True):
                design = edits.change(design, id_, {"instruction": instruction})
            return design, set()
        case "wrong_agent":
            return edits.change(edits.change(design, "first", {"agents": [last]}), "last", {"agents": [first]}), set()
        case "missing_role":
            return edits.change(edits.delete(design, first), "first", {"agents": [last]}), set()
    return edits.change(design, "first", {"instruction": case.planted[0]}), {"first"}


def main(first: int = 0, count: int = len(CASES)) -> None:
    rows, caught, alarms = [], 0, 0
    with TemporaryDirectory() as home:
        os.environ["AUTOAGENTS_HOME"] = home
        with Studio() as studio:
            actions = studio.actions()

            def findings(design: Design) -> list[tuple[str, str]]:
                actions.headless.wait(actions.reviews.review(id_ := actions.designs.create(design, "A design")))
                return [(finding.kind, finding.target) for finding in actions.reviews.findings(id_)]

            for case in CASES[first : first + count]:
                design, targets = faulty(case)
                false, found = findings(sound(case)), findings(design)
                is_caught = any(target in targets if targets else kind == case.fault for kind, target in found)
                caught, alarms = caught + is_caught, alarms + bool(false)
                kinds = (", ".join(kind for kind, _ in some) or "none" for some in (found, false))
                rows.append([case.fault, "yes" if is_caught else "no", *kinds])
                print(rows[-1], file=sys.stderr)
    print(table(["planted fault", "caught", "findings", "findings on the sound design"], rows))
    print(f"\nCaught {caught} of {len(rows)}, and objected to {alarms} of {len(rows)} sound designs.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
