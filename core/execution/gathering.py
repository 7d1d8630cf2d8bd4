"""The result of a step that ran for each item. Code puts it together from theirs."""

import re
from collections.abc import Mapping, Sequence

from ..design.model import Step
from ..fitting import clip
from ..text import count, fold, one_line
from ..tools.paths import FORBIDDEN_CHARACTER, WINDOWS_DEVICE_NAME
from .memory.long_term import DIGEST_TOKENS, Result

FOLDER_BYTES = 60
MOST_NAMED = 5
NO_ITEMS = "There were no items."
LEFT_OUT = "(This item was left out.)"


def gathered(step: Step, items: Sequence[tuple[str, Result]]) -> Result:
    """`items` are the names and the results, in order."""
    results = [result for _, result in items]
    data = [result.data for result in results] if step.fields else None
    if not items:
        return Result(output=NO_ITEMS, digest=NO_ITEMS, verdict="no_items", data=data)
    sections = [f"## {one_line(name, 200)}\n\n{result.output or LEFT_OUT}\n\n" for name, result in items]
    doubted = [one_line(name) for name, result in items if result.doubt or result.verdict == "left_out"]
    is_judged = all(result.verdict in ("passed", "edited") for result in results)
    figures = [result.figures_to_check for result in results if result.verdict != "left_out"] or [None]
    return Result(
        output="".join(sections).rstrip(),
        digest=clip(f"Done for {count(len(items), 'item')}: {'; '.join(name for name, _ in items)}", DIGEST_TOKENS),
        verdict="unverified" if doubted else "passed" if is_judged else "unchecked",
        objections=f"{count(len(doubted), 'item')} unverified or left out: {'; '.join(doubted[:MOST_NAMED])}"
        * bool(doubted),
        written=_files(step, items),
        sources=tuple(dict.fromkeys(source for result in results for source in result.sources)),
        ran_code=any(result.ran_code for result in results),
        tests_failed=any(result.tests_failed for result in results),
        numbers=sorted({number for result in results for number in result.numbers}),
        typed_files=sorted(_files(step, [(name, _only_typed(result)) for name, result in items])),
        figures_to_check=None
        if None in figures
        else tuple(dict.fromkeys(one for some in figures for one in some or ())),
        data=data,
        item_lengths=tuple(map(len, sections)),
    )


def _only_typed(result: Result) -> Result:
    return result.model_copy(update={"written": {path: result.written.get(path) for path in result.typed_files}})


def _files(step: Step, items: Sequence[tuple[str, Result]]) -> Mapping[str, str | None]:
    """Each item's go under STEP/ITEM/."""
    files, taken = dict[str, str](), set[str]()
    for name, result in items:
        folder, number = _folder(name), 1
        while fold(folder) in taken:
            folder = f"{_folder(name)}-{(number := number + 1)}"
        taken.add(fold(folder))
        files |= {f"{_folder(step.id)}/{folder}/{path}": blob for path, blob in result.written.items() if blob}
    return files


def _folder(name: str) -> str:
    plain = re.sub(r"[/\\]", "_", FORBIDDEN_CHARACTER.sub("_", " ".join(name.split())))
    short = plain.encode()[:FOLDER_BYTES].decode(errors="ignore").strip(". ") or "item"
    return f"_{short}" if WINDOWS_DEVICE_NAME.fullmatch(short) or fold(short) in ("attachments", "~") else short
