"""A design's parameters: values substituted for `{{name}}` in its texts."""

import re
from collections.abc import Callable, Iterator, Mapping

from ..errors import BadInput
from ..text.strings import fold, one_line, suggest
from ..warnings import StudioWarning, WarningCode
from .fields import field_name
from .model import MAX_TASK_CHARACTERS, Design, Parameter

RESERVED = ("task", "status", "result", "run")
"""Column names that a batch's table uses itself."""
NAME = re.compile(r"\w[\w -]{0,63}(?<! )")
MAX_PARAMETERS = 100
AGENT_TEXTS = ("profile", "goal", "constraints", "description", "suggestions")
STEP_TEXTS = ("title", "instruction", "inputs", "expected_output", "rows")


def placeholder(name: str) -> str:
    return f"{{{{{name}}}}}"


def values_of(design: Design) -> dict[str, str]:
    return {one.name: value for one in design.parameters if (value := one.in_force) is not None}


def filled(design: Design) -> Design:
    """Substitute the values in one pass, so braces in a value are kept. The result has no parameters."""
    if not (values := {placeholder(name): value for name, value in values_of(design).items()}):
        return design
    pattern = re.compile("|".join(map(re.escape, values)))
    return with_texts(design, lambda text: pattern.sub(lambda found: values[found[0]], text)).but(parameters=())


def with_texts(design: Design, change: Callable[[str], str]) -> Design:
    """Apply `change` to every text that may contain a placeholder. Ids, tools and paths may not."""
    return design.but(
        task=change(design.task),
        agents=[agent.but(**{name: change(getattr(agent, name)) for name in AGENT_TEXTS}) for agent in design.agents],
        steps=[
            step.but(
                **{name: change(getattr(step, name)) for name in STEP_TEXTS},
                criteria=list(map(change, step.criteria)),
                fields=[field.but(question=change(field.question)) for field in step.fields],
                checks=step.checks.but(
                    **{name: list(map(change, getattr(step.checks, name))) for name in ("contains", "excludes")}
                ),
            )
            for step in design.steps
        ],
    )


def with_values(design: Design, given: Mapping[str, object]) -> Design:
    """Set values by case-insensitive name. Other parameters keep theirs."""
    known, values = {fold(one.name): one for one in design.parameters}, dict[str, str]()
    for name, value in given.items():
        if fold(name) not in known:
            advice = suggest(name, (one.name for one in design.parameters)) if known else "It has none."
            raise BadInput(f"The team has no parameter '{one_line(name)}'. {advice}")
        if not isinstance(value, str | int | float):
            raise BadInput(f"The value of '{name}' should be a text or a number.")
        if len(text := str(value)) > MAX_TASK_CHARACTERS:
            raise BadInput(
                f"The value of '{name}' has {len(text):,} characters, and the limit is {MAX_TASK_CHARACTERS:,}. "
                "Attach it as a file."
            )
        if values.setdefault(fold(name), text) != text:
            raise BadInput(f"'{name}' is given two values, in different letter case. Keep one of them.")
    return design.but(parameters=[one.but(value=values.get(fold(one.name), one.value)) for one in design.parameters])


def with_new_parameter(design: Design, parameter: Parameter) -> Design:
    """Add a parameter, replacing whole-word matches of its value with its placeholder. No match, no change."""
    taken = {*RESERVED, *(fold(one.name) for one in design.parameters)}
    if not parameter.value or not NAME.fullmatch(parameter.name) or fold(parameter.name) in taken:
        return design
    # Existing placeholders match first, so they are left unchanged.
    pattern = re.compile(rf"(\{{\{{[^{{}}]*\}}\}})|(?<!\w){re.escape(parameter.value)}(?!\w)")
    changed = with_texts(design, lambda text: pattern.sub(lambda found: found[1] or placeholder(parameter.name), text))
    return design if changed == design else changed.but(parameters=[*design.parameters, parameter])


def without_values(design: Design) -> Design:
    return design.but(parameters=[one.but(value=None) for one in design.parameters])


def missing_values(design: Design) -> list[Parameter]:
    """The required parameters whose value is missing or blank."""
    return [one for one in design.parameters if one.default is None and not (one.value or "").strip()]


def unused_values(design: Design) -> list[StudioWarning]:
    """A warning for each supplied value whose placeholder appears in no text."""
    texts = _all_texts(design)
    return [
        WarningCode.UNUSED_VALUE.of(name=one.name, placeholder=placeholder(one.name))
        for one in design.parameters
        if one.value is not None and placeholder(one.name) not in texts
    ]


def parameter_problems(design: Design) -> Iterator[tuple[str, bool]]:
    """Yields each problem's message, and whether it blocks a run."""
    if len(design.parameters) > MAX_PARAMETERS:
        yield (
            f"The team has {len(design.parameters):,} parameters, and the limit is {MAX_PARAMETERS}. Remove some.",
            True,
        )
        return
    names = [field_name(one.name) for one in design.parameters]
    for name in dict.fromkeys(one.name for one in design.parameters):
        if not NAME.fullmatch(name):
            yield (
                f"A parameter cannot be called '{one_line(name)}'. Use up to 64 letters, digits, spaces, - and _.",
                True,
            )
        elif fold(name) in RESERVED:
            yield f"The name '{name}' is reserved, as are {', '.join(RESERVED)}. Give the parameter another.", True
        elif names.count(field_name(name)) > 1:
            yield f"Two parameters are called '{name}'. Rename one of them.", True
        elif placeholder(name) not in _all_texts(design):
            yield f"No text uses the parameter '{name}'. Write {placeholder(name)} where its value belongs.", False


def _all_texts(design: Design) -> str:
    texts = [design.task, *(getattr(agent, name) for agent in design.agents for name in AGENT_TEXTS)]
    for step in design.steps:
        texts += [*(getattr(step, name) for name in STEP_TEXTS), *step.checks.contains, *step.checks.excludes]
        texts += [*step.criteria, *(field.question for field in step.fields)]
    return "\n".join(texts)
