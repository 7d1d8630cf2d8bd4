"""The task of writing a small module from a description and a few tests. Hidden tests score it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from random import Random
from textwrap import dedent
from typing import Any

from markdown_it import MarkdownIt

from ...batches.parent_plan import Recipe
from .task import WorkTask

SHOWN, HIDDEN = 3, 30


@dataclass(frozen=True)
class Function:
    signature: str
    description: str
    reference: Callable[..., object]
    arguments: Callable[[], tuple[Any, ...]]
    """Returns new random arguments on each call."""


def _postage(rng: Random) -> Function:
    base, step, extra = rng.randint(3, 9), rng.choice([100, 250, 500]), rng.randint(2, 4)
    return Function(
        "postage(grams, express)",
        f"gives {base} for up to {step} grams, and {extra} more for each further {step} grams or part of that. "
        "If express is true, the whole price is doubled",
        lambda grams, express: (base + extra * ((grams - 1) // step)) * (2 if express else 1),
        lambda: (rng.randint(1, 12) * step + rng.choice([0, 1, -30]), rng.random() < 0.5),
    )


def _check_digit(rng: Random) -> Function:
    weights, modulus = rng.sample(range(1, 8), 3), rng.choice([7, 9, 10])
    return Function(
        "check_digit(code)",
        f"ignores the hyphens in a text of digits, multiplies its digits from the left by {weights[0]}, {weights[1]}, "
        f"{weights[2]}, {weights[0]}, {weights[1]} and so on, and gives the sum modulo {modulus}",
        lambda code: sum(int(digit) * weights[at % 3] for at, digit in enumerate(code.replace("-", ""))) % modulus,
        lambda: ("-".join(str(rng.randint(1, 9999)) for _ in range(rng.randint(1, 3))),),
    )


def _longest_spell(rng: Random) -> Function:
    limit = rng.randint(20, 30)
    return Function(
        "longest_spell(readings)",
        f"gives the length of the longest unbroken run of readings above {limit} in a list, or 0 if there is none. "
        "A reading of None is skipped: it neither counts nor breaks a run",
        lambda readings: max(
            (len(list(run)) for above, run in groupby(one > limit for one in readings if one is not None) if above),
            default=0,
        ),
        lambda: (rng.choices([None, limit - 4, limit, limit + 1, limit + 3, limit + 6], k=rng.randint(0, 8)),),
    )


def _initials(rng: Random) -> Function:
    least, mark = rng.randint(3, 4), rng.choice(".-/")
    words = ("bank", "of", "the", "north", "sea", "Trade", "and", "union", "a", "River")
    return Function(
        "initials(name)",
        f"takes the words of a text that have at least {least} letters, and gives their first letters in upper case, "
        f'joined by "{mark}". If no word is that long, it gives "?"',
        lambda name: mark.join(word[0].upper() for word in name.split() if len(word) >= least) or "?",
        lambda: (" ".join(rng.sample(words, rng.randint(1, 4))),),
    )


def _visits(rng: Random) -> Function:
    gap = rng.choice([10, 15, 30])
    return Function(
        "visits(minutes)",
        "counts the visits in an unsorted list of the minutes at which someone clicked. A click begins a new visit "
        f"if it is the first, or comes more than {gap} minutes after the click before it",
        lambda minutes: sum(not any(0 < one - other <= gap for other in minutes) for one in set(minutes)),
        lambda: (rng.sample(range(0, 8 * gap, 5), rng.randint(0, 6)),),
    )


def _basket_total(rng: Random) -> Function:
    every = rng.randint(3, 4)
    return Function(
        "basket_total(prices)",
        f"gives the sum of a list of prices, less an offer: for every {every} items in the list one is free, "
        "and the free ones are the cheapest of all",
        lambda prices: sum(sorted(prices)[len(prices) // every :]),
        lambda: ([rng.randint(1, 40) for _ in range(rng.randint(0, 9))],),
    )


class ProgramTask(WorkTask):
    reading_tokens = 80

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        make = self.pick_variant([_postage, _check_digit, _longest_spell, _initials, _visits, _basket_total])
        self.function = function = make(self.rng("function"))
        self.name = function.signature.partition("(")[0]
        self.title = self.module = f"{self.name}.py"
        self.text = (
            f"Write the Python module {self.module} with one function, {function.signature}. "
            f"It {function.description}. It must pass the attached tests."
        )
        examples = {repr(arguments): arguments for arguments in (function.arguments() for _ in range(3 * HIDDEN))}
        self._examples = list(examples.values())

    def files(self) -> dict[str, str]:
        return {f"test_{self.module}": self._tests(self._examples[:SHOWN])}

    def hidden_tests(self) -> str:
        return self._tests(self._examples[SHOWN:][:HIDDEN])

    def _tests(self, examples: list[tuple[Any, ...]]) -> str:
        tests = (
            f"def test_{number}():\n"
            f"    assert {self.name}({', '.join(map(repr, arguments))}) == {self.function.reference(*arguments)!r}\n"
            for number, arguments in enumerate(examples, 1)
        )
        return "\n\n".join([f"from {self.name} import {self.name}\n", *tests])


def extract_code(result: str, module: str) -> str:
    """The code of a method that saved no file: the last block that defines the function, or else the reply."""
    tokens = MarkdownIt().parse(result)
    blocks = [one.content for one in tokens if one.type in ("fence", "code_block")]
    defining = [block for block in blocks if f"def {module.removesuffix('.py')}(" in block]
    return dedent(defining[-1]).rstrip().removesuffix("```") + "\n" if defining else result
