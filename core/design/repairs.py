"""Automatic repairs to a plan that a model wrote. Each `Repair` is shown to the user."""

import re
from collections.abc import Collection, Sequence
from functools import partial

from ..text.figures import FIGURE, unsupported_figures
from ..text.strings import fold
from ..values import Value
from . import edits
from .graph import Graph
from .model import Design, Step

LENGTH_OR_YEAR = re.compile(r"[\d,.–-]+[ -](?:words?|characters?)\b|\b(?:19|20)\d\d\b")
"""Matches a length or a year, neither of which is a guessed answer."""


class Repair(Value):
    target: str
    """The id of the step that was changed or added. Empty for an agent that was removed."""
    problem: str
    remedy: str


Repaired = tuple[Design, list[Repair]]


def connect_dangling_steps(design: Design, before: Design, spared: Collection[str] = ()) -> Repaired:
    """Connect unused outputs to the result. Steps in `spared`, or already dangling in `before`, are left alone."""
    left_alone = {*_dangling_steps(before), *spared}
    if not (dangling := [id_ for id_ in _dangling_steps(design) if id_ not in left_alone]):
        return design, []
    last = design.result_step
    problem = f"The output of {_labels(design, dangling)} did not reach the last step."
    if last.needs or last.id in before.steps_by_id():
        wired = edits.change(design, last.id, {"needs": [*last.needs, *dangling]})
        return wired, [Repair(target=last.id, problem=problem, remedy=f"'{last.label}' now gets it.")]
    # A last step with no inputs is just another part of the result, so add a step that combines them all.
    added = with_joining_step(design, [*dangling, last.id])
    remedy = f"The step '{added.result_step.label}' was added, to join all the parts."
    return added, [Repair(target=added.result_step.id, problem=problem, remedy=remedy)]


def with_joining_step(design: Design, needs: Sequence[str]) -> Design:
    step = {
        "title": "Put it together",
        "instruction": "Write the whole finished result that the task asks for, from the parts that you are given.",
        "agents": design.result_step.agents[:1],
        "needs": needs,
        "expected_output": "The finished result, complete in itself.",
    }
    return edits.add_step(design, step)


def with_named_inputs(design: Design, before: Design) -> Repaired:
    """Fill in `needs` where a model left it empty but named an earlier step's output in `inputs`."""
    steps, repairs = list(design.steps), []
    for at, step in enumerate(design.steps):
        delivered = {other.id: fold(other.expected_output).rstrip(".") for other in design.steps[:at]}
        named = [id_ for id_, output in delivered.items() if output and output in fold(step.inputs)]
        if named and not step.needs and step not in before.steps:
            steps[at] = step.but(needs=named)
            problem = f"'{step.label}' takes the output of {_labels(design, named)}, but did not wait for it."
            repairs.append(Repair(target=step.id, problem=problem, remedy="It now does."))
    return design.but(steps=steps), repairs


def without_impossible_needs(design: Design, before: Design) -> Repaired:
    """Drop each input that is not an earlier step of the plan. This also removes cycles."""
    earlier: set[str] = set()
    steps: list[Step] = []
    repairs = []
    for step in design.steps:
        impossible = [need for need in step.needs if need not in earlier and step not in before.steps]
        if impossible:
            problem = f"'{step.label}' was to wait for {_labels(design, impossible)}, which is no earlier step."
            repairs.append(Repair(target=step.id, problem=problem, remedy="It no longer does."))
        steps.append(step.but(needs=[need for need in step.needs if need not in impossible]))
        earlier.add(step.id)
    return design.but(steps=steps), repairs


def without_guessed_answers(design: Design, before: Design, shown: Sequence[str]) -> Repaired:
    """Remove guessed figures from expected outputs: an agent would copy them over its own tool's result.

    `shown`: the attachment excerpts that the Planner saw.
    """
    steps, repairs = [], []
    for step in design.steps:
        is_drafted = design.attachments and step not in before.steps
        unsupported = (
            unsupported_figures(LENGTH_OR_YEAR.sub(" ", step.expected_output), [design.task, *shown])
            if is_drafted
            else []
        )
        if guessed := [figure for figure in unsupported if not (figure.isdigit() and len(figure) < 4)]:
            problem = f"'{step.label}' was expected to give {', '.join(guessed)}, which nobody has worked out yet."
            repairs.append(Repair(target=step.id, problem=problem, remedy="That is left to the step."))
        without_guesses = FIGURE.sub(partial(_blank_if_guessed, guessed), step.expected_output)
        steps.append(step.but(expected_output=without_guesses) if guessed else step)
    return design.but(steps=steps), repairs


