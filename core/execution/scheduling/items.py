"""Splits a for-each step into items (list entries, attachments, folders or parts) and combines the results."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

from ...design.model import Attachment, Design, Step
from ...design.step_fields import ATTACHMENTS, FOLDERS, PARTS
from ...documents.attachments import Blobs
from ...documents.paths import FORBIDDEN_CHARACTER, WINDOWS_DEVICE_NAME
from ...documents.sections import split_text
from ...reserved import PREFIX
from ...text.fitting import clip
from ...text.strings import count, fold, one_line
from ...text.tokens import BYTES_PER_TOKEN
from ...values import fingerprint
from ..evidence import table
from ..memory.long_term import DIGEST_TOKENS, Result

MAX_ITEMS = 1_000
PART_BYTES = (6_000, 12_000, 24_000, 48_000)
"""Part sizes. The first that yields at most `MAX_ITEMS` is used, whatever the model, so a new model keeps the items."""
FOLDER_BYTES = 60
MAX_NAMED = 5
NO_ITEMS = "There were no items."
LEFT_OUT = "(This item was left out.)"


@dataclass(frozen=True)
class Item:
    name: str
    text: str = ""
    """The list entry, or the part's text. Empty for whole attachments."""
    attachments: tuple[Attachment, ...] = ()


