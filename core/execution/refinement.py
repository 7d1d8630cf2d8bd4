"""One round of a step: self-refinement by one agent, or collaborative refinement by several."""

import re

from ..design.model import Agent
from ..llm.caller import UnusableReplies
from ..llm.purposes import Purpose
from ..text.strings import fold, one_line
from .active_agent import ActiveAgent
from .active_step import ActiveStep
from .memory.long_term import Result
from .memory.short_term import Entry
from .tool_strategies import use_tools
from .verification.draft_inspection import inspect_draft

# Prompts wrap texts in tags, and a small model sometimes wraps its own reply in one.
WRAPPED = re.compile(r"\A<(draft|output|material)>\s*(\S.*?)\s*</\1>\Z", re.S)
NOTES = re.compile(r"(?P<notes>(?:[\s*#]*Notes:.*?\n[ *#]*Output:(?:\*\*)?)++)\s*(?P<output>\S.*)", re.S)
# Agents are asked to begin with COMMENT or AGREED. The other patterns match what they write instead.
OPENING = r"[\W_]*(?:(?:my |final |review )*(?:verdict|decision|status|review)[\W_]+)?"
ENDS = r"[*_]*(?: ?[.:;!,—–]| -|\n|\Z)"
AGREES = re.compile(
    rf"{OPENING}(?:(?:agreed|approved?|accepted|lgtm|no objections?|looks (?:good|fine|great)(?: to me)?){ENDS}"
    r"|i (?:agree|approve)\b)",
    re.I,
)
OBJECTS = re.compile(
    rf"{OPENING}(?:(?:comments?|reject(?:ed)?|not approved|objections?|revise|changes requested"
    rf"|needs (?:work|revision)){ENDS}"
    r"|(?-i:REJECTED|COMMENT)\b|i (?:disagree|reject|object|cannot approve|(?:have )?reviewed)\b"
    r"|(?:the|this|your) draft\b)",
    re.I,
)
REJECTION = re.compile(r"\b(?:REJECTED|NOT APPROVED)\b|(?i:\b(?:verdict|decision)[\W_]+reject)")
RESERVATION = re.compile(r"\b(but|however|except|although|provided|should|must|please)\b", re.I)
MIN_WORDS_TO_COMPARE = 30
MAX_COMMENT_SHARE = 0.5
"""A comment stays under this share of the draft's length, and of words in common with it. A shorter draft has more."""


async def refine(step: ActiveStep) -> Result:
    """Each agent drafts or comments in turn. The last draft stands, once its author has answered any objection."""
    memory, agents = step.short_term_memory, step.assignment.agents
    turns: list[ActiveAgent] = []

    async def take_turn(agent: Agent, self_critique: bool = False) -> Entry:
        turns.append(active := ActiveAgent(step, agent))
        reply = await _reply(active)
        if self_critique and reply.kind == "draft":
            active.note("critique", (await active.write(Purpose.CRITIQUE)).text)
            reply = await _reply(active)
        return reply

    def draft() -> Entry:
        assert memory.draft, "a step's first turn is always a draft"
        return memory.draft

    step.prompts.coverage.forget_drafts()
    objections: list[Entry] = []
    for agent in agents:
        reply = await take_turn(agent, step.settings.self_critique and memory.round == 1)
        objections = [] if reply.kind == "draft" else objections if reply.ok else [*objections, reply]
    if objections:
        disputed = draft()
        await take_turn(next(agent for agent in agents if agent.name == disputed.speaker))
        objections = objections if draft().text == disputed.text else []
    result = await inspect_draft(step, draft())
    # If verification is on, the Action Observer weighs an objection that the author ignored.
    unmet = [f"{one.speaker} objected, and the draft stayed as it was: {one_line(one.text, 300)}" for one in objections]
    flags = result.flags if step.settings.verify else (*result.flags, *unmet)
    return result.but(flags=flags, out_of_tool_turns=any(turn.is_out_of_tool_turns for turn in turns))


async def _reply(active: ActiveAgent) -> Entry:
    """The agent thinks, uses its tools, and ends with a draft or with a comment on another's."""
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
    if active.partners and memory.draft:
        entry = as_comment(entry, memory.draft) or entry
    memory.add(entry)
    return entry


def as_comment(reply: Entry, draft: Entry) -> Entry | None:
    """Returns the reply as a comment (`ok` if it agrees), or None if it is a draft. Only drafts become output."""
    text, is_author = reply.text, reply.speaker == draft.speaker
    if is_author and (AGREES.match(draft.text) or OBJECTS.match(draft.text)):  # the work itself opens like a review
        is_marked = re.match(r"\W*(COMMENT|AGREED)\b", text)
        return reply.but(kind="comment", ok=bool(AGREES.match(text))) if is_marked else None
    if AGREES.match(text):
        return reply.but(kind="comment", ok=not RESERVATION.search(text))
    rejects = REJECTION.search(text) and not REJECTION.search(draft.text)
    if OBJECTS.match(text) or (not is_author and (rejects or _looks_like_comment(text, draft.text))):
        return reply.but(kind="comment", ok=False)
    return None


def _looks_like_comment(reply: str, draft: str) -> bool:
    """Whether the reply is much shorter than the draft and mostly uses other words."""
    own, theirs = (re.findall(r"\w+", fold(text)) for text in (reply, draft))
    if len(theirs) < MIN_WORDS_TO_COMPARE or len(own) > len(theirs) * MAX_COMMENT_SHARE:
        return False
    distinctive = {word for word in own if len(word) > 3} or set(own)
    return len(distinctive & set(theirs)) < len(distinctive) * MAX_COMMENT_SHARE
