"""What a judge reads: the answers, the files that came with them, and the task's attachments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..fitting import Fitted, fit
from ..llm.profile import Budgets
from ..scoring import Unread, UnreadKind
from ..text import tokens
from ..tools.gaps import reading_notes

MOST_NAMED = 6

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
    groups = [*(answer.files for answer in whole.answers), whole.attachments]
    pieces = iter(fit([text or "" for group in groups for text in group.values()], rest))
    unread = [_unread("answer", "", answer) for answer in answers if answer.left_out]

    def shown(kind: UnreadKind, documents: Documents) -> Documents:
        kept = {name: next(pieces) for name in documents}
        missed = [name for name, text in documents.items() if kept[name].left_out or _has_gaps(name, text)]
        unread.extend(_unread(kind, name, kept[name]) for name in missed)
        return {name: None if name in missed and not piece.kept else piece.text for name, piece in kept.items()}

    with_files = [
        Answer(one.text, shown("file", given.files)) for one, given in zip(answers, whole.answers, strict=True)
    ]
    attachments = shown("attachment", whole.attachments)
    return Material(whole.task, with_files, attachments, tuple(unread))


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
