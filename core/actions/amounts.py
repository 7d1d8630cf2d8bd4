"""Numbers as people type them: `0,25`, `$0.25`, `1,000`, `1.000,50` or `5k`. An empty text is None."""

import re
from decimal import Decimal
from typing import Any

from annotated_types import Ge, Le
from pydantic import BaseModel

from ..errors import BadInput
from ..text.numbers import NUMBER, power_of, readings
from ..text.strings import fold, one_line

MOST = 10**15
CURRENCY = re.compile(r"^(us ?\$|usd|\$) ?| ?(us ?\$|usd|\$|dollars?)$")


def dollars(typed: str, what: str) -> float | None:
    """`what` begins the sentence that refuses it."""
    if not (text := fold(typed)):
        return None
    amount = _number(CURRENCY.sub("", text, count=1))
    if amount is None or amount > MOST:
        raise BadInput(f"{what} cannot be '{one_line(typed, 40)}'. Type US dollars, from 0 up, such as 0.25.")
    return float(amount)


def whole(typed: str, what: str, least: int = 0, most: int = MOST, unit: str = "") -> int | None:
    """The field's own `unit` may follow the number, as in `200 words`."""
    if not (text := fold(typed)):
        return None
    amount = _number(re.sub(rf" ?{unit}s?$", "", text) if unit else text, point_groups=True)
    if amount is None or not least <= amount <= most or amount % 1:
        bounds = f"from {least:,} to {most:,}" if most < MOST else f"from {least:,} up, such as 1,000"
        raise BadInput(f"{what} cannot be '{one_line(typed, 40)}'. Type a whole number {bounds}.")
    return int(amount)


def for_field(form: type[BaseModel], name: str, typed: str) -> int | None:
    """A whole number within the bounds that the field declares."""
    field = form.model_fields[name]
    least: Any = next(limit.ge for limit in field.metadata if isinstance(limit, Ge))
    most: Any = next(limit.le for limit in field.metadata if isinstance(limit, Le))
    return whole(typed, f"'{field.title}'", least, most)


def written(amount: float | None) -> str:
    """The text that is read back as this amount. Dollars are not grouped, so that it shows how 1,250 was read."""
    if amount is None:
        return ""
    return f"{amount:,}" if isinstance(amount, int) else f"{Decimal(str(amount)).normalize():f}"


def _number(text: str, point_groups: bool = False) -> Decimal | None:
    """With `point_groups`, 1.000 is a thousand, since no count has a fraction."""
    found = re.fullmatch(NUMBER, text, re.ASCII)
    if not found or not (values := readings(found["digits"])):
        return None
    is_grouped = point_groups and not (found["exponent"] or found["scale"])
    return values[-1 if is_grouped else 0].scaleb(power_of(found["exponent"]) + power_of(found["scale"]))
