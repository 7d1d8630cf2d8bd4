"""Exports a run's result as one document, with its charts, sources and warnings."""

import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...design.checks import PAGED
from ...disk import read_up_to
from ...documents.attachments import MAX_FILE_BYTES
from ...documents.citations import CODE, cited_in, urls_in
from ...documents.export.pandoc import MISSING
from ...documents.export.typst_pdf import as_pdf, missing_glyphs
from ...documents.file_types import PROSE, suffix
from ...documents.opened import open_files, strip_markers
from ...errors import BadInput
from ...reports.delivery import Delivery
from ...text.figures import mark_figures
from ...text.markdown import Marks, close_open_blocks, rendered
from ...text.strings import duration, money
from ...tools.sandbox import pages
from ...warnings import for_readers, texts
from ..action_context import ActionContext
from ..output_files import write_output
from ..runs.inspection import Inspection
from ..runs.runs import Runs
from .previews import Previews
from .tables import Tables

ENDINGS = (".docx", ".pdf", ".html", ".md", ".xlsx", ".csv")
MAX_CHARACTERS_NAMED = 20
UNSOURCED = " (unsourced)"

templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
templates.filters |= {"markdown": rendered, "money": money, "duration": duration}


class Document(NamedTuple):
    data: bytes
    warning: str = ""


class Documents:
    def __init__(self, context: ActionContext) -> None:
        self._context = context

    def write(self, run_id: str, file: Path, template: Path | None = None) -> str:
        """Writes the format that the file's extension names. Returns a warning, if there is one."""
        document = self.make(run_id, file.suffix.lower(), read_up_to(template, MAX_FILE_BYTES) if template else None)
        write_output(self._context, run_id, {file: document.data})
        return document.warning

    def make(self, run_id: str, ending: str, template: bytes | None = None) -> Document:
        """Of a run that was asked for one document, exports that and not its cover note. `template`: a Word file."""
        if template is not None and ending != ".docx":
            raise BadInput("A template is for a Word file. End the file's name with .docx, or leave the template out.")
        if ending not in ENDINGS:
            raise BadInput(f"A result cannot be exported as '{ending}'. End the file's name with {', '.join(ENDINGS)}.")
        if ending in (".xlsx", ".csv"):
            tables = Tables(self._context)
            return Document(tables.workbook(run_id) if ending == ".xlsx" else tables.csv(run_id))
        title, delivery = Runs(self._context).find(run_id).title, Inspection(self._context).delivery(run_id)
        if delivery.result is None:
            raise BadInput("This run has no result yet. Let it finish, and then export it.")
        if (own := delivery.document) and template is None and (as_saved := self._as_saved(delivery, own, ending)):
            return as_saved
        written = {
            path: self._context.store.blobs.get(blob) for path, blob in delivery.files.items() if suffix(path) in PROSE
        }
        prose = {path: strip_markers(path, one.text or "") for path, one in open_files(written).items()}
        if prose.get(own):
            delivery = replace(delivery, result=prose.pop(own))
        text, marks = Previews(self._context).result(delivery)
        if ending == ".md":  # the other formats can highlight a figure
            text = mark_figures(text, marks.figures, UNSOURCED)
        text = "\n\n".join([close_open_blocks(text), *_appendices(delivery, prose)])
        if ending == ".md":
            return Document(f"{embed_pictures(text, marks)}\n".encode())
        if ending == ".html":
            page = templates.get_template("document.j2")
            return Document(
                page.render(title=title, body=rendered(text, Marks(marks.pictures, figures=marks.figures))).encode()
            )
        if ending == ".docx":
            from ...documents.export.word import as_word  # its libraries take a moment to import

            return Document(as_word(text, marks, title, template))
        return Document(as_pdf(text, marks, title), self.font_warning(text))

    def data(self, run_id: str, ending: str, template: bytes | None = None) -> bytes:
        return self.make(run_id, ending, template).data

    def _as_saved(self, delivery: Delivery, path: str, ending: str) -> Document | None:
        """A Word file or a PDF in the team's own layout. Its warnings cannot go into it, so they come beside it."""
        if suffix(path) not in PAGED or not (ending == suffix(path) or (ending == ".pdf" and not pages.missing(path))):
            return None
        data, warning = self._context.store.blobs.get(delivery.files[path]), " ".join(texts(delivery.warnings))
        return Document(
            data if ending == suffix(path) else Previews(self._context).pdf(path, delivery.files[path]), warning
        )

    def check_template(self, template: bytes) -> None:
        from ...documents.export.word import open_template

        open_template(template)

    def missing_extra(self) -> str:
        """Returns what to install for Word and PDF export, or an empty string if nothing is missing."""
        return "" if find_spec("pypandoc") and find_spec("typst") else MISSING

    def font_warning(self, text: str) -> str:
        """Warns of characters that a PDF would lack. Word and browsers use the reader's own fonts."""
        if not (missing := missing_glyphs(text)):
            return ""
        named = " ".join(missing[:MAX_CHARACTERS_NAMED]) + (" and more" if missing[MAX_CHARACTERS_NAMED:] else "")
        return f"No font on this computer has {named}, so the PDF lacks them. Install Noto fonts, or export it as Word."


def _appendices(delivery: Delivery, documents: dict[str, str]) -> list[str]:
    """`documents`: the text of each document that the run wrote, by path."""
    result = "\n\n".join([delivery.result or "", *documents.values()])
    cited = cited_in(result, [item.name for item in delivery.attachments])
    sources = [_escape(": ".join(filter(None, [name, "; ".join(places)]))) for name, places in cited.items()]
    sources += [
        _escape(item.name) + " (given, and not cited)" * (item.name not in result)
        for item in delivery.attachments
        if item.name not in cited
    ]
    sources += [f"<{url}>" for url in dict.fromkeys(urls_in(CODE.sub(" ", re.sub(r"!\[.*?\]\(.*?\)", "", result))))]
    lists = {
        "Before you rely on this": [_escape(" ".join(one.split())) for one in for_readers(delivery.warnings)],
        "Documents that go with this": list(map(_escape, documents)),
        "Sources": sources,
    }
    return [f"## {title}\n\n" + "\n".join(f"- {line}" for line in lines) for title, lines in lists.items() if lines]


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#|~&]", r"\\\g<0>", text)


def embed_pictures(text: str, marks: Marks) -> str:
    """Embeds the pictures as data URLs, so that the file stands alone."""
    for path, address in marks.pictures.items():
        text = text.replace(f"]({path})", f"]({address})").replace(f"](<{path}>)", f"]({address})")
    return text
