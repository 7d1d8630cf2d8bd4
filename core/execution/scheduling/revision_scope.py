"""Decides which steps of a finished run must be redone when the user asks to revise its result."""

from collections.abc import Set

from pydantic import Field

from autoagents_studio.prompts import render

from ...design.fields import Names
from ...design.revision import ReplyModel, rows_named
from ...llm.caller import Caller, UnusableReplies
from ...llm.halts import Question
from ...llm.messages import user
from ...llm.purposes import Purpose
from ...llm.schema import schema_of
from ...text.fitting import fit
from ...text.strings import one_line
from ..active_step import observer
from .build import Build

MAX_IN_A_SCHEMA = 200
OUTPUT_CHARACTERS = 2_000


class Scope(ReplyModel):
    reason: str = Field("", description="one sentence")
    touched: Names = Field([], description="step id")


async def touched_steps(caller: Caller, build: Build, request: str, budget: int) -> set[str]:
    """Asks whose own work the request changes. Where it names none, that is the last step's."""
    design, last = build.design, build.design.result_step.id
    if not build.graph.ancestors(last):
        return {last}
    ids = [step.id for step in design.steps if step.id in build.done]
    digests = fit([_result_summary(build, id_) for id_ in ids], budget)
    shown = dict.fromkeys(design.steps_by_id(), "") | {id_: one.text for id_, one in zip(ids, digests, strict=True)}
    prompt = user(render("execution/revision_scope", design=design, digests=shown, request=request))
    schema = schema_of(Scope, {"touched": {"enum": ids, "maxItems": len(ids)}} if len(ids) <= MAX_IN_A_SCHEMA else {})
    try:
        scope = await caller.decide(observer(Purpose.REVISION_SCOPE), [prompt], Scope, schema, lambda reply: reply)
    except UnusableReplies:
        return {last}
    named = rows_named(design, (), scope.touched)
    return named & build.done.keys() or {last}


def with_later_steps(build: Build, steps: Set[str]) -> set[str]:
    later = (id_ for step in steps for id_ in build.graph.descendants(step))
    return {build.design.result_step.id, *steps, *later} & build.done.keys()


def memory_conflicts(build: Build, steps: Set[str]) -> dict[str, Question]:
    """Returns a question for each step or item whose edited memory would hide revised inputs from it."""
    questions = {}
    for id_ in (id_ for step in sorted(steps) for id_ in (step, *build.items(step)) if build.is_steered(id_)):
        assignment = build.assignment(id_)
        revised = [step.label for step, _ in assignment.inputs if step.id in steps]
        if revised and assignment.steering and assignment.steering.memory is not None:
            text = (
                f"You edited the memory of '{build.label(id_)}', and your request changes what it draws on: "
                f"{one_line(', '.join(map(repr, revised)), 200)}. Should it get the revised work in place of your edit?"
            )
            questions[id_] = Question(id=f"memory {id_}", kind="memory", text=text, step=id_)
    return questions


def without_hidden_steps(build: Build, steps: Set[str], keeping_memory: Set[str]) -> set[str]:
    """Drops the steps whose revised output no step would receive. Files and fields bypass an edited memory."""
    reached = {id_ for id_ in build.order if not build.graph.children[id_]}
    for id_ in reversed(build.order):
        if id_ in reached and id_ not in keeping_memory:
            reached.update(build.graph.steps[id_].needs)
    with_files_or_fields = {
        id_ for id_ in steps if build.done[id_].result.written or build.done[id_].result.data is not None
    }
    reached |= with_files_or_fields | {later for id_ in with_files_or_fields for later in build.graph.descendants(id_)}
    return reached.intersection(steps)


def _result_summary(build: Build, step: str) -> str:
    result = build.done[step].result
    files = ", ".join(path for path, blob in result.written.items() if blob)
    return (f"Files: {one_line(files, 200)}\n" if files else "") + result.output[:OUTPUT_CHARACTERS]
