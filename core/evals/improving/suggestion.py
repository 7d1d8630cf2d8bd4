"""Asks a model why a team fell short on some cases, and to rewrite one of its texts."""

from collections.abc import Sequence

from pydantic import Field, ValidationError

from autoagents_studio.prompts import render

from ...design import edits
from ...design.model import Design
from ...design.parameters import placeholder
from ...design.revision import ReplyModel, new_errors
from ...llm.caller import Caller
from ...llm.messages import Speaker, user
from ...llm.purposes import Purpose
from ...llm.schema import Unusable, schema_of
from ...text.fitting import clip, fit
from ...text.strings import fold
from .candidates import Candidate, Example, Suggestion, editable_texts, text_at, with_texts

REJECTED_SHOWN = 3
REJECTED_TOKENS = 120


class Rewrite(ReplyModel):
    problem: str = Field(description="what the results lack, in one sentence")
    change: str
    new_text: str = Field(description="the whole of that text, as it should now read")


async def suggest_change(
    caller: Caller,
    original: Design,
    parent: Candidate,
    examples: Sequence[Example],
    rejected: Sequence[Suggestion],
    max_tokens: int,
) -> Suggestion:
    """`max_tokens` limits the examples, in total."""
    team, locations = with_texts(original, parent.changed), editable_texts(original)

    def use(rewrite: Rewrite) -> Suggestion:
        if not (name := next((name for name in locations if fold(name) == fold(rewrite.change)), None)):
            raise Unusable(f"'change' must be one of: {', '.join(locations)}.")
        target, field = locations[name]
        try:
            changed = edits.change(team, target, {field: rewrite.new_text})
        except ValidationError as error:
            raise Unusable(f"These checks cannot be read: {error.errors()[0]['msg']}.") from None
        old, new = text_at(team, target, field), text_at(changed, target, field)
        if new == old:
            raise Unusable("That is the text as it is. Change it, so that it answers the problem.")
        if lost := [
            one for one in (placeholder(each.name) for each in team.parameters) if one in old and one not in new
        ]:
            raise Unusable(f"Keep {', '.join(lost)} in the text.")
        if any(example.task in new and example.task not in old for example in examples if example.task != team.task):
            raise Unusable("It copies one case's task. Write a rule that holds for every case.")
        if errors := new_errors(team, changed, {tool for agent in team.agents for tool in agent.tools}):
            raise Unusable("\n".join(errors))
        return Suggestion(problem=rewrite.problem, name=name, text=new)

    prompt = render(
        "evals/improve",
        design=team,
        texts={name: text_at(team, *place) for name, place in locations.items()},
        examples=[_fit_example(example, max_tokens // len(examples)) for example in examples],
        rejected=[one.but(text=clip(one.text, REJECTED_TOKENS)) for one in rejected[-REJECTED_SHOWN:]],
    )
    schema = schema_of(Rewrite, {"change": {"enum": list(locations)}})
    return await caller.decide(Speaker("planner", "Planner", Purpose.SUGGESTION), [user(prompt)], Rewrite, schema, use)


def _fit_example(example: Example, max_tokens: int) -> Example:
    """Truncates an example. The last texts are dropped first, so the result goes before the other outputs."""
    steps, names = list(reversed(example.outputs)), list(example.attachments)
    texts = [example.task, example.feedback, example.wanted, *map(example.outputs.__getitem__, steps)]
    task, feedback, wanted, *rest = (one.text for one in fit([*texts, *example.attachments.values()], max_tokens))
    outputs = dict(reversed(list(zip(steps, rest, strict=False))))
    attachments = dict(zip(names, rest[len(steps) :], strict=True))
    return example.but(task=task, feedback=feedback, wanted=wanted, outputs=outputs, attachments=attachments)
