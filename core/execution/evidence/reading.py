"""Asks a step's questions of its attachments, part by part, and only those that it has no answer to yet."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from autoagents_studio.prompts import render

from ...design.step_fields import StepField, format_field_value
from ...documents.citations import sources_in
from ...llm.caller import Overflow
from ...llm.messages import Json, Message, Speaker, system, user
from ...llm.purposes import Purpose
from ...llm.schema import OpenForm, Unusable, object_schema
from ...reserved import step_of
from ...text.fitting import MIN_TOKENS, fit
from ...text.strings import fold
from ...text.tokens import tokens
from ...values import fingerprint
from ..active_step import ActiveStep
from ..field_values import reply_schema, rows_in, value_schema
from ..memory.dynamic import MemoryPart
from ..memory.long_term import Result
from ..memory.short_term import Entry
from ..prompting.shown_attachments import attachments_budget
from ..scheduling.keys import attachments_hash
from . import grounding, table
from .answers import Cells, checked_cell, merged_cells, with_better_cells
from .cells import Cell, Row
from .passages import Part, likely_rows, parts_of, passage_of, unlisted_codes

CELL_TOKENS = 70
"""A reply's tokens for one quote and its value."""
MIN_PART_TOKENS = 4 * MIN_TOKENS
TOO_MANY_ROWS = "A passage has more rows than one reply can hold, so some may be missing. Raise 'output_tokens'."
ROWS_UNREAD = "Some of the document could not be read, so rows may be missing."


async def answer_questions(step: ActiveStep, results_of: Callable[[str], Sequence[Result]]) -> list[Row]:
    """`results_of` gives the earlier results of a step or an item, newest first, whose answers may still hold."""
    reader, earlier = _Reader(step), results_of(step.assignment.step.id)
    known = max(map(reader.still_valid, earlier), key=lambda one: len(one.fields), default=_Known())
    missing = [field for field in step.assignment.step.questions if field not in known.fields]
    if known.fields:
        step.short_term_memory.add_notice(
            f"Kept the earlier answers to: {', '.join(one.name for one in known.fields)}."
        )
    rows = list(known.rows) if known.fields else None
    for fields in reader.in_groups(missing):
        rows = await reader.read(fields, rows)
    answers = list(reader.with_ids(rows or []))
    if not step.assignment.design.only_answers(step.assignment.step):
        _hand_to_agents(step, [row.reviewed(step.assignment.reviews) for row in answers])
    return answers


def _hand_to_agents(step: ActiveStep, rows: Sequence[Row]) -> None:
    asked = step.assignment.step.but(fields=step.assignment.step.questions)
    text = render("execution/answers", table="".join(table.markdown_lines(asked, rows)).rstrip())
    step.prompts.set_dynamic_memory([*step.prompts.dynamic_memory, MemoryPart(kind="notice", text=text)])
    step.prompts.coverage.consulted.update(step.workspace.attachment_texts)


def result_of_answers(step: ActiveStep, rows: Sequence[Row]) -> Result:
    """The result of a step that only answers. Code has found each quote, so no model judges it."""
    assignment, texts = step.assignment, step.workspace.attachment_texts
    result = Result(
        output="",
        verdict="unverified" if step.doubt else "passed" if step.settings.verify else "unchecked",
        objections=step.doubt,
        item=assignment.item.name if assignment.item else "",
        sources=[source for name, text in texts.items() for source in sources_in(name, text)],
        partly_read=[one for one in step.prompts.coverage.partly_read() if one.kind != "attachment"],
    )
    is_partial = result.verdict == "passed" and not all(one.excused for one in result.partly_read)
    return with_answers(step, result.but(verdict="passed_in_part") if is_partial else result, rows)


def with_answers(step: ActiveStep, result: Result, rows: Sequence[Row]) -> Result:
    """Adds the rows. A value that lacks its proof, and that the user has not settled, leaves the result unverified."""
    assignment = step.assignment
    has_doubts = any(cell.needs_look for row in rows for cell in row.reviewed(assignment.reviews).cells.values())
    result = (
        result.but(verdict="unverified") if has_doubts and result.verdict in ("passed", "passed_in_part") else result
    )
    return table.with_rows(assignment.design, assignment.step, result, rows)


@dataclass(frozen=True)
class _Known:
    fields: Sequence[StepField] = ()
    rows: Sequence[Cells] = ()