def items_of(design: Design, step: Step, source: Result | None, blobs: Blobs) -> dict[str, Item]:
    """Returns the items by id, so duplicates count once. `source`: the result of the step that supplies the list."""
    if step.for_each == ATTACHMENTS:
        items: Sequence[Item] = [Item(one.name, attachments=(one,)) for one in design.material_of(step)]
    elif step.for_each == FOLDERS:
        folders: dict[str, list[Attachment]] = {}
        for one in design.material_of(step):
            folders.setdefault(fold(one.folder), []).append(one)
        items = [
            Item(min(one.folder for one in some), attachments=tuple(sorted(some, key=attrgetter("name"))))
            for some in folders.values()
        ]
    elif step.for_each == PARTS:
        chosen = design.settings.memory_tokens
        items = _parts(
            tuple(design.material_of(step)), (chosen * BYTES_PER_TOKEN * 9 // 10,) if chosen else PART_BYTES, blobs
        )
    else:
        entries = field_of(source, step.references()["for_each"].field)
        items = [Item(entry, entry) for entry in entries] if isinstance(entries, list) else []
    by_id: dict[str, Item] = {}
    for item in items:
        source_name = (item.attachments[0].name if item.text else item.name) if item.attachments else None
        by_id.setdefault(f"{step.id}{PREFIX}{fingerprint(source_name, item.text)}", item)
    return by_id


def field_of(result: Result | None, name: str) -> object:
    data = result.data if result and isinstance(result.data, dict) else {}
    return next((value for field, value in data.items() if fold(field) == fold(name)), None)


def item_limit_error(step: Step, number: int) -> str:
    """Returns an error message if `number` exceeds `MAX_ITEMS`, else an empty string."""
    if number <= MAX_ITEMS:
        return ""
    advice = "Attach less, or raise 'memory_tokens'." if step.for_each == PARTS else "Shorten that list."
    return f"'{one_line(step.for_each)}' has {number:,} items, and the limit is {MAX_ITEMS:,}. {advice}"


@lru_cache(maxsize=4)
def _parts(attachments: tuple[Attachment, ...], sizes: tuple[int, ...], blobs: Blobs) -> list[Item]:
    texts = {one: blobs.get(one.text).decode() for one in attachments if one.text}
    total_bytes = sum(len(text.encode()) for text in texts.values())
    for size in [size for size in sizes if total_bytes <= size * MAX_ITEMS] or sizes[-1:]:
        parts = [
            Item(f"{one.name}, part {number}", part, (one,))
            for one, text in texts.items()
            for number, part in enumerate(split_text(one.name, text, size), 1)
        ]
        if len(parts) <= MAX_ITEMS:
            break
    return parts


def combine_item_results(design: Design, step: Step, items: Sequence[tuple[str, Result]], blobs: Blobs) -> Result:
    """Builds a for-each step's result from its items' (name, result) pairs, in order. No model is called."""
    results = [result for _, result in items]
    rows = [row.model_copy(update={"item": name}) for name, result in items for row in result.rows]
    each = [result.data if isinstance(result.data, list) else [result.data] for result in results]
    data = [row for some in each for row in some if row is not None or not step.rows] if step.fields else None
    if not items:
        return Result(output=NO_ITEMS, digest=NO_ITEMS, verdict="no_items", data=data)
    kept = table.kept_rows(step, rows)
    sections = table.markdown_lines(step, kept) if step.questions or step.keep else []
    if not design.only_answers(step):
        passed_on = [(name, one) for name, one in items if not one.rows or table.kept_rows(step, one.rows)]
        sections[-1:] = [f"{line}\n" for line in sections[-1:]]
        sections += [f"## {one_line(name, 200)}\n\n{result.output or LEFT_OUT}\n\n" for name, result in passed_on]
    # The doubts about single values are read from the rows, since the user may yet settle them.
    unverified = [one_line(name) for name, one in items if _has_objection(one)]
    is_judged = all(result.verdict in ("passed", "edited", "unverified") for result in results)
    files = {f"{_folder_name(step.id)}.csv": blobs.put(table.as_csv(step, kept))} if step.questions else {}
    figures = [result.figures_to_check for result in results if result.verdict != "left_out"] or [None]
    return Result(
        output="".join(sections).rstrip(),
        digest=clip(f"Done for {count(len(items), 'item')}: {'; '.join(name for name, _ in items)}", DIGEST_TOKENS),
        verdict="unverified" if unverified else "passed" if is_judged else "unchecked",
        objections=f"{count(len(unverified), 'item')} unverified or left out: {'; '.join(unverified[:MAX_NAMED])}"
        * bool(unverified),
        written={**files, **_files(step, items)},
        sources=tuple(dict.fromkeys(source for result in results for source in result.sources)),
        ran_code=any(result.ran_code for result in results),
        tests_failed=any(result.tests_failed for result in results),
        numbers=sorted({number for result in results for number in result.numbers}),
        typed_files=sorted([*files, *_files(step, [(name, _only_typed(result)) for name, result in items])]),
        figures_to_check=None
        if None in figures
        else tuple(dict.fromkeys(one for some in figures for one in some or ())),
        data=data,
        rows=rows,
        item_lengths=tuple(map(len, sections)),
    )


def _has_objection(result: Result) -> bool:
    only_doubts = bool(result.rows) and not (result.objections or result.flags or result.checks or result.partly_read)
    return result.verdict == "left_out" or bool(not only_doubts and result.model_copy(update={"rows": ()}).warning)


def _only_typed(result: Result) -> Result:
    return result.model_copy(update={"written": {path: result.written.get(path) for path in result.typed_files}})


def _files(step: Step, items: Sequence[tuple[str, Result]]) -> Mapping[str, str | None]:
    """Collects the items' files, each item's under STEP/ITEM/."""
    files, taken = dict[str, str](), set[str]()
    for name, result in items:
        folder, number = _folder_name(name), 1
        while fold(folder) in taken:
            folder = f"{_folder_name(name)}-{(number := number + 1)}"
        taken.add(fold(folder))
        files |= {f"{_folder_name(step.id)}/{folder}/{path}": blob for path, blob in result.written.items() if blob}
    return files


def _folder_name(name: str) -> str:
    plain = re.sub(r"[/\\]", "_", FORBIDDEN_CHARACTER.sub("_", " ".join(name.split())))
    short = plain.encode()[:FOLDER_BYTES].decode(errors="ignore").strip(". ") or "item"
    return f"_{short}" if WINDOWS_DEVICE_NAME.fullmatch(short) or fold(short) in ("attachments", "~") else short
