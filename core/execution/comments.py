"""Telling a comment on a shared draft from a new draft, since only a draft may become a step's output."""

import re

from ..text import fold
from .memory.short_term import Entry

# Agents are asked to begin with COMMENT or AGREED. The rest is what reviewers write all the same.
OPENING = r"[\W_]*(?:(?:my |final |review )*(?:verdict|decision|status|review)[\W_]+)?"
ENDS = r"[*_]*(?: ?[.:;!,—–]| -|\n|\Z)"
AGREES = re.compile(
    rf"{OPENING}(?:(?:agreed|approved?|accepted|lgtm|no objections?|looks (?:good|fine|great)(?: to me)?){ENDS}"
    r"|i (?:agree|approve)\b)",
    re.I,
)
OBJECTS = re.compile(
    rf"{OPENING}(?:(?:comments?|reject(?:ed)?|not approved|objections?|revise|changes requested"
    rf"|needs (?:work|revision)){ENDS}"
    r"|(?-i:REJECTED|COMMENT)\b|i (?:disagree|reject|object|cannot approve|(?:have )?reviewed)\b"
    r"|(?:the|this|your) draft\b)",
    re.I,
)
REJECTION = re.compile(r"\b(?:REJECTED|NOT APPROVED)\b|(?i:\b(?:verdict|decision)[\W_]+reject)")
RESERVATION = re.compile(r"\b(but|however|except|although|provided|should|must|please)\b", re.I)
FEWEST_WORDS_TO_COMPARE = 30
MOST_OF_A_COMMENT = 0.5
"""Of the draft's length, and of its own words that the draft has too. A shortened draft keeps more than that."""


def as_comment(reply: Entry, draft: Entry) -> Entry | None:
    """`ok` says whether the comment agrees. None if the reply is a new draft."""
    text, is_author = reply.text, reply.speaker == draft.speaker
    if is_author and (AGREES.match(draft.text) or OBJECTS.match(draft.text)):  # the work itself opens like a review
        is_marked = re.match(r"\W*(COMMENT|AGREED)\b", text)
        return reply.but(kind="comment", ok=bool(AGREES.match(text))) if is_marked else None
    if AGREES.match(text):
        return reply.but(kind="comment", ok=not RESERVATION.search(text))
    rejects = REJECTION.search(text) and not REJECTION.search(draft.text)
    if OBJECTS.match(text) or (not is_author and (rejects or _is_about(text, draft.text))):
        return reply.but(kind="comment", ok=False)
    return None


def _is_about(reply: str, draft: str) -> bool:
    """Much shorter than the draft, and mostly in other words."""
    own, theirs = (re.findall(r"\w+", fold(text)) for text in (reply, draft))
    if len(theirs) < FEWEST_WORDS_TO_COMPARE or len(own) > len(theirs) * MOST_OF_A_COMMENT:
        return False
    telling = {word for word in own if len(word) > 3} or set(own)
    return len(telling & set(theirs)) < len(telling) * MOST_OF_A_COMMENT
