"""The tools for a step's files and for earlier steps' outputs. Files are blobs, so no path can reach a disk."""

import asyncio
import re

from ..design.model import Attachment
from ..documents.citations import urls_in
from ..documents.file_types import BINARY, MARKED_FORMATS, PICTURES, suffix
from ..documents.paths import ATTACHMENTS, PathSet, clean, writable
from ..documents.reader_process import Reader
from ..documents.readers.formats import is_text
from ..documents.sections import cite, line_range, part_of, sections
from ..errors import BadInput
from ..text.strings import count, decode, fold, suggest
from .tool import Outcome, Passage, ToolContext, define

MAX_FILES = 2_000


async def _read(context: ToolContext, path: str, part: int = 1) -> Outcome:
    path = clean(path)
    if path in context.files:
        name, text = path, await asyncio.to_thread(_readable_text, path, context.blobs.get(context.files[path]))
    else:
        attachment = _attachment(context, path)
        name, text = attachment.name, context.blobs.get(attachment.text).decode()
    start, end, notice = part_of(text, part, context.part_characters)
    sources = await asyncio.to_thread(_sources, name, text, start, end)
    # A later part may begin in the middle of a page, so it starts with that page's citation.
    where = f"{sources[0]}\n" if start and sources else ""
    passage = None
    if path not in context.files:
        passage = Passage(kind="attachment", name=name, start=start, end=end)
        # A URL in an attachment may be cited. One in an agent's own file may not: it could be made up.
        sources += urls_in(text[start:end])
    return Outcome(
        text=notice + where + text[start:end] or "(The file is empty.)", sources=tuple(sources), passage=passage
    )


def _readable_text(path: str, data: bytes) -> str:
    """A file's readable text. HTML stays as source, since that is what an agent edits."""
    if suffix(path) in BINARY and suffix(path) not in PICTURES:
        with Reader() as reader:
            return reader.text_of(path, data)
    return _text_of(path, data)


def _text_of(path: str, data: bytes) -> str:
    if suffix(path) in BINARY or not is_text(data[:4096]):
        raise BadInput(f"'{path}' is not text ({count(len(data), 'byte')}). Open it with run_python.")
    return decode(data).replace("\0", "")


def _attachment(context: ToolContext, path: str) -> Attachment:
    supplied = [item for item in context.attachments if item.text]
    wanted = (fold(path), fold(path).removeprefix(f"{ATTACHMENTS}/"))
    found = [item for item in supplied if fold(item.name) in wanted]
    found = found or [item for item in supplied if fold(item.name.rpartition("/")[2]) in wanted]
    if len(found) == 1:
        return found[0]
    if found:
        raise BadInput(f"Several attachments are called '{path}'. Name one: {', '.join(item.name for item in found)}.")
    raise BadInput(f"There is no file '{path}'. {suggest(path, _listing(context))}")


def _sources(name: str, text: str, start: int, end: int) -> list[str]:
    first = text.count("\n", 0, start) + 1
    parts = [part for part in sections(name, text[:end]) if part.start + len(part.lines) > first]
    places = [part.place for part in parts if part.place]
    if parts and suffix(name) not in MARKED_FORMATS:
        places.append(line_range(first, parts[-1].start + len(parts[-1].lines) - 1))
    return list(dict.fromkeys(cite(name, place) for place in places))


async def _write(context: ToolContext, path: str, content: str) -> Outcome:
    path = writable(path)
    if suffix(path) in BINARY:
        raise BadInput(f"write_file writes text, so '{path}' would not open. Write .md or .csv, or use run_python.")
    if clash := PathSet(context.files).clash(path):
        raise BadInput(clash)
    if path not in context.files and len(context.files) >= MAX_FILES:
        raise BadInput(f"The folder already holds {MAX_FILES:,} files, which is the limit.")
    data = content.encode()
    return Outcome(text=f"Wrote {path} ({count(len(data), 'byte')}).", changes={path: context.blobs.put(data)})


async def _edit(context: ToolContext, path: str, old: str, new: str) -> Outcome:
    """Editing an attachment leaves it as it is, and saves the changed copy under its name."""
    if (path := clean(path)) in context.files:
        blob = context.files[path]
    else:
        attachment = _attachment(context, path)
        path, blob = attachment.name, attachment.original
    text = _text_of(path, context.blobs.get(blob))
    if old not in text and "\r\n" in text:
        old, new = (re.sub("\r?\n", "\r\n", piece) for piece in (old, new))
    if old == new:
        raise BadInput(f"'old' and 'new' are the same, so nothing in {path} was changed.")
    if not old or old not in text:
        raise BadInput(f"'old' is not in {path}, so nothing was changed. Copy it exactly, with its spaces.")
    if text.find(old) != text.rfind(old):
        raise BadInput(f"'old' is in {path} more than once, so nothing was changed. Add the lines around it.")
    return (await _write(context, path, text.replace(old, new))).but(text=f"Changed {path}.")


async def _list(context: ToolContext) -> Outcome:
    return Outcome(text="\n".join(_listing(context)) or "The folder is empty.")


def _listing(context: ToolContext) -> list[str]:
    return [*sorted(context.files), *(f"{ATTACHMENTS}/{item.name}" for item in context.attachments if item.text)]


READ_FILE = define("read_file", "Read a file or attachment. A long one comes in parts.", _read)
WRITE_FILE = define("write_file", "Write a whole text file.", _write)
EDIT_FILE = define("edit_file", "Replace the text `old`, which must be in the file once, with `new`.", _edit)
LIST_FILES = define("list_files", "List the files and attachments.", _list)


async def _read_input(context: ToolContext, step: str, part: int = 1) -> Outcome:
    """Reads an earlier step's output, for a step whose prompt could fit only part of it."""
    found = [(row, text) for row, text in context.inputs if row.id == step]
    found = found or [(row, text) for row, text in context.inputs if fold(step) in (fold(row.id), fold(row.label))]
    if len(found) != 1:
        raise BadInput(f"Name an earlier step by its id. {suggest(step, (row.id for row, _ in context.inputs))}")
    row, text = found[0]
    start, end, notice = part_of(text, part, context.part_characters)
    return Outcome(text=notice + text[start:end], passage=Passage(kind="input", name=row.id, start=start, end=end))


READ_INPUT = define("read_input", "Read the output of an earlier step. A long one comes in parts.", _read_input)
