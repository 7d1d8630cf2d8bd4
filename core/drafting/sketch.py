"""The team and the plan as far as the Planner has written them, for showing while it writes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import from_json

from ..design.model import Design
from ..design.revision import AgentDraft, ReplyModel, StepDraft, with_agents, with_steps
from ..llm.purposes import Purpose

Draft = TypeVar("Draft", bound=ReplyModel)


def sketched(design: Design, replies: Mapping[Purpose, str]) -> Design:
    """`replies`: the text so far of the Planner's latest reply for each purpose. Nothing is checked or repaired."""
    design = with_agents(design, list(_drafts(replies.get(Purpose.TEAM, ""), "agents", AgentDraft)))
    return with_steps(design, list(_drafts(replies.get(Purpose.PLAN, ""), "steps", StepDraft)))


def _drafts(reply: str, key: str, form: type[Draft]) -> Iterator[Draft]:
    try:
        written = from_json("{" + reply.partition("{")[2].rstrip("`\n "), allow_partial=True).get(key)
    except ValueError:
        return
    for entry in written if isinstance(written, list) else ():
        with suppress(ValidationError):
            yield form.model_validate(entry)
