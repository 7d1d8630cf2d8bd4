"""One round of a step: self-refinement by one agent, or collaborative refinement by several."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from ..design.revision import ReplyModel
from ..llm.caller import UnusableReplies
from ..llm.purposes import Purpose
from ..llm.schema import schema_of
from ..text.fitting import clip
from ..text.strings import one_line
from .active_agent import ActiveAgent, warmer
from .active_step import ActiveStep
from .local_edits import edit_to_limits
from .memory.long_term import Result
from .memory.short_term import Entry
from .tool_strategies import use_tools
from .verification.draft_inspection import doubtful_figures, inspect_draft, is_echo

FOUND_TOKENS = 400
# Prompts wrap texts in tags, and a small model sometimes wraps its own reply in one.
WRAPPED = re.compile(r"\A<(draft|output|material)>\s*(\S.*?)\s*</\1>\Z", re.S)
NOTES = re.compile(r"(?P<notes>(?:[\s*#]*Notes:.*?\n[ *#]*Output:(?:\*\*)?)++)\s*(?P<output>\S.*)", re.S)


class Review(ReplyModel):
    remarks: str = Field("", description="what is wrong or missing, in a few sentences, or empty")
    choice: Literal["agree", "comment", "rewrite", "keep"]
    """An author chooses between `rewrite` and `keep`, and a reviewer among the first three."""


async def refine(step: ActiveStep, afresh: bool = False) -> Result:
    """The first agent drafts, and each other reviews. The last draft stands, once its author has answered."""
    memory, checks = step.short_term_memory, step.checks
    is_text_alone = not (step.workspace.own_files or any(entry.kind == "note" for entry in memory.entries))
    if afresh := afresh and is_text_alone:
        memory.set_aside(
            at for at, entry in enumerate(memory.entries) if entry.kind in ("draft", "comment", "critique")
        )
    team = {agent.name: ActiveAgent(step, warmer(agent) if afresh else agent) for agent in step.assignment.agents}
    first, *reviewers = team.values()

    def draft() -> Entry:
        assert memory.draft, "a step's first turn is always a draft"
        return memory.draft

    step.prompts.coverage.forget_drafts()
    await _write_draft(first)
    objections: list[Entry] = []
    for reviewer in reviewers:
        reply = await _review(reviewer)
        objections = [] if reply.kind == "draft" else objections if reply.ok else [*objections, reply]
    if objections:
        disputed = draft()
        await _review(team[disputed.speaker], is_author=True)
        objections = objections if draft().text == disputed.text else []
    is_usable = draft().ok and not is_echo(step, draft())  # edits would only help a useless draft past its checks
    if step.settings.step_rounds > 1 and not checks.files and is_usable:
        await edit_to_limits(team[draft().speaker], draft(), await doubtful_figures(draft().text, step))
    result = await inspect_draft(step, draft())
    # If verification is on, the Action Observer weighs an objection that the author ignored.
    unmet = [f"{one.speaker} objected, and the draft stayed as it was: {one_line(one.text, 300)}" for one in objections]
    flags = result.flags if step.settings.verify else (*result.flags, *unmet)
    return result.but(flags=flags, out_of_tool_turns=any(one.is_out_of_tool_turns for one in team.values()))


def keep_best(step: ActiveStep, results: Sequence[Result]) -> Result:
    """Picks among the results of all rounds: by checks (fewest failed, then nearest), flags, criteria, then the latest.

    If that is an earlier one, its draft and its files become the step's again.
    """

    def rank(number: int) -> tuple[int, ...]:
        result = results[number]
        failed, met = result.failed_checks, sum(bool(criterion.met) for criterion in result.criteria)
        return len(failed), sum(check.shortfall for check in failed), len(result.flags), -met, -number

    best = results[number := min(range(len(results)), key=rank)]
    if best is not results[-1]:
        memory = step.short_term_memory
        draft = next(one for one in reversed(memory.entries) if one.kind == "draft" and one.round == number + 1)
        memory.add_notice(f"The draft of round {number + 1} stands, since it came closest to what was asked.")
        memory.add(draft.but(is_set_aside=False))
        step.workspace.written = dict(best.written)
    return best


async def _review(active: ActiveAgent, is_author: bool = False) -> Entry:
    """A typed choice decides what a turn is, so that a remark can never become the step's output."""
    found = ""
    if active.tools and not is_author:
        active.is_inspecting = True
        reply = await use_tools(active)
        active.is_inspecting = False
        active.note("thought", found := reply.text.strip() if reply else "")
    schema = schema_of(
        Review, {"choice": {"enum": ["rewrite", "keep"] if is_author else ["agree", "comment", "rewrite"]}}
    )
    review = await active.decide(Purpose.REVIEW, Review, schema, found=clip(found, FOUND_TOKENS), is_author=is_author)
    if review["choice"] == "rewrite" or (is_author and review["choice"] == "agree"):
        active.note("critique", review["remarks"])
        return await _write_draft(active, self_critique=not is_author)
    entry = Entry(kind="comment", speaker=active.agent.name, text=review["remarks"], ok=review["choice"] == "agree")
    active.step.short_term_memory.add(entry)
    return entry


async def _write_draft(active: ActiveAgent, self_critique: bool = True) -> Entry:
    draft = await _draft_once(active)
    if self_critique and active.step.settings.self_critique and active.step.short_term_memory.round == 1:
        active.note("critique", (await active.write(Purpose.CRITIQUE)).text)
        return await _draft_once(active)
    return draft


async def _draft_once(active: ActiveAgent) -> Entry:
    """The agent thinks, uses its tools, and ends with a draft."""
    name, memory = active.agent.name, active.step.short_term_memory
    began, active.is_out_of_tool_turns = active.step.caller.position, False
    reply = await use_tools(active) or await active.write(Purpose.DRAFT)
    if not reply.text.strip():
        advice = "Raise 'output_tokens' if the model thinks at length, or try again."
        raise UnusableReplies(f"{name} wrote nothing. {advice}", began)
    active.note("thought", reply.message.thoughts)
    text = WRAPPED.sub(r"\2", reply.text.strip())
    if active.takes_notes and (noted := NOTES.fullmatch(text)):
        active.note("thought", noted["notes"])
        text = noted["output"]
    entry = Entry(kind="draft", speaker=name, text=text, ok=reply.finish != "length")
    memory.add(entry)
    return entry
