"""Declares the fields of agents and steps. The team file, tables, diff and Planner's schema follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model
from pydantic_core import ErrorDetails

from ..text.strings import fold, one_line

Model = TypeVar("Model", bound=BaseModel)
EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "a set of names with values",
}
"""By the first word of a validation error's type."""


@dataclass(frozen=True)
class FieldSpec:
    """Goes in the field's `Annotated` type. A field without one is internal: no file, table or form shows it."""

    label: str
    placeholder: str = ""
    help: str | None = None
    ask: str | None = None
    """The field's description in the Planner's schema. None omits the field; "" gives only its name."""
    required: bool = False
    """Whether team files and tables must have the field."""
    omit_default: bool = False
    """Exports omit the field while it has its default."""
    keep_column: bool = False
    """Tables have the column despite `omit_default`."""
    holds_ids: bool = False
    """The value lists agent or step ids, which a diff shows as labels."""
    is_prose: bool = False
    """The value lists sentences, so it is shown with one on each line, and a comma separates nothing."""
    when_empty: str = ""
    """What a diff shows for an empty value."""
    drafted_as: Any = None
    """The field's type in the Planner's schema, if different."""


def field_name(written: object) -> str:
    return fold(str(written)).replace(" ", "_").replace("-", "_")


def column_name(written: str) -> str:
    """Normalise a header, stripping decoration such as `*` or `:`."""
    return field_name(written).strip("_:*#")


def explain(detail: ErrorDetails) -> str:
    """A validation error as a clause in the product's own words."""
    kind, limits, given = detail["type"], detail.get("ctx", {}), one_line(str(detail["input"]))
    if kind == "value_error":
        return str(limits["error"])
    if kind in ("greater_than_equal", "less_than_equal"):
        wanted = f"at least {limits['ge']:,}" if "ge" in limits else f"at most {limits['le']:,}"
    else:
        wanted = limits.get("expected") or EXPECTED.get(kind.partition("_")[0], "written as an exported design has it")
    return f"it should be {wanted}, not '{given}'"


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) and value != "" else value or []


Names = Annotated[list[str], BeforeValidator(as_list)]
"""A list of names, which may also be written as one name alone."""
OptionalName = Annotated[str | None, AfterValidator(lambda name: (name or "").strip() or None)]


@cache
def field_specs(row: type[BaseModel]) -> dict[str, FieldSpec]:
    """The specs in declaration order. The first field identifies the row."""
    return {
        name: spec for name, field in row.model_fields.items() for spec in field.metadata if isinstance(spec, FieldSpec)
    }


@cache
def list_fields(row: type[BaseModel]) -> frozenset[str]:
    """The fields that list names."""
    lists = (name for name, field in row.model_fields.items() if field.annotation == tuple[str, ...])
    return frozenset(name for name in lists if not field_specs(row)[name].is_prose)


def with_fields_of(row: type[BaseModel], *, for_planner: bool = False) -> Callable[[type[Model]], type[Model]]:
    """Class decorator that adds the fields of `Agent` or `Step`, as a team file or the Planner writes them.

    The Planner gets the fields that have an `ask`, and may omit all but the first.
    The class may annotate the leading fields itself, for mypy.
    """
    fields: dict[str, Any] = {}
    for name, spec in field_specs(row).items():
        if for_planner and spec.ask is None:
            continue
        declared = row.model_fields[name]
        type_, default = (Names, []) if name in list_fields(row) else (declared.rebuild_annotation(), declared.default)
        if for_planner and spec.omit_default:  # a strict schema requires every key, so these may be null
            type_, default = (spec.drafted_as or type_) | None, None
        required = not fields if for_planner else spec.required
        fields[name] = type_, Field(... if required else default, description=spec.ask or None)
    return lambda base: create_model(base.__name__, __base__=base, __module__=base.__module__, **fields)
