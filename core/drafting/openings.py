"""What the Planner and the observers are shown of the attachments."""

from collections.abc import Mapping

from ..fitting import fit
from ..llm.profile import Budgets
from ..llm.sizes import sizes_for
from ..tokens import tokens
from ..tools.table_description import describe_table
from ..values import Value

OPENINGS_TOKENS = 1200
OPENING_CHARACTERS = 600


class Opening(Value):
    """The first lines of an attachment, or the description of a table."""

    name: str
    text: str
    large: bool
    """The attachments are too large for a step's prompt, so only a search reaches all of them."""
    of_characters: int = 0
    """The length of the whole, where `text` is only its beginning."""
    is_table: bool = False


def openings(texts: Mapping[str, str], budgets: Budgets) -> tuple[Opening, ...]:
    """Of as many attachments as have room. `texts` has each one's text by its name."""
    large = sum(map(tokens, texts.values())) > budgets.memory_tokens
    length = sizes.opening_characters if (sizes := sizes_for(budgets)) else OPENING_CHARACTERS
    tables = {name: describe_table(name, text, rows=1) for name, text in texts.items()}
    starts = {name: tables[name] or text[:length] for name, text in texts.items()}
    fitted = fit(list(starts.values()), min(OPENINGS_TOKENS, budgets.memory_tokens // 2))
    return tuple(
        Opening(
            name=name,
            text=start[: shown.kept],
            large=large,
            of_characters=0 if start[: shown.kept] in (texts[name], tables[name]) else len(texts[name]),
            is_table=bool(tables[name]),
        )
        for (name, start), shown in zip(starts.items(), fitted, strict=True)
        if shown.kept
    )
