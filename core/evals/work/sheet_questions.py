"""A question that takes several operations on a long sheet."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from ...batches.parent_plan import Recipe
from ...text.figures import DIGITS
from ...text.numbers import readings
from ..scoring.grades import TaskScore
from .task import TextScoredTask

ROWS = 2000
ROW_TOKENS = 10
REGIONS = ("North", "South", "East", "West")
PRODUCTS = ("lamp", "desk", "chair", "shelf", "rug")
STATUSES = ("delivered", "delivered", "delivered", "returned", "cancelled")
NUMBER = re.compile(rf"(?P<sign>(?<!\w)[-−–](?=[$€£]?\d))?[$€£]?(?P<digits>{DIGITS})")


class Order(NamedTuple):
    order: int
    month: int
    customer: str
    region: str
    product: str
    units: int
    unit_price: int
    status: str

    @property
    def value(self) -> int:
        return self.units * self.unit_price


def _values_by(key: Callable[[Order], object], orders: Iterable[Order]) -> list[int]:
    """The total order value of each group, largest first."""
    totals: Counter[object] = Counter()
    for order in orders:
        totals[key(order)] += order.value
    return sorted(totals.values(), reverse=True)


class TableTask(TextScoredTask):
    reading_tokens = 400

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.computed_tokens = ROWS * recipe.size * ROW_TOKENS
        rng = self.rng("question")
        region, product, month = rng.choice(REGIONS), rng.choice(PRODUCTS), rng.randint(4, 9)
        questions: dict[str, Callable[[list[Order]], int]] = {
            f"What is the total value of the delivered orders for the product {product} in the region {region}?": (
                lambda orders: sum(one.value for one in orders if (one.product, one.region) == (product, region))
            ),
            f"Take the delivered orders for the product {product}. By how much does the region with the highest "
            "total value exceed that with the lowest?": lambda orders: (
                (totals := _values_by(lambda one: one.region, (one for one in orders if one.product == product)))[0]
                - totals[-1]
            ),
            f"Take the delivered orders of month {month} or later. What is the total value of those of the three "
            "customers who spent most on them?": lambda orders: sum(
                _values_by(lambda one: one.customer, (one for one in orders if one.month >= month))[:3]
            ),
            f"In the month in which the region {region} had the highest total value of delivered orders, "
            "what was that total?": lambda orders: _values_by(
                lambda one: one.month, (one for one in orders if one.region == region)
            )[0],
        }
        self.title, self._compute = self.pick_variant(list(questions.items()))
        self.text = (
            f"The attached file lists orders. An order's value is its units times its unit_price. {self.title} "
            'End with a line that has "Answer:" and the number.'
        )

    def files(self) -> dict[str, str]:
        return {"orders.csv": "".join(",".join(map(str, row)) + "\n" for row in (Order._fields, *self._orders))}

    @property
    def answer(self) -> int:
        return self._compute([order for order in self._orders if order.status == "delivered"])

    def score(self, result: str) -> TaskScore:
        """One number counts: the first after the last "Answer:", or without that, the last of all."""
        *before, ending = re.split(r"answer[*_ ]*:", result.replace("{,}", ","), flags=re.I)
        numbers = list(NUMBER.finditer(ending))
        found = numbers[0 if before else -1] if numbers else None
        stated = found[0] if found else ""
        is_right = bool(found and not found["sign"] and self.answer in readings(found["digits"])[:1])
        return TaskScore(score=100 * is_right, note=f"Gave {stated or 'no number'}, and the answer is {self.answer:,}.")

    @cached_property
    def _orders(self) -> list[Order]:
        rng = self.rng("rows")
        return [
            Order(
                number,
                rng.randint(1, 12),
                f"C{rng.randint(100, 250)}",
                rng.choice(REGIONS),
                rng.choice(PRODUCTS),
                rng.randint(1, 20),
                rng.randint(15, 400),
                rng.choice(STATUSES),
            )
            for number in range(1, ROWS * self.recipe.size + 1)
        ]
