"""Parses citations (`[report.pdf, p. 3]`, `[notes.md, Budget]`, URLs) and checks them against what was read."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import islice, product
from urllib.parse import unquote

from ..text.fitting import clip
from ..text.quotes import Span, find_quotation, quotations_in
from ..text.relevance import closest_sentences, sentence_spans
from ..text.strings import fold
from .file_types import HEADED, MARKED_FORMATS, suffix
from .sections import cite, line_range, place_name, sections, without_place_marks

MAX_PASSAGES = 200
PASSAGE_TOKENS = 1500
CLAIM_CHARACTERS = 400
SENTENCES_PER_CLAIM = 2
CODE = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.MULTILINE | re.DOTALL)
BRACKETS = re.compile(r"[\[【]([^\[\]【】\n]{1,400})[\]】](?!\()")
URL = re.compile(r"https?://(?:[^\s<>\"'`()\[\]|，。、；（）]|\([^\s()]*\))+", re.IGNORECASE)
# Hosts that appear in instructions and examples, and are never real sources.
PLACEHOLDER_HOST = re.compile(r"(localhost|127\.0\.0\.1|0\.0\.0\.0|([\w-]+\.)*example\.(com|org|net))([:/?]|$)")
DOCUMENT = re.compile(r"([^,'\"]+\.(?:pdf|docx|pptx|xlsx?|csv|html?|md|txt))(?:[,:]\s*(.+)|\s+(p.+))?", re.IGNORECASE)
NUMBERED = re.compile(r"(pp?|pg|pages?|slides?|lines?)\.? ?(\d.*)")
SPAN = re.compile(r"(?:(?:pp?|pg|pages?|slides?|lines?)\.? ?)?(\d{1,9})(?: ?(?:-|–|—|to) ?(\d{1,9}))?")


def sources_in(attachment_name: str, text: str) -> list[str]:
    """The citable places and URLs in `text`, which is an attachment's text or a prefix of it."""
    return list(dict.fromkeys([*places_in(attachment_name, text), *urls_in(text)]))


def places_in(attachment_name: str, text: str) -> list[str]:
    parts = sections(attachment_name, text)
    if not parts:
        return []
    places = [part.place for part in parts if part.place]
    if suffix(attachment_name) not in MARKED_FORMATS:
        places.append(line_range(1, parts[-1].start + len(parts[-1].lines) - 1))
    return [cite(attachment_name, place) for place in places]


def urls_in(text: str) -> list[str]:
    return [url.rstrip(".,;:!?*_") for url in URL.findall(text)]


def unmatched_citations(text: str, read: Collection[str], attachments: Collection[str]) -> list[str]:
    """The citations in a text that match none of the sources that were `read`, each once and as it was written."""
    names = _FileNames(attachments)
    places: dict[str, set[str]] = defaultdict(set)
    for source in read:
        if source.startswith("["):
            name, place = names.split(source[1:-1]) or source[1:-1].partition(", ")[::2]
            places[fold(name)].add(_normalized_place(place))
    names = _FileNames([*attachments, *places])
    pages = {_normalized_url(source) for source in read if not source.startswith("[")}

    prose = CODE.sub(" ", text)
    flagged = [
        written
        for inside in BRACKETS.findall(prose)
        for written, name, place in _citations(inside, names)
        if not _was_read(_normalized_place(place), places.get(fold(name), set()))
    ]
    flagged += [
        url
        for url in urls_in(prose)
        if _normalized_url(url) not in pages and not PLACEHOLDER_HOST.match(_normalized_url(url))
    ]
    return list(dict.fromkeys(flagged))


def cited_passages(text: str, names: Collection[str], text_of: Callable[[str], str]) -> dict[str, str]:
    """Maps each citation in a text, as written and with its brackets, to the passage that it cites."""
    files, found = _FileNames(names), {}
    for inside in list(dict.fromkeys(BRACKETS.findall(CODE.sub(" ", text))))[:MAX_PASSAGES]:
        cited = [(name, place) for _, name, place in _citations(inside, files) if name in names]
        shown = [(cite(name, place), _passage(name, text_of(name), _normalized_place(place))) for name, place in cited]
        if shown := [(title, clip(passage, PASSAGE_TOKENS)) for title, passage in shown if passage.strip()]:
            found[f"[{inside}]"] = "\n\n".join(f"{title}\n{body}" if shown[1:] else body for title, body in shown)
    return found


