"""Parses numbers as users type them: `0,25`, `$0.25`, `1,000`, `1.000,50` or `5k`. Empty text gives None."""

import re
from decimal import Decimal
from typing import Any

from annotated_types import Ge, Le
from pydantic import BaseModel

from ..errors import BadInput
from ..text.numbers import NUMBER, power_of, readings
from ..text.strings import fold, one_line

MAX_AMOUNT = 10**15
CURRENCY = re.compile(r"^(us ?\$|usd|\$) ?| ?(us ?\$|usd|\$|dollars?)$")


def parse_dollars(typed: str, label: str) -> float | None:
    """`label`: the field's name in errors."""
    if not (text := fold(typed)):
        return None
    amount = _number(CURRENCY.sub("", text, count=1))
    if amount is None or amount > MAX_AMOUNT:
        raise BadInput(f"{label} cannot be '{one_line(typed, 40)}'. Type US dollars, from 0 up, such as 0.25.")
    return float(amount)


def parse_integer(typed: str, label: str, minimum: int = 0, maximum: int = MAX_AMOUNT, unit: str = "") -> int | None:
    """Parses an integer, optionally followed by `unit`, as in `200 words`."""
    if not (text := fold(typed)):
        return None
    amount = _number(re.sub(rf" ?{unit}s?$", "", text) if unit else text, dot_groups_digits=True)
    if amount is None or not minimum <= amount <= maximum or amount % 1:
        bounds = f"from {minimum:,} to {maximum:,}" if maximum < MAX_AMOUNT else f"from {minimum:,} up, such as 1,000"
        raise BadInput(f"{label} cannot be '{one_line(typed, 40)}'. Type a whole number {bounds}.")
    return int(amount)


def parse_for_field(form: type[BaseModel], name: str, typed: str) -> int | None:
    """Parses an integer within the bounds that the pydantic field declares."""
    field = form.model_fields[name]
    minimum: Any = next(limit.ge for limit in field.metadata if isinstance(limit, Ge))
    maximum: Any = next(limit.le for limit in field.metadata if isinstance(limit, Le))
    return parse_integer(typed, f"'{field.title}'", minimum, maximum)


def format_amount(amount: float | None) -> str:
    """Formats an amount so that it parses back. Dollars are not grouped, which shows how 1,250 was understood."""
    if amount is None:
        return ""
    return f"{amount:,}" if isinstance(amount, int) else f"{Decimal(str(amount)).normalize():f}"


def _number(text: str, dot_groups_digits: bool = False) -> Decimal | None:
    """With `dot_groups_digits`, 1.000 is a thousand, since counts have no fractions."""
    found = re.fullmatch(NUMBER, text, re.ASCII)
    if not found or not (values := readings(found["digits"])):
        return None
    is_grouped = dot_groups_digits and not (found["exponent"] or found["scale"])
    return values[-1 if is_grouped else 0].scaleb(power_of(found["exponent"]) + power_of(found["scale"]))