class _Reader:
    def __init__(self, step: ActiveStep) -> None:
        self._step = step
        self._row = row = step.assignment.step
        self._agent = step.assignment.agents[0]
        self._speaker = Speaker("agent", self._agent.name, Purpose.FIELDS, self._agent)
        hashes, steering = step.assignment.hashes, step.assignment.steering
        told = (
            (steering.notes, steering.memory) if steering and (steering.notes or steering.memory is not None) else None
        )
        references = [one for one in step.assignment.attachments if one.is_reference]
        material, item = [one for one in step.assignment.attachments if not one.is_reference], step.assignment.item
        # A review is bound to the material alone, so that it outlives a change of a reference. A part is in its id.
        sources = attachments_hash([] if item and item.text and item.attachments else material)
        self._document = fingerprint(step_of(row.id), row.id, sources, row.rows)
        self._asked = fingerprint(
            self._document,
            hashes.task,
            hashes.agents,
            hashes.inputs,
            row.instruction,
            told,
            step.context.setup,
            *references,
        )
        recalled = sum(tokens(part.text) for part in step.prompts.trace().memory)
        self._budget = attachments_budget(step.context.budgets, step.settings, recalled)
        texts = fit(list(map(step.workspace.text_of, references)), self._budget // 3)
        self._references = dict(zip((one.name for one in references), texts, strict=True))
        self._budget -= sum(tokens(one.text) for one in texts)
        for name, shown in self._references.items():
            step.prompts.coverage.note_cut("reference", name, shown, only_warns=True)
        self._has_grammar = step.caller.profile(self._speaker).decisions == "grammar"
        self._can_quote = not step.is_led_by_grammar(self._speaker)
        self._cells_per_reply = max(1, step.context.budgets.output_tokens // CELL_TOKENS)

    def still_valid(self, result: Result) -> _Known:
        """The columns of an earlier result that were asked as they would be now."""
        fields = [
            field
            for field in self._row.questions
            if not result.objections
            and result.rows
            and all(row.cells.get(field.name, Cell()).asked == fingerprint(self._asked, field) for row in result.rows)
        ]
        if self._row.rows and self._row.questions[0] not in fields:  # the first field tells the rows apart
            return _Known()
        return _Known(fields, [{field.name: row.cells[field.name] for field in fields} for row in result.rows])

    def in_groups(self, fields: Sequence[StepField]) -> list[Sequence[StepField]]:
        """As many fields at a time as one reply has room for. A model that cannot quote first only finds the rows."""
        if self._row.rows and not self._can_quote and self._row.questions[0] in fields:
            return [fields[:1], *self.in_groups(fields[1:])]
        size = max(1, self._cells_per_reply // (4 if self._row.rows and self._can_quote else 1))
        return [fields[start : start + size] for start in range(0, len(fields), size)]

    def with_ids(self, rows: Sequence[Cells]) -> Iterator[Row]:
        seen, questions = Counter[str](), self._row.questions
        for cells in rows:
            name = fold(format_field_value(cells[questions[0].name].value)) if self._row.rows else ""
            seen[name] += 1
            keys = {
                field.name: {
                    "id": fingerprint(self._document, field.name, field.type, field.question, name, seen[name]),
                    "asked": fingerprint(self._asked, field),
                }
                for field in questions
            }
            yield Row(cells={field: cells[field].model_copy(update=key) for field, key in keys.items()})

    async def read(self, fields: Sequence[StepField], known: Sequence[Cells] | None) -> list[Cells]:
        """Adds these columns to the `known` rows or, with None, finds the rows too."""
        parts = parts_of(self._step, self._budget)
        if not self._row.rows:
            answers = [row for part in parts for row in await self._read_part(part, fields)]
            return [(known[0] if known else {}) | merged_cells(fields, answers, parts)]
        if known is None:
            self._step.doubt = self._step.doubt or ROWS_UNREAD * any(part.has_unread_text for part in parts)
            return [row for part in parts for row in await self._read_part(part, fields)]
        rows, first, size = list(known), self._row.questions[0].name, max(1, self._cells_per_reply // len(fields))
        owners = [next((part for part in parts if part.holds(row[first])), parts[0]) for row in rows]
        if not self._can_quote:
            names = [row[first] for row in rows]
            return [
                row | await self._read_row(part, fields, row[first], names)
                for row, part in zip(rows, owners, strict=True)
            ]
        for part in parts:
            own = [at for at, owner in enumerate(owners) if owner is part]
            for group in (own[start : start + size] for start in range(0, len(own), size)):
                added = await self._ask(part, fields, [rows[at][first] for at in group])
                for at, cells in zip(group, added, strict=True):
                    rows[at] = rows[at] | cells
        return rows

    async def _read_row(self, part: Part, fields: Sequence[StepField], name: Cell, names: Sequence[Cell]) -> Cells:
        """Shown several rows, a small model mixes them up. So it sees the part only if the row's passage fails."""
        passage = passage_of(part, name, names)
        (cells,) = await self._ask(passage, fields, [name], is_glance=True) if passage else ({},)
        lacking = [field for field in fields if cells.get(field.name, Cell()).state != "found"]
        return cells | (await self._ask(part, lacking, [name]))[0] if lacking else cells

    async def _read_part(self, part: Part, fields: Sequence[StepField]) -> list[Cells]:
        """A part that is too long for the context, or has more rows than a reply can hold, is read in halves."""
        can_halve = part.tokens >= MIN_PART_TOKENS
        try:
            rows = await self._ask(part, fields, ())
        except Overflow:
            if not can_halve:
                raise
        else:
            is_full = bool(self._row.rows) and len(rows) == self._most_rows(fields)
            if not (is_full and can_halve):
                self._step.doubt = self._step.doubt or TOO_MANY_ROWS * is_full
                return [*rows, *await self._read_missed(part, fields, rows)]
        return [row for half in part.halves() for row in await self._read_part(half, fields)]

    async def _read_missed(self, part: Part, fields: Sequence[StepField], rows: Sequence[Cells]) -> list[Cells]:
        """Asks about each identifier that has the shape of a listed one and no row, showing only its sentence."""
        missed = unlisted_codes(part, [row[fields[0].name] for row in rows]) if self._row.rows else {}
        found, codes, size = list[Cells](), list(missed), self._most_rows(fields)
        for group in (codes[start : start + size] for start in range(0, len(codes), size)):
            passages = Part(tuple(dict.fromkeys(missed[code] for code in group)))
            found += await self._ask(passages, fields, [Cell(value=code) for code in group])
        return _distinct(found)

    def _most_rows(self, fields: Sequence[StepField]) -> int:
        return max(2, self._cells_per_reply // len(fields))

    async def _ask(
        self, part: Part, fields: Sequence[StepField], named: Sequence[Cell], is_glance: bool = False
    ) -> list[Cells]:
        """One call, and one more for what code cannot confirm. `named`: the first cells of the rows to answer for.

        A model that cannot quote gets no second call, since it repeats its answer. A glance has a short prompt.
        """
        step, tries, first_rows = self._step, count(not self._can_quote), list[Cells]()
        is_list = bool(self._row.rows) and (self._can_quote or len(named) != 1)
        limits = {"minItems": len(named), "maxItems": len(named) or self._most_rows(fields)} if is_list else None
        check = checked_cell if self._can_quote else grounding.grounded_cell

        def use(reply: OpenForm) -> list[Cells]:
            given, is_first = rows_in(reply, is_list), not next(tries)
            if named and len(given) != len(named):
                raise Unusable(f"Give {len(named)} rows, one for each that is listed, in that order.")
            rows = [{one.name: check(one, row, part, is_first) for one in fields} for row in given]
            if self._row.rows and not named:
                rows = _distinct(rows)
            faults = [f"{name}: {cell.doubt}" for row in rows for name, cell in row.items() if cell.doubt]
            if faults and is_first:
                first_rows.extend(rows)
                raise Unusable("\n".join(dict.fromkeys(faults)))
            return with_better_cells(first_rows, rows, by_position=bool(named) or not self._row.rows)

        step.prompts.publish()
        cells, passages = self._answer_form(part, fields, named)
        messages = self._messages(part, fields, named, passages, is_glance)
        rows = await step.caller.decide(self._speaker, messages, OpenForm, reply_schema(cells, limits), use)
        lines = (
            f"{name}: {format_field_value(one.value) or one.state.replace('_', ' ')}"
            for row in rows
            for name, one in row.items()
        )
        step.short_term_memory.add(
            Entry(kind="thought", speaker=self._agent.name, text="\n".join(lines) or table.NO_ROWS)
        )
        return rows

    def _answer_form(
        self, part: Part, fields: Sequence[StepField], named: Sequence[Cell]
    ) -> tuple[dict[str, Json], list[str]]:
        """Each field's schema, and the sentences to show again to a model that cannot quote."""
        if self._can_quote:
            return {field.name: _cell_schema(field) for field in fields}, []
        row_name = format_field_value(named[0].value) if len(named) == 1 else ""
        passages = likely_rows(part, f"{self._row.rows} {fields[0].question}") if self._row.rows and not named else []
        cells = {}
        for field in fields:
            sentences = grounding.candidates(field, part, row_name)
            cells[field.name] = grounding.answer_schema(field, sentences, part)
            passages += sentences
        return cells, list(dict.fromkeys(passages))

    def _messages(
        self, part: Part, fields: Sequence[StepField], named: Sequence[Cell], passages: Sequence[str], is_glance: bool
    ) -> list[Message]:
        step = self._step
        request = render(
            "execution/questions",
            part=part,
            references={} if is_glance else self._references,
            memory=step.prompts.shown_memory(),
            notes=[entry.text for entry in step.short_term_memory.entries if entry.kind == "note"],
            passages=passages,
            can_quote=self._can_quote,
            is_glance=is_glance,
            agent=self._agent,
            step=self._row,
            item=step.assignment.item,
            fields=fields,
            named=named,
            # Told a maximum, a small model pads its list up to it. So only a server that does not enforce one needs it.
            most_rows=not self._has_grammar and self._most_rows(fields),
        )
        if is_glance:
            return [user(request)]
        return [system(render("execution/task", task=step.assignment.design.task, context=step.context)), user(request)]


def _cell_schema(field: StepField) -> Json:
    quote = {"type": ["string", "null"], "description": "the words that say so"}
    return object_schema({"quote": quote, "value": {"description": f"the {field.name}"} | value_schema(field)})


def _distinct(rows: Sequence[Cells]) -> list[Cells]:
    """Without empty rows, and without those that repeat another's values from the same place."""
    filled = (row for row in rows if any(cell.value is not None or cell.doubt for cell in row.values()))
    return list({fingerprint([(cell.value, cell.span) for cell in row.values()]): row for row in filled}.values())
