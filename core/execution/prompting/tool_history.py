"""Chooses which of an agent's tool calls stay in its prompt, and renders them as messages."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from autoagents_studio.prompts import render

from ...llm.measure import message_tokens
from ...llm.messages import Json, Message, ToolCall, tool_result
from ...text.fitting import Fitted, fit
from ...text.strings import one_line
from ...text.tokens import tokens
from ...tools.sandbox.pytest_check import RUN_TESTS
from ..carry_over import ASK_USER
from ..memory.short_term import Entry

MAX_NAMED = 12
REPLACING_TOOLS = ("write_file", RUN_TESTS)


@dataclass(frozen=True)
class ToolTurn:
    """A reply that called tools, and the record of each call."""

    message: Message
    records: Sequence[Entry]


def retained(turns: Sequence[Sequence[Entry]], sizes: Sequence[int], budget: int) -> list[int]:
    """Returns the indexes of the turns to keep: always the newest and the user's answers. Superseded ones go first.

    Over budget, half of it is cleared at once. Dropping one turn each time would change every prompt's prefix and
    defeat the provider's prompt cache.
    """
    kept: list[int] = []
    for newest in range(len(turns)):
        kept.append(newest)
        if sum(sizes[index] for index in kept) <= budget:
            continue
        droppable = [index for index in kept[:-1] if all(record.tool != ASK_USER for record in turns[index])]
        droppable.sort(key=lambda index: not _is_superseded(turns[index], turns[index + 1 : newest + 1]))
        while droppable and sum(sizes[index] for index in kept) > budget // 2:
            kept.remove(droppable.pop(0))
    return kept


def superseded(before: Sequence[Entry], after: Sequence[Entry]) -> set[int]:
    """Returns the indexes of the calls before the latest draft whose file was rewritten or whose tests were rerun."""
    calls = [(index, entry) for index, entry in enumerate([*before, *after]) if entry.tool in REPLACING_TOOLS]
    latest = {
        (entry.tool, str(entry.arguments.get("path"))): index
        for index, entry in calls
        if entry.ok or entry.tool == RUN_TESTS
    }
    return {
        index
        for index, entry in calls
        if index < min(len(before), latest.get((entry.tool, str(entry.arguments.get("path"))), 0))
    }


def left_out_notice(turns: Sequence[Sequence[Entry]], kept: Sequence[int]) -> str:
    if not (records := [record for index, turn in enumerate(turns) if index not in kept for record in turn]):
        return ""
    return render("execution/left_out_calls", number=len(records), named=list(map(_label, records[-MAX_NAMED:])))


def as_messages(turns: Sequence[ToolTurn], budget: int) -> tuple[list[Message], list[tuple[Entry, Fitted]]]:
    """Renders the turns for a model with native tools. Also returns how much of each result is shown."""
    if not turns:
        return [], []
    records = [turn.records for turn in turns]
    sizes = [message_tokens(turn.message) + sum(tokens(record.text) for record in turn.records) for turn in turns]
    kept = retained(records, sizes, budget)
    calls = [turns[index].message for index in kept]
    if sum(sizes[index] for index in kept) > budget:
        calls[-1] = _with_shorter_arguments(calls[-1], budget // 3)
    shown = [record for index in kept for record in records[index]]
    available = max(budget - sum(map(message_tokens, calls)), budget // 2)
    results = fit([record.text for record in shown], available, keep_end=True)
    texts = [result.text or "[left out for lack of room]" for result in results]
    if notice := left_out_notice(records, kept):
        texts[0] = f"{notice}\n{texts[0]}"  # some chat templates refuse a message of its own in this place
    unused = iter(texts)
    messages = [
        message
        for reply in calls
        for message in (reply, *(tool_result(call, next(unused)) for call in reply.tool_calls))
    ]
    return messages, list(zip(shown, results, strict=True))


def _label(record: Entry) -> str:
    arguments = one_line(json.dumps(record.arguments, ensure_ascii=False), 60)
    return f"{record.tool} {arguments}{'' if record.ok else ' (failed)'}"


def _is_superseded(turn: Sequence[Entry], later_turns: Sequence[Sequence[Entry]]) -> bool:
    return all(any(_supersedes(new, old) for later in later_turns for new in later) for old in turn)


def _supersedes(new: Entry, old: Entry) -> bool:
    """Whether `new` repeats `old`, retries it after a failure, or rewrites its file."""
    if new.tool == old.tool and (new.arguments == old.arguments or not old.ok):
        return True
    return new.tool == "write_file" and new.ok and new.arguments.get("path") == old.arguments.get("path")


def _with_shorter_arguments(message: Message, budget: int) -> Message:
    def shortened(call: ToolCall) -> ToolCall:
        arguments = parsed_arguments(call.arguments) or {}
        written = {name: value if isinstance(value, str) else json.dumps(value) for name, value in arguments.items()}
        fitted = fit(list(written.values()), budget // len(message.tool_calls))
        arguments |= {name: one.text for name, one in zip(written, fitted, strict=True) if one.left_out}
        return call.but(arguments=json.dumps(arguments, ensure_ascii=False))

    if sum(tokens(call.arguments) for call in message.tool_calls) <= budget:
        return message
    return message.but(parts=tuple(shortened(part) if isinstance(part, ToolCall) else part for part in message.parts))


def parsed_arguments(text: str) -> Json | None:
    try:
        arguments = json.loads(text or "{}", strict=False)
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None
