"""The Action Observer: draws a step's dynamic memory, verifies its result, and adapts the rest of the plan."""

from collections.abc import Collection
from functools import partial

from autoagents_studio.prompts import render

from ..design.diff import diff
from ..design.graph import Graph
from ..design.model import Design, Step
from ..design.parameters import filled
from ..design.repairs import connect_dangling_steps
from ..design.revision import Revision, new_errors, revised
from ..llm.caller import Caller
from ..llm.messages import system, user
from ..llm.models.profile import TOKENS_PER_WORD
from ..llm.purposes import Purpose
from ..llm.schema import Unusable, schema_of, sizes_for
from ..text.fitting import clip
from ..text.strings import as_sentence
from .active_step import ActiveStep, observer
from .assignment import AttemptContext
from .memory import dynamic
from .memory.dynamic import MemoryPart
from .memory.long_term import DIGEST_TOKENS, Result
from .memory.merging import SharedMerges, condense
from .memory.short_term import ACTION_OBSERVER, PERSON, Entry
from .verification.claims import false_claims
from .verification.criteria import NOT_SHOWN
from .verification.draft_inspection import inspect_draft, with_limit
from .verification.verdict import WorkReview

# The call that extracts a memory may read this many times the memory's budget.
EXTRACTION_FACTOR = 4


async def recall(step: ActiveStep, merges: SharedMerges) -> None:
    """Draws the step's dynamic memory from long-term memory, and shortens it where it exceeds its budget."""
    step.prompts.set_dynamic_memory(dynamic.recalled(step.assignment))
    step.condensed = await condense(step, merges)
    if dynamic.needs_extraction(step.assignment, step.prompts.dynamic_memory, step.context.budgets.memory_tokens):
        await _extract(step)


async def verify(step: ActiveStep, result: Result) -> Result:
    """Gives a round's result its verdict. A failed check is final, so no model is called after one."""
    step.is_out_of_tries |= bool(result.failed_checks) and all(check.cannot_run for check in result.failed_checks)
    if result.failed_checks or not step.settings.verify:
        return _held_to_checks(result)
    review = WorkReview(step, result)
    verdict, criteria = await review.verdict(), review.criteria()
    flags = [*result.flags, *dict.fromkeys(false_claims(verdict.claims, result, step.workspace.files))]
    unmet = [f"Not met: {as_sentence(one.text)} {one.detail}" for one in criteria if not one.met]
    passed = verdict.verdict == "pass" and not (flags or unmet)
    if verdict.verdict == "pass" and unmet and not flags:
        # Where only the observer's proof is missing, the agent has nothing to mend.
        step.is_out_of_tries |= all(one.met or one.detail == NOT_SHOWN for one in criteria)
    feedback = " ".join([*flags, *unmet, verdict.feedback]).strip()
    step.short_term_memory.add(Entry(kind="verdict", speaker=ACTION_OBSERVER, text=feedback, ok=passed))
    step.calls_for_new_plan = verdict.plan == "change"
    result = result.but(
        verdict="passed" if passed else "unverified",
        objections="" if passed else feedback,
        flags=flags,
        criteria=criteria,
        digest=verdict.digest or result.digest,
        pages_seen=step.workspace.pages_among(step.prompts.coverage.pictures_seen[Purpose.VERDICT]),
    )
    if limit := review.stated_limit():
        result = _held_to_checks(await with_limit(step, result, limit))
    return result


def _held_to_checks(result: Result) -> Result:
    objections = " ".join([*result.flags, *(check.detail for check in result.failed_checks)])
    return result.but(verdict="unverified", objections=objections) if result.failed_checks else result


async def accept_edit(step: ActiveStep, output: str) -> Result:
    """Builds a result from an output that the user wrote. It gets checks and a digest, but no verdict."""
    draft = Entry(kind="draft", speaker=PERSON, text=output)
    step.short_term_memory.add(draft)
    result = (await inspect_draft(step, draft)).but(verdict="edited")
    if not step.settings.verify:
        return result
    reply = await step.prompts.ask(Purpose.DIGEST, partial(step.caller.write, observer(Purpose.DIGEST)))
    return result.but(digest=clip(reply.text.strip(), DIGEST_TOKENS))


async def _extract(step: ActiveStep) -> None:
    """Replaces the dynamic memory with what the step needs from it."""
    prompts, budgets = step.prompts, step.context.budgets
    parts = prompts.dynamic_memory
    prompts.set_dynamic_memory(parts, budgets.memory_tokens * EXTRACTION_FACTOR)
    words = round(min(budgets.memory_tokens, budgets.output_tokens) / TOKENS_PER_WORD)
    write = partial(step.caller.write, observer(Purpose.EXTRACT))
    text = (await prompts.ask(Purpose.EXTRACT, write, lambda: {"words": words})).text.strip()
    sources = tuple(source for part in parts for source in part.steps)
    prompts.set_dynamic_memory([MemoryPart(kind="extract", text=text, steps=sources)] if text else parts)


async def adapt(
    caller: Caller, context: AttemptContext, design: Design, cause: Step, result: Result, tools: Collection[str]
) -> tuple[Design, str]:
    """Asks for a change of plan. Returns a design in which only what follows from `cause` differs, and the reason."""
    later = Graph(design.steps).descendants(cause.id)

    def use(revision: Revision) -> tuple[Design, str]:
        adapted, _ = connect_dangling_steps(revised(design, revision), design)  # the diff shows the user any repair
        if errors := new_errors(design, adapted, tools) or _forbidden_changes(design, adapted, cause.id, later):
            raise Unusable("\n".join(errors))
        return adapted, revision.reason

    narrowed = {
        "remove_agents": None,
        **dict.fromkeys(
            f"steps.{name}"
            for name in ("attachments", "checks", "criteria", "fields", "rows", "keep", "for_each", "when")
        ),
        "agents.tools": {"enum": list(tools)} if tools else None,
    }
    ask = render(
        "execution/adaptation", design=design, cause=cause, later=later, result=result, output=clip(result.output, 800)
    )
    messages = [system(render("execution/task", task=filled(design).task, context=context)), user(ask)]
    schema = schema_of(Revision, sizes.limits() if (sizes := sizes_for(context.budgets)) else {}, narrowed)
    return await caller.decide(observer(Purpose.ADAPTATION), messages, Revision, schema, use)


def _forbidden_changes(old: Design, new: Design, cause: str, later: Collection[str]) -> list[str]:
    fixed = {*old.agents_by_id(), *old.steps_by_id()} - {*later}
    errors = [f"'{old.label(c.target)}' may not be changed." for c in diff(old, new) if c.target in fixed]
    checked = {step.id: (step.checks, step.criteria) for step in old.steps if step.checks or step.criteria}
    kept = {step.id: (step.checks, step.criteria) for step in new.steps}
    lost = [id_ for id_ in checked if kept.get(id_) != checked[id_]]
    errors += [f"'{old.label(id_)}' has checks or criteria, which must stay." for id_ in lost]
    follow = {*Graph(new.steps).descendants(cause), *fixed}
    errors += [
        f"Step '{step.id}' must need '{cause}' or a step after it." for step in new.steps if step.id not in follow
    ]
    if new.result_step.id in fixed and old.result_step.id not in fixed:
        errors.append("The plan must keep a last step that delivers the result.")
    return list(dict.fromkeys(errors))
