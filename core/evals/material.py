"""What a judge reads: the answers, the files that came with them, and the task's attachments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..fitting import Fitted, fit
from ..llm.profile import Budgets
from ..scoring import Unread, UnreadKind
from ..tokens import tokens
from ..tools.gaps import reading_notes

MOST_NAMED = 6
HEADING_TOKENS = 25
"""For the words and tags around a document, and the mark at its cut."""

Documents = Mapping[str, str | None]
"""Texts by name. None stands for a file that cannot be read as text."""


@dataclass(frozen=True)
class Answer:
    text: str
    files: Documents = field(default_factory=dict)


@dataclass(frozen=True)
class Material:
    task: str
    answers: Sequence[Answer]
    attachments: Documents = field(default_factory=dict)
    unread: tuple[Unread, ...] = ()


def fitted(whole: Material, budgets: Budgets) -> Material:
    """The answers come first. Their files and the attachments share the room that is left."""
    room = budgets.prompt_tokens and max(0, budgets.prompt_tokens - tokens(whole.task))
    answers = fit([answer.text for answer in whole.answers], room, keep_end=True)
    rest = 2 * budgets.memory_tokens if room is None else max(0, room - sum(tokens(one.text) for one in answers))
    *files, attachments = groups = [*(answer.files for answer in whole.answers), whole.attachments]
    *fitted_files, fitted_attachments = _shared_out(groups, rest)
    unread = [_unread("answer", "", answer) for answer in answers if answer.left_out]

    def shown(kind: UnreadKind, documents: Documents, pieces: Mapping[str, Fitted]) -> Documents:
        missed = [name for name, text in documents.items() if pieces[name].left_out or _has_gaps(name, text)]
        unread.extend(_unread(kind, name, pieces[name]) for name in missed)
        return {name: None if name in missed and not piece.kept else piece.text for name, piece in pieces.items()}

    with_files = [
        Answer(answer.text, shown("file", documents, pieces))
        for answer, documents, pieces in zip(answers, files, fitted_files, strict=True)
    ]
    return Material(whole.task, with_files, shown("attachment", attachments, fitted_attachments), tuple(unread))


def _shared_out(groups: Sequence[Documents], budget: int) -> list[dict[str, Fitted]]:
    """The groups take turns, or the files of the second answer would always be the first to be left out."""
    turns = sorted((turn, at, name) for at, group in enumerate(groups) for turn, name in enumerate(group))
    headings = sum(tokens(name) + HEADING_TOKENS for *_, name in turns)
    texts = [groups[at][name] or "" for _, at, name in turns]
    pieces: list[dict[str, Fitted]] = [{} for _ in groups]
    for (_, at, name), piece in zip(turns, fit(texts, max(budget - headings, budget // 2)), strict=True):
        pieces[at][name] = piece
    return pieces


def _has_gaps(name: str, text: str | None) -> bool:
    return text is None or bool(reading_notes(name, text))


def _unread(kind: UnreadKind, name: str, piece: Fitted) -> Unread:
    return Unread(kind=kind, name=name, kept=piece.kept, left_out=piece.left_out)


def unread_notice(unread: Sequence[Unread]) -> str:
    """Empty if the judge read everything."""
    more = f"; and not all of {len(unread) - MOST_NAMED:,} more" if unread[MOST_NAMED:] else ""
    return f"The judge read {'; '.join(map(_in_words, unread[:MOST_NAMED]))}{more}." if unread else ""


def _in_words(unread: Unread) -> str:
    named = "one result" if unread.kind == "answer" else f"the {unread.kind} '{unread.name}'"
    if unread.kept and not unread.left_out:
        return f"only the text that could be drawn from {named}"
    if unread.kept:
        return f"only {unread.kept:,} of the {unread.kept + unread.left_out:,} characters of {named}"
    return f"nothing of {named}, which {'did not fit' if unread.left_out else 'it cannot read'}"