def citing_claims(text: str, names: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Yields each citation as the words that lead up to it on its line, the file's name, and the place."""
    files = _FileNames(names)
    for line in CODE.sub(" ", text).splitlines():
        start, claim = 0, ""
        for found in BRACKETS.finditer(line):
            cited = [(name, place) for _, name, place in _citations(found[1], files) if name in names]
            if cited:
                before, start = line[start : found.start()], found.end()
                claim = before if any(map(str.isalnum, before)) else claim
            yield from ((claim, name, place) for name, place in cited)


def passages_behind(text: str, names: Collection[str], text_of: Callable[[str], str]) -> dict[str, str]:
    """Maps each citation to the sentences at its place that are most like what the text says before it."""
    found = defaultdict[str, dict[str, None]](dict)
    for claim, name, place in islice(citing_claims(text, names), MAX_PASSAGES):
        cited = _passage(name, text_of(name), _normalized_place(place))
        spans = closest_sentences(claim[-CLAIM_CHARACTERS:], cited, SENTENCES_PER_CLAIM)
        found[cite(name, place)] |= dict.fromkeys(cited[start:end].strip() for start, end in spans)
    return {citation: "\n".join(passages) for citation, passages in found.items() if passages}


def cited_span(claim: str, name: str, text: str, place: str) -> Span | None:
    """Where to open a citation: at the claim's quotation, at the sentence most like the claim, or at the place."""
    passage, searchable = _passage(name, text, _normalized_place(place)), without_place_marks(name, text)
    start = max(0, text.find(passage[:CLAIM_CHARACTERS])) if place and passage.strip() else 0
    for quotation, offset in product(quotations_in(claim), (start, 0)):
        if span := find_quotation(quotation, searchable[offset:]):
            return offset + span[0], offset + span[1]
    window = searchable[start : start + len(passage)]
    spans = closest_sentences(claim[-CLAIM_CHARACTERS:], window, 1) or (sentence_spans(window)[:1] if place else [])
    return (start + spans[0][0], start + spans[0][1]) if spans else None


def cited_in(text: str, names: Collection[str]) -> dict[str, list[str]]:
    """Maps each cited file, in order of appearance, to the places cited in it."""
    files, found = _FileNames(names), defaultdict[str, list[str]](list)
    for inside in BRACKETS.findall(CODE.sub(" ", text)):
        for _, name, place in _citations(inside, files):
            if name in names:
                found[name] += [place] if place and place not in found[name] else []
    return found


def _passage(name: str, text: str, place: str) -> str:
    if not place:
        return text
    spans = _ranges(place)
    if any(is_lines for is_lines, *_ in spans):
        lines = text.split("\n")
        return "\n…\n".join("\n".join(lines[max(first - 1, 0) : last]) for _, first, last in spans)
    wanted = {place, _normalized_place(re.split(r" ?[,;>] ?", place)[0])}
    return "\n\n".join(
        "\n".join(section.lines).strip()
        for section in sections(name, text)
        if (own := _normalized_place(section.place)) in wanted or any(_is_within(one, spans) for one in _ranges(own))
    )


class _FileNames:
    """Matches file names as people cite them: in any letter case, with or without their folder."""

    def __init__(self, names: Collection[str]) -> None:
        self._full = {fold(name.rpartition("/")[2]): name for name in names} | {fold(name): name for name in names}

    def split(self, citation: str) -> tuple[str, str] | None:
        """Splits a citation into file name and place. Names may contain commas and spaces, so the longest wins."""
        for end in reversed([*(found.start() for found in re.finditer(r"[,: ]", citation)), len(citation)]):
            written = fold(citation[:end]).removeprefix("source: ").removeprefix("see ")
            name = self._full.get(written) or self._full.get(written.removeprefix("attachments/"))
            place = citation[end:].strip(",: ")
            if name and (citation[end : end + 1] != " " or not place or NUMBERED.match(place)):
                return name, place
        return None


def _citations(inside: str, names: _FileNames) -> Iterator[tuple[str, str, str]]:
    def parse(part: str) -> tuple[str, str] | None:
        if known := names.split(part):
            return known
        other = DOCUMENT.fullmatch(part)
        if not other or "://" in part:
            return None
        # A file that was never attached counts only where it is plainly cited, unlike [README.md].
        place = other[2] or other[3] or ""
        is_cited = place or suffix(other[1]) in (".pdf", ".docx", ".pptx") or other[1].startswith("attachments/")
        return (other[1], place) if is_cited else None

    # A semicolon starts another citation only if a file name follows, since a heading may contain one.
    parts: list[str] = []
    for piece in inside.split(";"):
        if parts and not parse(piece.strip()):
            parts[-1] += f";{piece}"
        else:
            parts.append(piece.strip())
    for part in parts:
        if (found := parse(part)) and not _is_file_list(found[1], found[0]):
            yield f"[{part}]", *found


def _is_file_list(place: str, name: str) -> bool:
    """Whether this is a list such as [a.csv, b.csv]. A heading may be a file name too, but rarely of the same type."""
    last = suffix(place.rpartition(", ")[2])
    return bool(re.fullmatch(r"\.[a-z]{1,4}", last)) and (last == suffix(name) or suffix(name) not in HEADED)


def _normalized_place(place: str) -> str:
    return re.sub(r"^(section|sheet|§):? ?", "", fold(place_name(place))).strip("\"'“”‘’ .")


def _was_read(place: str, read: set[str]) -> bool:
    if not place or place in read:
        return bool(read)
    if cited := _ranges(place):
        seen = sorted(span for other in read for span in _ranges(other))
        return all(_is_within(span, seen) for span in cited)
    parts = re.split(r" ?[,;>] ?", place)
    return len(parts) > 1 and _was_read(_normalized_place(parts[0]), read)


def _ranges(place: str) -> list[tuple[bool, int, int]]:
    """The ranges that a place names, as (is_lines, first, last). Pages and slides have `is_lines` false."""
    found = NUMBERED.fullmatch(place)
    if not found:
        return []
    spans = (SPAN.match(part.strip()) for part in re.split(r"[,;&]| and ", found[2]))
    return [(found[1].startswith("l"), int(span[1]), int(span[2] or span[1])) for span in spans if span]


def _is_within(span: tuple[bool, int, int], seen: list[tuple[bool, int, int]]) -> bool:
    lines, first, last = span
    last = max(first, last)
    for other_lines, start, end in seen:
        if other_lines == lines and start <= first <= end:
            first = end + 1
    return first > last


def _normalized_url(url: str) -> str:
    """Normalises a URL, so that spellings of the same page compare equal."""
    host, _, path = url.partition("://")[2].partition("#")[0].partition("/")
    return f"{host.lower().removeprefix('www.')}/{unquote(path)}".rstrip("/")