def _blank_if_guessed(guessed: Collection[str], figure: re.Match[str]) -> str:
    return "(to be worked out)" if figure[0] in guessed else figure[0]


def without_stray_questions(design: Design, before: Design) -> Repaired:
    """Drop the table of a step that gets no attachments to fill it from, as a step after a for-each does not."""
    steps, repairs = [], []
    for step in design.steps:
        is_stray = step not in before.steps and step.questions and not design.material_of(step)
        if is_stray:
            problem = f"'{step.label}' had questions, and gets no attachments to answer them from."
            repairs.append(Repair(target=step.id, problem=problem, remedy="The questions were dropped."))
        plain = step.but(fields=[one for one in step.fields if not one.question]) if is_stray else step
        steps.append(plain if plain.fields or step in before.steps else plain.but(rows="", keep=()))
    return design.but(steps=steps), repairs


def without_contradictory_checks(design: Design, before: Design) -> Repaired:
    """Drop both sides of a check that contradicts itself, since code cannot tell which of them the task means."""
    steps, repairs = [], []
    for step in design.steps:
        checks, problems = step.checks, []
        if both := set(map(fold, checks.contains)) & set(map(fold, checks.excludes)):
            phrases = ", ".join(f'"{phrase}"' for phrase in checks.contains if fold(phrase) in both)
            problems.append(f"'{step.label}' both required and forbade {phrases}.")
            checks = checks.but(
                **{
                    name: [one for one in getattr(checks, name) if fold(one) not in both]
                    for name in ("contains", "excludes")
                }
            )
        if checks.max_words is not None and (checks.min_words or 0) > checks.max_words:
            problems.append(f"'{step.label}' had a minimum word count above its maximum.")
            checks = checks.but(min_words=None, max_words=None)
        is_drafted = step not in before.steps
        remedy = "Those checks were dropped. Add the right one if the task needs it."
        repairs += [Repair(target=step.id, problem=problem, remedy=remedy) for problem in problems if is_drafted]
        steps.append(step.but(checks=checks) if is_drafted else step)
    return design.but(steps=steps), repairs


def with_tool_to_save(design: Design, before: Design) -> Repaired:
    """Give `write_file` to the first agent of a step that must save a file but has no tool for it."""
    repairs = []
    for step in design.steps:
        agents = design.agents_of(step)
        tools, is_code = (
            {tool for agent in agents for tool in agent.tools},
            any(name.endswith(".py") for name in step.checks.files),
        )
        can_save = "write_file" in tools or ("run_python" in tools and not is_code)  # running code does not save it
        if step.checks.files and agents and not can_save and step not in before.steps:
            design = edits.change(design, agents[0].id, {"tools": [*agents[0].tools, "write_file"]})
            problem = f"'{step.label}' has to save {step.checks.files[0]}, and no agent of it had a tool for that."
            repairs.append(Repair(target=step.id, problem=problem, remedy=f"'{agents[0].label}' now has write_file."))
    return design, repairs


def without_idle_agents(design: Design, before: Design) -> Repaired:
    kept = {agent for step in design.steps for agent in step.agents} | before.agents_by_id().keys()
    repairs = [
        Repair(target="", problem=f"'{agent.label}' had no step.", remedy="That agent was removed.")
        for agent in design.agents
        if agent.id not in kept
    ]
    return design.but(agents=[agent for agent in design.agents if agent.id in kept]), repairs


def without_attachments_as_needs(design: Design) -> Design:
    """Drop attachment names that a model listed in `needs`. The step gets the attachments anyway."""
    names = {fold(item.name) for item in design.attachments} - {fold(step.id) for step in design.steps}
    return design.but(steps=[s.but(needs=[need for need in s.needs if fold(need) not in names]) for s in design.steps])


def _dangling_steps(design: Design) -> list[str]:
    children = Graph(design.steps).children
    return [step.id for step in design.steps if not children[step.id] and step is not design.result_step]


def _labels(design: Design, ids: Sequence[str]) -> str:
    *others, last = (f"'{design.label(id_)}'" for id_ in ids)
    return f"{', '.join(others)} and {last}" if others else last
