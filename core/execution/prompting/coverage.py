"""Tracks how much of its material a step was shown, in prompts and through tools."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate

from ...documents.citations import sources_in
from ...documents.file_types import MARKED_FORMATS, PICTURES, suffix
from ...documents.gaps import Gap, not_read
from ...documents.paths import ATTACHMENTS
from ...documents.sections import sections
from ...llm.purposes import Purpose
from ...text.fitting import Fitted
from ...tools.tool import Passage
from ..memory.dynamic import MemoryPart
from ..memory.long_term import PartlyRead
from ..memory.short_term import Entry
from .brief import Brief

Span = tuple[int, int]
PAGE_UNITS = {"p.": "page", "slide": "slide"}
"""Units, keyed by the first word of a section's `place`."""
UNREAD_PAGE, UNREAD_PICTURE = (not_read(gap).removesuffix(")") for gap in (Gap.PAGE, Gap.PICTURE))


class Coverage:
    def __init__(self, attachments: Mapping[str, str], computed: Collection[str] = ()) -> None:
        """`computed`: the tables that this step need not read, since an earlier one has computed on them."""
        self._computed = computed
        self.consulted: set[str] = set()
        """The attachments that a tool searched or computed on."""
        self.pictures_seen: dict[Purpose, list[str]] = {}
        """The paths of the pictures in the latest prompt for each purpose."""
        self.drafts_judged: dict[str, int] = {}
        """For each draft, how many of its characters the latest verdict on it was shown."""
        self._attachments = attachments
        self._inputs: dict[str, MemoryPart] = {}
        self._prefixes: dict[tuple[str, str], int] = {}
        """How many characters of each attachment and input the latest drafting or extraction prompt showed."""
        self._longest_prefixes: dict[str, int] = {}
        self._passages: set[Passage] = set()
        self._cuts: dict[tuple[str, str], PartlyRead] = {}

    @property
    def has_truncated_attachment(self) -> bool:
        return not all(map(self.is_whole, self._attachments))

    def is_whole(self, name: str) -> bool:
        """Whether the latest drafting prompt showed all of this attachment."""
        return name in self._attachments and self._prefixes.get(("attachment", name), 0) >= len(self._attachments[name])

    def note(self, purpose: Purpose, brief: Brief, tool_results: Sequence[tuple[Entry, Fitted]]) -> None:
        """Records what an answered prompt showed."""
        if purpose in (Purpose.DRAFT, Purpose.EXTRACT):
            self._note_material(brief)
        for entry, shown in (*brief.entries, *tool_results):
            if entry.kind == "draft" and purpose in (Purpose.DRAFT, Purpose.REVIEW, Purpose.FIELDS):
                self.note_cut("draft", entry.speaker, shown)
            elif entry.kind == "draft" and purpose is Purpose.VERDICT:
                self.drafts_judged[entry.text] = shown.kept
            elif entry.kind == "note":
                self.note_cut("note", "", shown)
            elif entry.kind == "tool" and purpose is not Purpose.VERDICT:
                self.note_cut("tool_result", entry.tool, shown)
                self._passages |= {entry.passage} if entry.passage and not shown.left_out else set()

    def note_cut(self, kind: str, name: str, shown: Fitted, only_warns: bool = False) -> None:
        if shown.left_out:
            whole, only_warns = shown.kept + shown.left_out, only_warns or kind == "tool_result"
            self._cuts[kind, name] = PartlyRead(kind=kind, name=name, read=shown.kept, whole=whole, excused=only_warns)

    def forget_drafts(self) -> None:
        """Clears draft and file truncations when a round starts, since it replaces those drafts and files."""
        self._cuts = {key: cut for key, cut in self._cuts.items() if cut.kind not in ("draft", "file")}

    def sources(self) -> list[str]:
        """Returns the shown parts of the attachments, as citations."""
        shown = self._longest_prefixes.items()
        return [source for name, kept in shown for source in sources_in(name, self._attachments[name][:kept])]

    def partly_read(self) -> tuple[PartlyRead, ...]:
        return *self._partly_read_attachments(), *self._partly_read_inputs(), *self._cuts.values()

    def _note_material(self, brief: Brief) -> None:
        for name, shown in brief.documents.items():
            self._prefixes["attachment", name] = shown.kept
            self._longest_prefixes[name] = max(shown.kept, self._longest_prefixes.get(name, 0))
        for part, shown in brief.memory:
            if part.kind == "output":
                self._inputs[part.steps[0]] = part
                self._prefixes["input", part.steps[0]] = shown.kept
            elif part.kind in ("extract", "edited"):
                self.note_cut("memory", "", shown)

    def _partly_read_attachments(self) -> Iterator[PartlyRead]:
        for name, text in self._attachments.items():
            spans = self._partial_spans("attachment", name, text)
            if suffix(name) in PICTURES and text.startswith(UNREAD_PICTURE):
                if f"{ATTACHMENTS}/{name}" not in self.pictures_seen.get(Purpose.DRAFT, ()):
                    excused = name in self.consulted
                    yield PartlyRead(kind="attachment", name=name, read=0, whole=1, unit="picture", excused=excused)
            elif spans or (suffix(name) in MARKED_FORMATS and UNREAD_PAGE in text):
                # No search finds what was never read.
                is_excused = bool(spans) and name in {*self.consulted, *self._computed}
                spans = spans or [(0, len(text))]
                read, whole, unit = _pages_read(name, text, spans) or (_length(spans), len(text), "character")
                yield PartlyRead(kind="attachment", name=name, read=read, whole=whole, unit=unit, excused=is_excused)

    def _partly_read_inputs(self) -> Iterator[PartlyRead]:
        for step, output in self._inputs.items():
            if spans := self._partial_spans("input", step, output.text):
                yield PartlyRead(kind="input", name=output.label, read=_length(spans), whole=len(output.text))

    def _partial_spans(self, kind: str, name: str, text: str) -> list[Span]:
        """Returns the merged, sorted spans that were read. Empty if the text was read fully, or was never required."""
        if (prefix := self._prefixes.get((kind, name), len(text))) == len(text):
            return []
        spans = [(0, prefix)]
        for start, end in sorted((p.start, p.end) for p in self._passages if (p.kind, p.name) == (kind, name)):
            if start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
        return spans if _length(spans) < len(text) else []


def _length(spans: Sequence[Span]) -> int:
    return sum(end - start for start, end in spans)


def _pages_read(name: str, text: str, spans: Sequence[Span]) -> tuple[int, int, str] | None:
    """Returns (pages fully read, total pages, unit). None if the text has no pages, or none was read."""
    pages = sections(name, text) if suffix(name) in MARKED_FORMATS else []
    units = {PAGE_UNITS.get(page.place.split(" ")[0]) for page in pages if page.place}
    if len(units) != 1 or not (unit := units.pop()):
        return None
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    bodies = {line_starts[page.start - 1]: "\n".join(page.lines).rstrip() for page in pages if page.place}
    read = sum(
        UNREAD_PAGE not in body and any(start <= first and first + len(body) <= end for start, end in spans)
        for first, body in bodies.items()
    )
    return (read, len(bodies), unit) if read else None
