"""Validates a design. Edits, imports, Planner replies and plan changes all pass through here."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from .. import reserved
from ..errors import BadInput
from ..text.strings import fold, one_line, suggest
from . import parameters, references
from .field_types import typed_value
from .graph import Graph
from .model import PREDEFINED_TOOLS, Agent, Design, Step, is_pattern
from .step_fields import SOURCES, field_errors, field_named

MAX_ERRORS_SHOWN = 8
MAX_SUGGESTIONS = 30
READING_TOOLS = ("read_file", "list_files", "search_attachments")
WRITING_TOOLS = ("write_file", "edit_file", "run_python")


@dataclass(frozen=True)
class Problem:
    target: str
    """The id of an agent or a step; empty for the design as a whole."""
    where: str
    message: str
    blocks: bool = True
    is_likely_fault: bool = False
    """A warning that is shown as prominently as an error."""

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


def check(design: Design, tools: Collection[str] = PREDEFINED_TOOLS) -> list[Problem]:
    return [
        *_design_problems(design),
        *_agent_problems(design, tools),
        *_step_problems(design),
        *files_out_of_reach(design),
    ]


def errors(design: Design, tools: Collection[str] = PREDEFINED_TOOLS) -> list[Problem]:
    return [problem for problem in check(design, tools) if problem.blocks]


def refuse(problems: Iterable[object]) -> None:
    """Raise one message for all of these problems, if there are any."""
    lines = [str(problem) for problem in problems]
    if len(lines) > MAX_ERRORS_SHOWN:
        lines[MAX_ERRORS_SHOWN:] = [f"…and {len(lines) - MAX_ERRORS_SHOWN} more."]
    if lines:
        raise BadInput("\n".join(lines))


def missing_inputs(design: Design) -> list[Problem]:
    """Errors for attachments and parameter values that have not been supplied. They block only a run."""
    files = [
        Problem("", "", f"The team expects the attachment '{item.name}'. Attach a file of that name, or remove it.")
        for item in design.attachments
        if not item.original
    ]
    files += [
        Problem("", "", f"The team takes attachments like '{pattern}', and has none. Attach at least one.")
        for pattern in dict.fromkeys([*design.patterns, *(name for step in design.steps for name in step.attachments)])
        if is_pattern(pattern) and not any(item.is_named_by(pattern) for item in design.attachments)
    ]
    values = [f"The parameter '{one.name}' has no value. Give it one." for one in parameters.missing_values(design)]
    return [*files, *(Problem("", "", message) for message in values), *steps_without_attachments(design)]


def steps_without_attachments(design: Design) -> list[Problem]:
    """Errors for steps that run for each attachment or part, or have questions, but get no attachments."""
    return [
        Problem(step.id, f"Step {row} ({step.label})", "it goes through the attachments, and gets none. Attach some.")
        for row, step in enumerate(design.steps, 1)
        if (step.for_each in SOURCES or (step.questions and not design.material)) and not design.material_of(step)
    ]


def files_out_of_reach(design: Design) -> Iterator[Problem]:
    """Warnings for steps whose texts name an attachment that they do not get, and that no step saves."""
    saved = {fold(name) for step in design.steps for name in step.checks.files}
    names = {
        item.name: name
        for item in design.attachments
        if (name := fold(item.name.rpartition("/")[2])) not in saved and "." in name
    }
    for row, step in enumerate(design.steps if names else (), 1):
        text = fold(f"{step.instruction} {step.inputs}")
        named = {
            name: base
            for name, base in names.items()
            if base in text and re.search(rf"(?<![\w.-]){re.escape(base)}\b", text)
        }
        given = {names.get(item.name) for item in design.attachments_of(step)} if named else set()
        if lacking := [name for name, base in named.items() if base not in given]:
            advice = "Give it that attachment, or make that a reference."
            message = f"it names '{one_line(lacking[0])}', which it will not get. {advice}"
            yield Problem(step.id, f"Step {row} ({step.label})", message, blocks=False, is_likely_fault=True)


def agent_problem(design: Design, agent: Agent, message: str, blocks: bool = True) -> Problem:
    row = next(row for row, other in enumerate(design.agents, 1) if other is agent)
    return Problem(agent.id, f"Agent {row} ({agent.label})", message, blocks)


def suggester() -> Callable[[str, Iterable[str]], str]:
    """`suggest`, for the first few unknown names only: it is slow, and a file may hold thousands."""
    asked = count()
    return lambda word, known: suggest(word, known) if next(asked) < MAX_SUGGESTIONS else "Correct or remove it."


def _design_problems(design: Design) -> Iterator[Problem]:
    if not design.task.strip():
        yield Problem("", "", "The task is empty. Describe what the team should deliver.")
    if not design.agents:
        yield Problem("", "", "The team has no agents. Add at least one.")
    if not design.steps:
        yield Problem("", "", "The plan has no steps. Add at least one.")
    yield from (Problem("", "", message, blocks) for message, blocks in parameters.parameter_problems(design))


def _agent_problems(design: Design, tools: Collection[str]) -> Iterator[Problem]:
    names = Counter(fold(agent.name) for agent in design.agents)
    hint = suggester()
    busy = {agent for step in design.steps for agent in step.agents}

    def faults(agent: Agent) -> Iterator[tuple[str, bool]]:
        if not agent.name.strip():
            yield "its name is empty. Give it one.", True
        elif names[fold(agent.name)] > 1:
            yield "another agent has the same name. Rename one of them.", True
        for tool in agent.tools:
            if tool not in tools:
                yield f"there is no tool '{tool}'. {hint(tool, tools)}", True
        if agent.id not in busy and design.steps:
            yield "it has no step. Give it one, or delete it.", False
        if not (agent.profile.strip() or agent.goal.strip()):
            yield "it has neither a profile nor a goal, so only its name guides it.", False

    for agent in design.agents:
        for message, blocks in faults(agent):
            yield agent_problem(design, agent, message, blocks)


def _table_errors(design: Design, step: Step) -> Iterator[str]:
    yield from field_errors(step.fields)
    if step.questions and (step.no_attachments or (design.material and not design.material_of(step))):
        yield "its fields have questions, which are answered from attachments, and it gets none. Give it some."
    if step.rows and not (step.fields and len(step.questions) in (0, len(step.fields))):
        yield "it gives rows, so it needs fields, and either all or none of them have a question."
    if step.keep and not (step.rows or step.for_each):
        yield "it gives only one row, so 'keep' has none to choose from. Say what one row is, or remove 'keep'."
    for name, value in step.keep:
        if not (field := field_named(step.fields, name)):
            advice = suggest(name, (one.name for one in step.fields))
            yield f"it keeps rows by '{one_line(name)}', and has no such field. {advice}"
            continue
        try:
            if typed_value(field, value) is None:
                yield f"it keeps rows by '{field.name}', and names no value. Give one."
        except ValueError as error:
            yield f"it keeps rows by a value that none can have. {error}"


def _step_problems(design: Design) -> Iterator[Problem]:
    if not design.steps:
        return
    graph, team, last = Graph(design.steps), design.agents_by_id(), design.result_step
    ids = Counter(fold(step.id) for step in design.steps)
    can_write = any(tool in WRITING_TOOLS for agent in design.agents for tool in agent.tools)
    attached = [item.name for item in design.attachments]
    cycle, used = graph.cycle(), {last.id, *graph.ancestors(last.id)}
    path, hint = one_line(" → ".join(graph.steps[id_].label for id_ in cycle), 300), suggester()

    def faults(step: Step) -> Iterator[tuple[str, bool]]:
        if not step.id.strip() or reserved.is_reserved(step.id) or reserved.step_of(step.id) != step.id:
            yield f"its id is empty or starts with '{reserved.PREFIX}'. Give it a short name.", True
        elif ids[fold(step.id)] > 1:
            yield f"another step has the id '{step.id}' too. Give each its own.", True
        if not step.instruction.strip():
            yield "its instruction is empty. Say what to do.", True
        if not step.agents:
            yield "it has no agents. Choose who does it.", True
        for name in step.agents:
            if name not in team:
                yield f"the team has no agent '{name}'. {hint(name, (a.name for a in design.agents))}", True
        for need in step.needs:
            if need not in graph.steps:
                yield f"it needs '{need}', and there is no such step. {hint(need, graph.steps)}", True
        for name in step.attachments:
            if name not in attached and not is_pattern(name):
                yield f"there is no attachment '{name}'. {hint(name, attached)}", True
        yield from ((fault, True) for fault in step.checks.faults())
        yield from ((fault, True) for fault in _table_errors(design, step))
        yield from ((fault, True) for fault in references.reference_errors(step, graph.steps, step is last))
        if step.checks.files and not can_write:
            yield "its check needs a file, and no agent has a tool that saves one. Give one write_file.", False
        if step.id in cycle:
            yield f"it waits for itself, in the cycle {path}. Remove one of these inputs.", True
        if step.id not in used:
            yield "the last step never receives its output. Make it an input of a later step.", False
        if not (step.expected_output.strip() or step.checks or step.criteria or step.questions):
            yield "it has no expected output, so its result is judged by the instruction alone.", False

    for row, step in enumerate(design.steps, 1):
        for message, blocks in faults(step):
            yield Problem(step.id, f"Step {row} ({step.label})", message, blocks)
