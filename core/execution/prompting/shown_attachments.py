"""Fits a step's attachments into a prompt's token budget."""

import json
from collections.abc import Collection, Mapping, Sequence
from threading import Lock

from cachetools import LRUCache, cached

from autoagents_studio.prompts import render

from ...design.model import Attachment
from ...design.settings import Settings
from ...documents.sections import part_at
from ...documents.table_description import describe_table
from ...llm.models.profile import Budgets
from ...text.fitting import Fitted, fit
from ...text.tokens import tokens

OPENING_TOKENS = 150
# Where an agent can search, the first pages of a much longer text are not worth paying for in every call.
MIN_SHARE_WORTH_SHOWING = 1 / 4
MAX_COMPUTED_TOKENS = 4000
"""A longer table that code works on is described, however much room there is."""
DESCRIBED_ROWS = 3
MAX_DESCRIPTIONS_KEPT = 1000


def attachments_budget(budgets: Budgets, settings: Settings, memory_tokens: int) -> int:
    """If the budget derives from the model's context, attachments also get what the memory leaves unused."""
    if budgets.prompt_tokens is None or settings.memory_tokens:
        return budgets.memory_tokens
    return max(2 * budgets.memory_tokens - memory_tokens, budgets.memory_tokens)


class ShownAttachments:
    def __init__(
        self,
        attachments: Sequence[Attachment],
        texts: Mapping[str, str],
        tools: Collection[str],
        computed: Collection[str],
    ) -> None:
        """`tools`: the tool names of the step's agents. `computed`: the attachments that code works on."""
        self._computed = computed
        self._texts = dict(texts)
        self._attachments = attachments
        self._tools = tools

    def fitted(self, budget: int, part_characters: int | None) -> dict[str, Fitted]:
        """Truncates to the budget, describing long tables instead. `part_characters` is None if `read_file` is off."""
        first_try = fit(list(self._texts.values()), budget)
        described = {
            item.name: self._described(item, description, part_characters is not None)
            for item, one in zip(self._attachments, first_try, strict=True)
            if (one.left_out or (item.name in self._computed and tokens(one.text) > MAX_COMPUTED_TOKENS))
            and (description := _description(item, self._texts[item.name]))
        }
        if not (described or any(one.left_out for one in first_try)):
            return dict(zip(self._texts, first_try, strict=True))
        texts = self._texts | described
        names = list(texts)

        def way_to_rest(index: int, kept: int) -> str:
            if part_characters is None or (name := names[index]) in described:
                return ""
            path, part = json.dumps(name, ensure_ascii=False), part_at(texts[name], kept, part_characters)
            return f"Read on with read_file(path={path}, part={part})."

        shown = fit(list(texts.values()), self._worth_showing(list(texts.values()), budget), way_to_rest=way_to_rest)
        return {
            name: self._counted_as_rows(name, one) if name in described else one
            for name, one in zip(names, shown, strict=True)
        }

    def _worth_showing(self, texts: Sequence[str], budget: int) -> int:
        if "search_attachments" not in self._tools or budget >= sum(map(tokens, texts)) * MIN_SHARE_WORTH_SHOWING:
            return budget
        return min(budget, sum(OPENING_TOKENS if one.left_out else tokens(one.text) for one in fit(texts, budget)))

    def _described(self, table: Attachment, description: str, can_read: bool) -> str:
        values = {"name": table.name, "can_compute": "run_python" in self._tools, "can_read": can_read}
        return render("execution/table", description=description, **values)

    def _counted_as_rows(self, name: str, description: Fitted) -> Fitted:
        """Reports a description's coverage of its table: the first rows, or nothing if it was truncated."""
        text, kept = self._texts[name], 0
        for _ in range(0 if description.left_out else DESCRIBED_ROWS):
            kept = text.find("\n", kept) + 1 or kept
        return Fitted(description.text, kept, len(text) - kept)


@cached(LRUCache(MAX_DESCRIPTIONS_KEPT), key=lambda attachment, _: attachment, lock=Lock())
def _description(attachment: Attachment, text: str) -> str:
    """Cached, because counting a large table's rows takes a second and every prompt needs it."""
    return describe_table(attachment.name, text, DESCRIBED_ROWS)
